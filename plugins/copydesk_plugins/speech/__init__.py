"""Speech on this machine: Piper speaks, and Whisper listens."""

from importlib.util import find_spec

from copydesk import Speech, SpeechEngine, SpeechSetup, Unavailable, hookimpl

_LIBRARIES = ("av", "ctranslate2", "piper")


@hookimpl
def register_speech() -> list[SpeechEngine]:
    return [SpeechEngine(id="piper-whisper", open=_open)]


def _open(setup: SpeechSetup) -> Speech:
    if not all(map(find_spec, _LIBRARIES)):
        raise Unavailable("Speech is not installed. Run: pip install 'copydesk[speech]'")
    from copydesk_plugins.speech.engine import LocalSpeech

    return LocalSpeech(setup)
