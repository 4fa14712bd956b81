"""From a profile to a model that can be called."""

import math
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from uuid import UUID

from copydesk.anonymising.service import Anonymiser
from copydesk.anonymising.settings import Anonymisation, strictest
from copydesk.definitions.definition import Definition
from copydesk.definitions.lookup import get_record
from copydesk.definitions.store import Record
from copydesk.errors import CopydeskError, ModelError
from copydesk.plugins.registry import Registry
from copydesk.policy import Policy, read_policy
from copydesk.providers.chat import ChatReply, ChatRequest, ModelCall, Usage
from copydesk.providers.connections import CONNECTION
from copydesk.providers.opening import open_connection
from copydesk.providers.outages import REST_SECONDS, Outages
from copydesk.providers.profiles import PROFILE, SETTINGS, SETTINGS_ID, Profile
from copydesk.providers.provider import ChatModel, ModelSetup, adopted
from copydesk.providers.throttle import Throttle, Throttles
from copydesk.storage import Database, UnitOfWork
from copydesk.vault import Vault

SET_UP_DELAYS = (0.5, 1.0, 2.0)


class ModelLink:
    """A profile's model and settings, shared by the steps of one run."""

    def __init__(
        self,
        profile: Definition[Profile],
        model: ChatModel,
        anonymisation: Anonymisation | None = None,
        *,
        connection: Record | None = None,
        throttle: Throttle | None = None,
        outages: Outages | None = None,
    ) -> None:
        self.profile = profile
        self.model = model
        self.settings = profile.body.chat
        self.anonymisation = anonymisation
        """What `model` hides. A fallback, a judge or a subagent that reads the same text inherits it."""
        self.throttle = throttle
        self.fallbacks: Sequence[ModelLink] = ()
        self.outages = outages or Outages()
        self.key = profile.id, profile.version, connection.version if connection else 0
        """Its name among the outages. It changes when an edit may have mended the model."""
        self._lock = threading.Lock()
        self._prepared = False
        self._failure: ModelError | None = None
        self._fails_until = -math.inf

    @property
    def window(self) -> int | None:
        """Read after `prepared`."""
        return self.model.window or self.settings.context_window

    @property
    def why_no_images(self) -> str:
        if self.anonymisation and not self.anonymisation.send_images:
            return f"Anonymisation keeps images from {self.profile.alias!r} unless sendImages is set."
        return f"The model of the profile {self.profile.alias!r} cannot see images."

    @property
    def is_priced(self) -> bool:
        return self.profile.body.price is not None or self.profile.owner_id is not None

    def cost(self, usage: Usage) -> float:
        """To the site. The owner of a personal profile pays for it."""
        price = self.profile.body.price
        return price.of(usage) if price and not self.profile.owner_id else 0

    def prepared(self, call: ModelCall) -> ChatModel:
        """The first step to ask does the slow set-up. The others share its failure, while that may last."""
        with self._lock:
            if self._failure and time.monotonic() < self._fails_until:
                raise self._failure
            if not self._prepared:
                try:
                    self._prepare(call)
                except ModelError as error:
                    self._failure = error
                    self._fails_until = time.monotonic() + REST_SECONDS if error.retryable else math.inf
                    raise
                self._prepared = True
        return self.model

    def _prepare(self, call: ModelCall) -> None:
        for delay in () if self.fallbacks else SET_UP_DELAYS:
            try:
                return self.model.prepare(call)
            except ModelError as error:
                if not error.retryable or (error.retry_after or 0) > delay:
                    raise
            call.cancellation.sleep(delay)
        return self.model.prepare(call)


class Models:
    def __init__(
        self, database: Database, registry: Registry, vault: Vault, cache: Path, anonymiser: Anonymiser
    ) -> None:
        self._database = database
        self._registry = registry
        self._vault = vault
        self._cache = cache
        self._anonymiser = anonymiser
        self._outages = Outages()
        self._throttles = Throttles(database)

    def link(
        self,
        profile_id: UUID | None,
        inherited: Anonymisation | None = None,
        user_id: UUID | None = None,
    ) -> ModelLink:
        """Without an id, the default chat profile. It hides what it inherits, as well as what it asks to."""
        with self._database.read() as uow:
            return self.link_in(uow, profile_id, inherited, user_id)

    def link_in(
        self,
        uow: UnitOfWork,
        profile_id: UUID | None,
        inherited: Anonymisation | None = None,
        user_id: UUID | None = None,
    ) -> ModelLink:
        """`link`, in the caller's transaction."""
        profile = chat_profile(uow, profile_id)
        if profile is None:
            raise _unavailable("No model is chosen. Give the agent a profile, or the site a default one.")
        profiles = [profile, *fallbacks_of(uow, profile)]
        connections = [get_record(uow, CONNECTION, each.body.connection_id) for each in profiles]
        policy = read_policy(uow)
        links: list[ModelLink] = []
        for each, connection in zip(profiles, connections, strict=True):
            first = links[0].anonymisation if links else inherited
            hiding = strictest([first, each.body.chat.anonymise, policy.anonymise])
            try:
                model = self._model(each, connection, policy, hiding, user_id)
            except CopydeskError as error:
                # One that is switched off must not stand in the way of the others.
                if not links and (len(profiles) == 1 or error.code != "unavailable"):
                    raise
                model = _OutOfOrder(error.message)
            throttle = self._throttles.of(uow, connection)
            links.append(
                ModelLink(
                    each, model, hiding, connection=connection, throttle=throttle, outages=self._outages
                )
            )
        links[0].fallbacks = links[1:]
        return links[0]

    def _model(
        self,
        profile: Definition[Profile],
        connection: Record,
        policy: Policy,
        hiding: Anonymisation | None,
        user_id: UUID | None,
    ) -> ChatModel:
        if profile.body.capability != "Chat":
            raise _unavailable(
                f"The profile {profile.alias!r} is for {profile.body.capability}. Choose a Chat one."
            )
        provider, settings = open_connection(connection, policy, self._registry, self._vault)
        if provider.connect is None:
            raise _unavailable(f"The provider {provider.id!r} has no chat models. Choose another connection.")
        setup = ModelSetup(
            settings=settings,
            connection=connection.alias,
            model_id=profile.body.model.model_id,
            window=profile.body.chat.context_window,
            reasoning_effort=profile.body.chat.reasoning_effort,
            cache=self._cache,
        )
        model = adopted(provider.connect(setup), setup.window)
        if hiding is None:
            return model
        return self._anonymiser.around(model, hiding, connection.id, setup.window, user_id)


class _OutOfOrder(ChatModel):
    def __init__(self, reason: str) -> None:
        self._reason = reason

    def prepare(self, call: ModelCall) -> None:
        raise _unavailable(self._reason)

    def chat(self, request: ChatRequest, call: ModelCall) -> ChatReply:
        raise _unavailable(self._reason)


def chat_profile(uow: UnitOfWork, profile_id: UUID | None) -> Definition[Profile] | None:
    """Without an id, the default one, if there is one."""
    if profile_id is None:
        profile_id = SETTINGS.definition(get_record(uow, SETTINGS, SETTINGS_ID)).body.default_chat_profile_id
    return PROFILE.definition(get_record(uow, PROFILE, profile_id)) if profile_id else None


def fallbacks_of(uow: UnitOfWork, profile: Definition[Profile]) -> list[Definition[Profile]]:
    """Only those that it lists itself. Theirs are not followed."""
    return [
        PROFILE.definition(get_record(uow, PROFILE, each)) for each in profile.body.chat.fallback_profile_ids
    ]


def _unavailable(message: str) -> ModelError:
    return ModelError(message, code="unavailable")
