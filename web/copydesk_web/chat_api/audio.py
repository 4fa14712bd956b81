"""Speaking, transcribing, and dictation at the server's microphone."""

import contextlib
import re
from collections.abc import Collection, Iterator

from flask import Response, request
from werkzeug.exceptions import RequestEntityTooLarge

from copydesk.accounts.actor import Right
from copydesk.cancellation import Cancellation
from copydesk.conversations.uploads import too_large
from copydesk.errors import Forbidden, Unavailable
from copydesk.speech.audio import MAX_CHARACTERS, MAX_FILE_BYTES
from copydesk.speech.engine import Hearing, Sound, Speaking
from copydesk_web.chat_api import audio_transcripts
from copydesk_web.chat_api.audio_origin import is_from_this_machine
from copydesk_web.chat_api.errors import Refusal, bad
from copydesk_web.chat_api.parameters import Parameters
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.chat_api.waiting import waited_for
from copydesk_web.context import actor, site
from copydesk_web.documents import Json

_MEDIA_TYPES = {
    "wav": "audio/wav",
    "mp3": "audio/mpeg",
    "opus": "audio/ogg",
    "aac": "audio/aac",
    "flac": "audio/flac",
    "pcm": "audio/pcm",
}
# OpenAI's clients accept "application/octet-stream", and expect MP3 when they name no format.
_ACCEPTED = {media: kind for kind, media in _MEDIA_TYPES.items()} | {"application/octet-stream": "mp3"}
_LANGUAGE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}")
_FORM_BYTES = 100_000
_NO_SOUND = Sound(b"", 16_000)

routes = ChatRoutes("audio", __name__)


def capability() -> Json:
    lack = site().voices.lack()
    return {"available": not lack, "engine": None if lack else site().voices.engine_id, "detail": lack}


@routes.post("/audio/speech")
def speak() -> Response:
    with _needing_speech("tts_unavailable") as cancellation:
        body = Parameters.of_request()
        usual = _ACCEPTED[request.accept_mimetypes.best_match(_ACCEPTED, "audio/wav")]
        kind = _one_of(body, "response_format", _MEDIA_TYPES, usual)
        _one_of(body, "stream_format", ["audio"], "audio")
        is_object = isinstance(body.values.get("voice"), dict)
        speaking = Speaking(
            text=body.required("input", str),
            voice=body.nested("voice").required("id", str)
            if is_object
            else body.optional("voice", str) or "",
            language=_language(body),
            speed=body.number("speed", float, 0.25, 4) or 1,
            cancellation=cancellation,
        )
        return Response(site().audio.speak(actor(), speaking, kind), mimetype=_MEDIA_TYPES[kind])


@routes.get("/audio/voices")
def voices() -> Json:
    actor().require(Right.RUN)
    state = capability()
    offered = site().voices.open().voices() if state["available"] else ()
    return state | {
        "object": "list",
        "data": [{"id": each.id, "language": each.language} for each in offered],
    }


@routes.post("/audio/transcriptions")
def transcribe() -> Response:
    return _transcript(into_english=False)


@routes.post("/audio/translations")
def translate() -> Response:
    return _transcript(into_english=True)


@routes.post("/voice/listen")
def listen() -> Json:
    with _needing_speech("voice_unavailable") as cancellation:
        if not is_from_this_machine():
            raise Forbidden(
                "The server's microphone is only for requests from its own machine, without a proxy."
                " Send a recording to /v1/audio/transcriptions."
            )
        body = Parameters.of_request()
        seconds = body.number("timeout_seconds", float, 1, 60) or 15
        manner = Hearing(sound=_NO_SOUND, language=_language(body), cancellation=cancellation)
        heard = site().audio.listen(actor(), seconds, manner)
    if not heard.text:
        raise Refusal(408, "no_speech", "No words were heard. Speak sooner, or closer to the microphone.")
    return {"text": heard.text, "lang": heard.language, "provider": site().voices.engine_id}


def _transcript(*, into_english: bool) -> Response:
    with _needing_speech("voice_unavailable") as cancellation:
        file, form = _sent_file(), Parameters({key: value for key, value in request.form.items() if value})
        kind = _one_of(form, "response_format", audio_transcripts.KINDS, "json")
        _one_of(form, "stream", ["false"], "false")
        if "word" in request.form.getlist("timestamp_granularities[]"):
            raise bad("timestamp_granularities", "Only segments have times. Ask for segment.")
        manner = Hearing(
            sound=_NO_SOUND,
            language=_language(form),
            prompt=(form.optional("prompt", str) or "")[-MAX_CHARACTERS:],
            into_english=into_english,
            cancellation=cancellation,
        )
        heard, seconds = site().audio.transcribe(actor(), file, manner)
    return audio_transcripts.response(kind, heard, seconds, "translate" if into_english else "transcribe")


@contextlib.contextmanager
def _needing_speech(code: str) -> Iterator[Cancellation]:
    actor().require(Right.RUN)
    try:
        site().voices.open()
        with waited_for() as cancellation:
            yield cancellation
    except Unavailable as error:
        raise Refusal(501, code, error.message) from error


def _sent_file() -> bytes:
    request.max_content_length = MAX_FILE_BYTES + _FORM_BYTES  # A longer body is refused unread.
    try:
        sent = request.files.getlist("file")
    except RequestEntityTooLarge:
        raise too_large("The file", MAX_FILE_BYTES) from None
    if len(sent) != 1:
        raise bad("file", "Send one recording, in a multipart form: curl -F file=@NAME.")
    return sent[0].stream.read()


def _one_of(values: Parameters, key: str, choices: Collection[str], usual: str) -> str:
    if (chosen := (values.optional(key, str) or usual).lower()) not in choices:
        raise bad(key, f"Must be {' or '.join(choices)}.")
    return chosen


def _language(values: Parameters) -> str:
    key = "lang" if "lang" in values.values else "language"
    language = values.optional(key, str) or ""
    if language and not _LANGUAGE.fullmatch(language):
        raise bad(key, "Must be a language's code, such as en or it-IT.")
    return language
