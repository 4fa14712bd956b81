"""Models that run on this machine through llama.cpp, with no key and no other program."""

from pathlib import Path

from copydesk import Provider, hookimpl
from copydesk_plugins.embedded.model import EmbeddedModel, Settings


@hookimpl
def register_providers() -> list[Provider[Settings]]:
    return [
        Provider(
            id="embedded",
            name="Embedded model",
            settings=Settings,
            connect=EmbeddedModel,
            list_models=lambda setup: _list_models(setup.cache),
        )
    ]


def _list_models(cache: Path) -> list[str]:
    from copydesk_plugins.embedded.weights import downloaded  # Only now is it worth its import time.

    return ["default", *downloaded(cache / "models")]
