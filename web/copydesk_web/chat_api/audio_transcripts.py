"""A transcript in each of OpenAI's formats."""

import html

from flask import Response, jsonify

from copydesk.speech.engine import Heard, Phrase

KINDS = ("json", "text", "verbose_json", "srt", "vtt")


def response(kind: str, heard: Heard, seconds: float, task: str) -> Response:
    phrases = heard.phrases or ([Phrase(heard.text, 0, seconds)] if heard.text else [])
    if kind == "json":
        return jsonify(text=heard.text)
    if kind == "text":
        return Response(f"{heard.text}\n", mimetype="text/plain")
    if kind == "srt":
        cues = (f"{n}\n{_cue(each, ',')}\n" for n, each in enumerate(phrases, 1))
        return Response("".join(cues), mimetype="text/plain")
    if kind == "vtt":
        escaped = (Phrase(html.escape(each.text, quote=False), each.start, each.end) for each in phrases)
        return Response(
            "".join(["WEBVTT\n\n", *(f"{_cue(each, '.')}\n" for each in escaped)]), mimetype="text/vtt"
        )
    segments = [
        {"id": n, "start": each.start, "end": each.end, "text": each.text} for n, each in enumerate(phrases)
    ]
    return jsonify(
        task=task, language=heard.language, duration=round(seconds, 2), text=heard.text, segments=segments
    )


def _cue(phrase: Phrase, point: str) -> str:
    return f"{_time(phrase.start, point)} --> {_time(phrase.end, point)}\n{' '.join(phrase.text.split())}\n"


def _time(seconds: float, point: str) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{point}{thousandths:03}"
