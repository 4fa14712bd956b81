"""Recognises up to 30 seconds of speech. It runs in a child process."""

import dataclasses
import functools
import zlib
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
import tokenizers
from numpy.typing import NDArray

from copydesk import InvalidInput, Phrase
from copydesk_plugins.speech.child import threads
from copydesk_plugins.speech.filters import reshaped
from copydesk_plugins.speech.spectrum import RATE, spectrogram
from copydesk_plugins.speech.windows import Findings, Window

_MOST_TOKENS = 448
_NEARLY_ALL_TOKENS = 200  # Of the half that it may write.
_TOKENS_A_SECOND = 15  # More than anybody says, so that a model that loops on a short sound stops soon.
_TICKS_A_SECOND = 50
_LEAST_LOUD_TICKS = 5
# These three are the thresholds of OpenAI's own transcriber.
_NO_SPEECH, _UNSURE, _REPETITIVE = 0.6, -1.0, 2.4


class _Whisper:
    def __init__(self, folder: Path) -> None:
        self._model = ctranslate2.models.Whisper(str(folder), compute_type="int8", intra_threads=threads())
        self._tokenizer = tokenizers.Tokenizer.from_file(folder / "tokenizer.json").compile()
        self._last_word = self._token("endoftext") - 1
        self._first_time = self._token("notimestamps") + 1

    def hear(self, window: Window) -> Findings:
        self._check_language(window.language)
        nothing = Findings([], window.language, window.sound.seconds)
        samples = np.frombuffer(reshaped(window.sound, RATE).samples, "<i2") / np.float32(32768)
        if (onset := _onset(samples)) is None:
            return nothing
        if onset > 1:  # Whisper would count the quiet as part of the first phrase.
            return Findings([], window.language, onset - 0.5)
        features = spectrogram(samples, self._model.n_mels)[np.newaxis]
        encoded = self._model.encode(ctranslate2.StorageView.from_array(features))
        window = dataclasses.replace(window, language=window.language or self._language_of(encoded))
        result = self._decode(encoded, window)
        if self._loops(result.sequences_ids[0], window.sound.seconds):
            result = self._decode(encoded, window, repetition_penalty=1.3, no_repeat_ngram_size=4)
        if result.no_speech_prob > _NO_SPEECH and result.scores[0] < _UNSURE:
            return nothing
        return self._findings(result.sequences_ids[0], window)

    def _check_language(self, language: str) -> None:
        if not self._model.is_multilingual and language not in ("", "en"):
            raise _unknown_language("The speech model knows only English. Use en.")
        if language and (self._tokenizer.token_to_id(f"<|{language}|>") is None or len(language) > 3):
            raise _unknown_language(f"The speech model does not know {language!r}. Leave the language out.")

    def _language_of(self, encoded: Any) -> str:
        if not self._model.is_multilingual:
            return "en"
        return str(self._model.detect_language(encoded)[0][0][0]).strip("<|>")

    def _decode(self, encoded: Any, window: Window, **options: float) -> Any:
        start = [self._token("startoftranscript")]
        if self._model.is_multilingual:
            start += map(self._token, (window.language, "translate" if window.into_english else "transcribe"))
        if prompt := window.prompt.strip():
            words = self._tokenizer.encode(f" {prompt}", add_special_tokens=False, encode_special_tokens=True)
            start = [self._token("startofprev"), *words.ids[4 - _MOST_TOKENS // 2 :], *start]
        # CTranslate2 writes no more than half of `max_length`.
        most = min(_MOST_TOKENS, 2 * (len(start) + 20 + round(window.sound.seconds * _TOKENS_A_SECOND)))
        return self._model.generate(
            encoded, [start], beam_size=1, max_length=most, return_scores=True, return_no_speech_prob=True,
            **options,
        )[0]  # fmt: skip

    def _findings(self, tokens: list[int], window: Window) -> Findings:
        """Whisper writes a time before and after each phrase. A last time alone opens one that is cut off."""
        seconds = window.sound.seconds
        phrases: list[Phrase] = []
        words: list[int] = []
        start = 0.0
        for token in tokens:
            if token < self._first_time:
                words.append(token)
                continue
            time = min((token - self._first_time) / _TICKS_A_SECOND, seconds)
            if words:
                phrases.append(Phrase(self._text(words), start, time))
            words, start = [], time
        is_cut_off = bool(words) or (len(tokens) > 1 and min(tokens[-2:]) >= self._first_time)
        if is_cut_off and not window.is_last and phrases and phrases[-1].end >= 1:
            seconds = phrases[-1].end
        elif words:
            phrases.append(Phrase(self._text(words), start, seconds))
        return Findings(
            [each for each in phrases if any(map(str.isalnum, each.text))], window.language, seconds
        )

    def _loops(self, tokens: list[int], seconds: float) -> bool:
        """People repeat themselves too, but not faster than anybody speaks, nor past the end of the sound."""
        is_too_long = len(tokens) >= min(seconds * _TOKENS_A_SECOND, _NEARLY_ALL_TOKENS)
        is_too_late = max(tokens, default=0) - self._first_time > (seconds + 2) * _TICKS_A_SECOND
        text = self._text(tokens).encode()
        return (is_too_long or is_too_late) and len(text) > _REPETITIVE * len(zlib.compress(text))

    def _text(self, tokens: list[int]) -> str:
        return str(self._tokenizer.decode([token for token in tokens if token <= self._last_word]))

    def _token(self, name: str) -> int:
        number = self._tokenizer.token_to_id(f"<|{name}|>")
        assert number is not None
        return number


_loaded = functools.lru_cache(maxsize=1)(_Whisper)


def hear(folder: Path, window: Window) -> Findings:
    return _loaded(folder).hear(window)


def _onset(samples: NDArray[np.float32]) -> float | None:
    """When the level first rises. In silence, hum and hiss it never does, and Whisper would make words up."""
    size = RATE // _TICKS_A_SECOND
    frames = samples[: len(samples) // size * size].reshape(-1, size)
    if len(frames) < _LEAST_LOUD_TICKS:
        return None
    levels = frames.std(axis=1)
    loud = np.flatnonzero(levels > max(0.001, 1.5 * np.percentile(levels, 10)))
    return int(loud[0]) / _TICKS_A_SECOND if len(loud) >= _LEAST_LOUD_TICKS else None


def _unknown_language(message: str) -> InvalidInput:
    return InvalidInput(message, errors={"language": [message]})
