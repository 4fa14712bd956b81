"""Embedding a user's texts, within their budget and on the record."""

import dataclasses
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import uuid5

from copydesk.accounts.actor import Actor, Right
from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.budgets.budget import Spending
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.config import Config
from copydesk.embeddings.offers import DEFAULT, Offer, offers
from copydesk.errors import CopydeskError, InvalidInput, ModelError, NotFound
from copydesk.policy import read_policy
from copydesk.providers.chat import ModelCall, Usage
from copydesk.providers.model import PATIENCE_SECONDS
from copydesk.providers.profiles import SETTINGS_ID
from copydesk.search.embedder import Embedder, reason_for
from copydesk.search.indexes import Recipe
from copydesk.storage import Database
from copydesk.values import now

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_TEXTS = 2048
MAX_CHARACTERS_OF_A_TEXT = 100_000
MAX_CHARACTERS = 1_200_000

_FEATURE = "embeddings"
_EMBEDDED = "embedded"


@dataclass(frozen=True, kw_only=True)
class Embedded:
    vectors: "NDArray[np.float32]"
    """A row of length 1 for each text."""
    tokens: int
    warnings: list[str]


class Embeddings:
    def __init__(self, database: Database, config: Config, embedder: Callable[[Recipe], Embedder]) -> None:
        self._database = database
        self._config = config
        self._embedder = embedder

    def offered(self, actor: Actor) -> list[Offer]:
        with self._database.read() as uow:
            return offers(uow, actor, self._config)

    def embed(
        self,
        actor: Actor,
        model: str | None,
        texts: Sequence[str],
        cancellation: Cancellation,
        dimensions: int | None = None,
    ) -> Embedded:
        """Fewer `dimensions` are the first so many, at length 1 again, which is how OpenAI makes them."""
        actor.require(Right.RUN)
        _check(texts)
        offer, start = self._chosen(actor, model or DEFAULT), time.monotonic()
        self._require_budget(actor, Spending(0, 0))
        entry, billed = _entry(actor, offer, len(texts)), list[int]()
        try:
            return self._embed(actor, offer, texts, ModelCall(cancellation=cancellation), dimensions, billed)
        except Cancelled:
            entry = dataclasses.replace(entry, status=AuditStatus.CANCELLED)
            raise
        except Exception as error:
            known = error if isinstance(error, CopydeskError) else ModelError(reason_for(error))
            entry = dataclasses.replace(
                entry, status=AuditStatus.FAILED, error_category=known.code, error_message=known.message
            )
            raise known from None
        finally:
            entry = dataclasses.replace(
                entry,
                duration_ms=round((time.monotonic() - start) * 1000),
                input_tokens=sum(billed),
                cost=_cost(offer, sum(billed)),
            )
            with self._database.write() as uow:
                uow.audit.save([entry])
                uow.usage.add([entry])

    def _embed(
        self,
        actor: Actor,
        offer: Offer,
        texts: Sequence[str],
        call: ModelCall,
        dimensions: int | None,
        billed: list[int],
    ) -> Embedded:
        import numpy as np

        shared = self._embedder(offer.recipe)
        model = shared.prepared(call)
        embedder = shared.billed_to(lambda tokens, seconds: billed.append(tokens or 0))
        batches = []
        for first in range(0, len(texts), model.batch_size):
            if first:
                self._require_budget(actor, Spending(sum(billed), _cost(offer, sum(billed))))
            batch = texts[first : first + model.batch_size]
            batches.append(embedder.embed(batch, call, patience=PATIENCE_SECONDS)[:, :dimensions])
            if dimensions and dimensions > (size := batches[-1].shape[1]):
                raise _fault("dimensions", f"This model has {size:,}. Ask for no more.")
        vectors = np.concatenate(batches)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)
        # A server refuses or cuts a long text by its own rules. Only here is it known what was cut.
        is_ours = offer.profile is None or offer.profile.body.model.provider_id == _EMBEDDED
        cut = sum(size > model.window for size in model.count_tokens(texts, call)) if is_ours else 0
        warning = (
            f"The model read only the first {model.window:,} tokens of {cut:,} of the texts. Split them."
        )
        return Embedded(vectors=vectors, tokens=sum(billed), warnings=[warning] if cut else [])

    def _chosen(self, actor: Actor, key: str) -> Offer:
        """Never another model than the one that is named: its vectors would not match those made before."""
        if not (offered := self.offered(actor)):
            raise CopydeskError(
                "No embedding model is open to you. An admin can set the site's defaultEmbeddingProfileId,"
                " or unset COPYDESK_EMBEDDINGS.",
                code="embeddings_unavailable",
            )
        named = [each for each in offered if each.id.casefold() == key.casefold()]
        named += [each for each in offered if key in each.other_names]
        if not named:
            choices = ", ".join(each.id for each in offered[:20])
            raise NotFound(
                f"There is no embedding model {key[:200]!r}. Choose from: {choices}.", code="model_not_found"
            )
        return named[0]

    def _require_budget(self, actor: Actor, unrecorded: Spending) -> None:
        with self._database.read() as uow:
            budget = read_policy(uow).budget_of(actor.user)
            if budget and budget.is_reached(
                uow.usage.spent_by_user(actor.id, budget.start(now())) + unrecorded
            ):
                raise CopydeskError(
                    f"The budget of {actor.user.username} is spent."
                    f" Ask an admin to raise it, or wait for the next {budget.period}.",
                    code="budget",
                )


def _check(texts: Sequence[str]) -> None:
    if not 0 < len(texts) <= MAX_TEXTS:
        raise _fault("input", f"Give 1 to {MAX_TEXTS:,} texts.")
    for number, text in enumerate(texts):
        if not 0 < len(text) <= MAX_CHARACTERS_OF_A_TEXT:
            raise _fault(f"input[{number}]", f"Must have 1 to {MAX_CHARACTERS_OF_A_TEXT:,} characters.")
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise _fault("input", f"May have {MAX_CHARACTERS:,} characters in all. Send it in several requests.")


def _fault(name: str, message: str) -> InvalidInput:
    return InvalidInput(f"{name}: {message}", errors={name: [message]})


def _cost(offer: Offer, tokens: int) -> float:
    """To the site. The owner of a personal profile pays for it."""
    profile = offer.profile
    return (
        profile.body.price.of(Usage(tokens)) if profile and profile.body.price and not profile.owner_id else 0
    )


def _entry(actor: Actor, offer: Offer, count: int) -> AuditEntry:
    profile = offer.profile
    return AuditEntry(
        kind="model",
        action="model.embed",
        user_id=actor.id,
        user_name=actor.user.username,
        feature_type=_FEATURE,
        feature_id=uuid5(SETTINGS_ID, _FEATURE),
        feature_alias=f"({_FEATURE})",
        profile_id=profile.id if profile else uuid5(SETTINGS_ID, DEFAULT),
        profile_alias=profile.alias if profile else "(built-in)",
        provider_id=profile.body.model.provider_id if profile else _EMBEDDED,
        model_id=offer.recipe.model_id,
        details={"texts": count},
    )
