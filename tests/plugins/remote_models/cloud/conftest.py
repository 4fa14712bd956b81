import contextlib

import pytest

from copydesk import ChatRequest, ConnectionSetup, Message, ModelCall, ModelError, ModelSetup
from copydesk_plugins.remote_models import anthropic, azure_openai, gemini, openai
from copydesk_plugins.remote_models.azure_openai import entra
from copydesk_plugins.remote_models.http import catalogue, server, streaming, transport
from support.cloud.anthropic import Anthropic
from support.cloud.azure import Azure
from support.cloud.gemini import Gemini
from support.cloud.stand_in import KEY

PROVIDERS = {
    each.id: each
    for plugin in (anthropic, azure_openai, gemini, openai)
    for each in plugin.register_providers()
}
CLOUDS = {
    "anthropic": (Anthropic, "claude-haiku-4-5", ""),
    "gemini": (Gemini, "gemini-3-flash", ""),
    "azure-openai": (Azure, "writer", ""),
    "openai": (Azure, "writer", "/openai/v1"),
}


class Cloud:
    """A provider, and the stand-in that it is pointed at."""

    def __init__(self, provider_id, stand_in, cache):
        _, self.model_id, path = CLOUDS[provider_id]
        self.provider, self.server, self.endpoint = PROVIDERS[provider_id], stand_in, stand_in.url + path
        self.pieces, self.warnings, self._cache = [], [], cache

    def setup(self, shape=ModelSetup, settings=(), **more):
        settings = self.provider.settings(**{"endpoint": self.endpoint, "api_key": KEY, **dict(settings)})
        return shape(settings=settings, connection="cloud", cache=self._cache, **more)

    def model(self, model_id=None, window=None, **settings):
        model = self.provider.connect(
            self.setup(settings=settings, model_id=model_id or self.model_id, window=window)
        )
        model.prepare(ModelCall())
        return model

    def chat(self, *messages, model=None, **request):
        call = ModelCall(on_text=self.pieces.append, warn=self.warnings.append)
        return (model or self.model()).chat(
            ChatRequest(messages=messages or [Message("user", "Hi")], **request), call
        )

    def error(self, *messages, **request):
        with pytest.raises(ModelError) as raised:
            self.chat(*messages, **request)
        return raised.value

    def error_for(self, *failure):
        model = self.model()
        self.server.fail(*failure)
        return self.error(model=model)

    def models(self, **settings):
        return self.provider.list_models(self.setup(ConnectionSetup, settings))

    def embed(self, model_id, texts, dimensions=None, as_queries=False, **settings):
        model = self.provider.embed(self.setup(settings=settings, model_id=model_id, dimensions=dimensions))
        return model.embed(texts, ModelCall(), as_queries=as_queries)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    def route_to(url):
        assert url.startswith("http://127.0.0.1:"), "A test must never reach a real provider."
        return transport.route_to(url)

    monkeypatch.setattr(server, "route_to", route_to)
    yield
    for memory in (transport._route, streaming._learnt_of, entra._token_of):
        memory.cache_clear()  # A later server may be given the same port.
    catalogue.known_facts.forget()


@pytest.fixture
def start(tmp_path):
    with contextlib.ExitStack() as servers:
        yield lambda name: Cloud(name, servers.enter_context(CLOUDS[name][0]()), tmp_path)


@pytest.fixture(params=["anthropic", "gemini", "azure-openai"])
def cloud(request, start):
    return start(request.param)
