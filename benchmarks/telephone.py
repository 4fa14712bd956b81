"""How soon a caller hears the answer begin after falling silent, with an instant model and real speech."""

import io
import itertools
import sys
import time
import wave
from pathlib import Path

import numpy as np
import urllib3

from measuring import Site, new_site, report

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.model_server import ModelServer
from support.services import until
from support.telephone import Phone, free_udp_port

QUESTIONS = (
    "When does the library open?",
    "Which pages mention the summer festival?",
    "Please tell me who wrote the page about opening hours, and when it was last changed.",
)
ANSWER = "The library opens at nine every morning. It is closed on Sundays."
ROUNDS = 3
AUDIBLE = 2500
"""Above the waiting sound, so that only words count."""


def spoken(site: Site, text: str) -> bytes:
    """At 8 kHz, and ending with its last audible sample."""
    body = {"model": "tts-1", "voice": "alloy", "input": text, "response_format": "wav"}
    headers = {"Authorization": f"Bearer {site.token}"}
    answer = urllib3.request(
        "POST", f"http://127.0.0.1:{site.port}/v1/audio/speech", json=body, headers=headers, timeout=600
    )
    with wave.open(io.BytesIO(answer.data)) as file:
        values, step = np.frombuffer(file.readframes(file.getnframes()), "<i2"), file.getframerate() // 8000
    values = values[: len(values) // step * step].reshape(-1, step).mean(axis=1).astype("<i2")
    return values[: np.flatnonzero(abs(values) > 300)[-1]].tobytes()


def delay(phone: Phone, question: bytes) -> float:
    """Speaks in real time, and then sends silence until words come back."""
    frames = [question[at : at + 320].ljust(320, b"\0") for at in range(0, len(question), 320)]
    heard, began = len(phone.sound), time.perf_counter()
    for number, frame in enumerate(itertools.chain(frames, [bytes(320)] * 1500), 1):
        time.sleep(max(0, began + number * 0.02 - time.perf_counter()))
        phone.play(frame)
        if np.frombuffer(bytes(phone.sound[heard:]), "<i2").max(initial=0) > AUDIBLE:
            assert number > len(frames), "it answered before the question had ended"
            return time.perf_counter() - began - len(question) / 16_000
    raise AssertionError("no answer came")


def switch_on(site: Site, port: int) -> None:
    site.api("POST", "users", {"username": "callers", "role": "editor"})
    for key, value in {"listenPort": port, "user": "callers", "answerMode": "none", "enabled": True}.items():
        site.api("POST", "/v1/sip/config", {"key": key, "value": value})
    until(lambda: site.api("GET", "/v1/sip/status")["phase"] == "on")


def await_turn(site: Site, turns: int) -> None:
    while (call := site.api("GET", "/v1/sip/status")["call"])["state"] != "listening" or call[
        "turns"
    ] < turns:
        time.sleep(0.2)


def measure(site: Site) -> list[float]:
    questions, port, delays = [spoken(site, text) for text in QUESTIONS] * ROUNDS, free_udp_port(), []
    switch_on(site, port)
    with Phone(port) as phone:
        assert phone.call().status == 200
        for turns, question in enumerate(questions):
            await_turn(site, turns)
            delays.append(delay(phone, question))
        phone.hang_up()
    return delays


if __name__ == "__main__":
    with (
        ModelServer() as model,
        new_site(COPYDESK_MODEL_URL=model.url, COPYDESK_MODEL="m", COPYDESK_EMBEDDINGS="off") as site,
        site.serving(),
    ):
        model.respond = lambda request: {"content": ANSWER}
        delays = measure(site)
    assert len(model.requests) == len(delays), "a question did not reach the model"
    sys.exit(not report("Telephone: from silence to the answer", delays, "s", 3))
