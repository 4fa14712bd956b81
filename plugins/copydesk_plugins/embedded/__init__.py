"""Models that run on this machine through llama.cpp or ONNX Runtime, with no key and no other program."""

from pathlib import Path

from copydesk import EmbeddingModel, ModelSetup, NameModel, Provider, RankingModel, hookimpl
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
            embed=_embed,
            rank=_rank,
            find_names=_find_names,
        )
    ]


def _embed(setup: ModelSetup[Settings]) -> EmbeddingModel:
    from copydesk_plugins.embedded.encoder import EmbeddedEmbeddings

    return EmbeddedEmbeddings(setup)


def _rank(setup: ModelSetup[Settings]) -> RankingModel:
    from copydesk_plugins.embedded.encoder import EmbeddedRanking

    return EmbeddedRanking(setup)


def _find_names(setup: ModelSetup[Settings]) -> NameModel:
    from copydesk_plugins.embedded.encoder import EmbeddedNames

    return EmbeddedNames(setup)


def _list_models(cache: Path) -> list[str]:
    from copydesk_plugins.embedded.weights import downloaded  # Only now is it worth its import time.

    return ["default", *downloaded(cache / "models")]
