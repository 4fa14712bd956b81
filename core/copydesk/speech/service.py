"""The site's one speech engine, opened when it is first needed."""

import threading

from copydesk.config import Config
from copydesk.errors import Unavailable
from copydesk.plugins.registry import Registry
from copydesk.speech.engine import Speech, SpeechSetup


class Voices:
    def __init__(self, registry: Registry, config: Config) -> None:
        self._registry = registry
        self._config = config
        self._opening = threading.Lock()
        self._speech: Speech | None = None

    @property
    def engine_id(self) -> str | None:
        """A site's own engine comes last, and so takes the place of ours."""
        return next(reversed(self._registry.speech), None)

    def lack(self) -> str | None:
        """Why the site can neither speak nor listen, if that is so."""
        try:
            self.open()
        except Unavailable as error:
            return error.message
        return None

    def open(self) -> Speech:
        """Raises `Unavailable`."""
        with self._opening:
            if self._speech is None:
                if self.engine_id is None:
                    raise Unavailable("This server has no plugin for speech.")
                config = self._config
                setup = SpeechSetup(cache=config.cache, model=config.speech_model, voice=config.speech_voice)
                self._speech = self._registry.speech[self.engine_id].open(setup)
            return self._speech

    def close(self) -> None:
        if self._speech:
            self._speech.close()
