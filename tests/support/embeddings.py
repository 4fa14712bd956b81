"""An embedding model that needs no weights, and a site that uses it.

with MeaningSite(tmp_path / "home", database_url=..., search_url=...) as site:
    site.add_page("/a", body="We repair cars.")
    assert site.paths("automobile") == ["/a"]
"""

import re
import zlib
from dataclasses import dataclass

from copydesk import Cancellation, EmbeddingModel, EmbeddingReply, Provider
from copydesk.providers.profiles import SETTINGS_ID
from support.site import Desk, kind_named, offering

DIMENSIONS = 256
SYNONYMS = {"automobile": "cars", "physician": "doctor", "hound": "dog"}
"""What vectors find and keywords do not."""


def vector_of(text, dimensions=DIMENSIONS, salt=""):
    vector = [1e-6] * dimensions
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32((salt + SYNONYMS.get(word, word)).encode()) % dimensions] += 1
    return vector


class BagOfWords(EmbeddingModel):
    """A token is a word. `batches` holds the passages of each call, and `before` may raise."""

    window = 40
    batch_size = 2

    def __init__(self, name):
        self.name, self.batches = name, []
        self.before = lambda texts: None

    def count_tokens(self, texts, call):
        return [len(text.split()) for text in texts]

    def embed(self, texts, call, *, as_queries):
        self.before(texts)
        if not as_queries:
            self.batches.append(list(texts))
        return EmbeddingReply(vectors=[vector_of(text, salt=self.name) for text in texts])

    def news(self):
        """The passages that it has embedded since it was last asked."""
        batches, self.batches = self.batches, []
        return [text for batch in batches for text in batch]


@dataclass(frozen=True)
class NoSettings:
    pass


class MeaningSite(Desk):
    """Its `models` are `one`, which it starts with, and `two`. Their vectors have nothing in common."""

    def __init__(self, home, *, plugins=(), **settings):
        self.models = {name: BagOfWords(name) for name in ("one", "two")}
        self.embedder = self.models["one"]
        provider = Provider(
            id="bag", name="Bag", settings=NoSettings, embed=lambda s: self.models[s.model_id]
        )
        super().__init__(
            home, plugins=[offering(providers=[provider]), *plugins], **{"embeddings": "on"} | settings
        )
        if not self.core.definitions.find(self.admin, kind_named("connection"), "bag"):
            self.embed_with(self.define("connection", "bag", providerId="bag"), "bag", "one", alias="meaning")

    def embed_with(self, connection_id, provider, model, alias="other", **fields):
        model = {"providerId": provider, "modelId": model}
        profile = self.define(
            "profile", alias, capability="Embedding", connectionId=connection_id, model=model, **fields
        )
        self.change("settings", SETTINGS_ID, defaultEmbeddingProfileId=profile)

    def use_model(self, name):
        self.change("profile", "meaning", model={"providerId": "bag", "modelId": name})

    def index(self):
        self.core.search.catch_up(Cancellation())
        return self.core.search.status(self.admin)

    def hits(self, query, actor=None, **options):
        """Without indexing first, as `search` does."""
        return self.core.search.find(actor or self.admin, query, **options)

    def paths(self, query):
        return [hit.path for hit in self.search(query)]
