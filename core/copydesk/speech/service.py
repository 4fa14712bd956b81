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

    def open(self) -> Speech:
        """Raises `Unavailable`. A site's own engine comes last, and so takes the place of ours."""
        with self._opening:
            if self._speech is None:
                if not (engines := list(self._registry.speech.values())):
                    raise Unavailable("This server has no plugin for speech.")
                self._speech = engines[-1].open(SpeechSetup(cache=self._config.cache))
            return self._speech
