"""The models that the embedded provider's tests use too, so that a machine fetches them once."""

import contextlib

import platformdirs
import pytest

from copydesk import ModelCall, ModelSetup
from copydesk_plugins.embedded import register_providers
from copydesk_plugins.embedded.encoder_files import folder_of
from copydesk_plugins.embedded.weights import find_weights

CACHE = platformdirs.user_cache_path("copydesk")


@pytest.fixture(scope="session")
def weights():
    return find_weights("HuggingFaceTB/SmolLM2-135M-Instruct", CACHE / "models", ModelCall())


@pytest.fixture(scope="session")
def encoder():
    """A folder with an embedding model's safetensors."""
    [provider], name = register_providers(), "sentence-transformers/all-MiniLM-L6-v2"
    setup = ModelSetup(settings=provider.settings(), connection="here", model_id=name, cache=CACHE)
    with contextlib.closing(provider.embed(setup)) as model:
        model.prepare(ModelCall())
    return folder_of(name, CACHE)
