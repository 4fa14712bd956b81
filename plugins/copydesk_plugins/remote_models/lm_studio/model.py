"""The chat model that a run sees."""

from typing import Any

from copydesk import ChatRequest, ModelCall, ModelSetup
from copydesk_plugins.remote_models.lm_studio.catalogue import facts_of
from copydesk_plugins.remote_models.lm_studio.settings import Settings
from copydesk_plugins.remote_models.openai.model import RemoteModel

UNLOADED_WINDOW = 4096
"""A cautious guess. A request loads the model with a window that is set in LM Studio, and not told to us."""


class StudioModel(RemoteModel):
    concurrency = 4

    def __init__(self, setup: ModelSetup[Settings]) -> None:
        compatible: dict[str, Any] = {"settings": setup.settings.under("/v1")}
        super().__init__(ModelSetup(**vars(setup) | compatible))
        self._studio = setup

    def prepare(self, call: ModelCall) -> None:
        facts, wanted = facts_of(self._studio, call.cancellation), self._studio.window
        self.calls_tools, self.sees_images = facts.calls_tools, facts.sees_images
        window = facts.loaded_window or wanted or UNLOADED_WINDOW
        self.window = min(window, wanted or window, facts.longest_window or window)
        if wanted and facts.loaded_window and facts.loaded_window < wanted:
            call.warn(
                f"LM Studio has loaded {self._studio.model_id} with a window of {facts.loaded_window:,}"
                f" tokens, not the profile's {wanted:,}. Load it again there with a larger context length."
            )

    def calls_tools_in(self, request: ChatRequest) -> bool:
        """A schema holds the whole reply to it, which leaves no room for a call."""
        return self.calls_tools and request.schema is None
