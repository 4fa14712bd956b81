"""Checks that the work gets done: workers, the queue, the models and search."""

import contextlib
from collections.abc import Iterator
from datetime import timedelta
from uuid import uuid4

from copydesk.accounts.service import Accounts
from copydesk.config import Config
from copydesk.crew.store import Member
from copydesk.definitions.lookup import get_record
from copydesk.plugins.registry import Registry
from copydesk.providers.probes import Probes
from copydesk.providers.profiles import PROFILE, SETTINGS, SETTINGS_ID
from copydesk.search.indexes import PROBLEM, uses_vectors
from copydesk.search.resources import open_store
from copydesk.storage import Database
from copydesk.values import now
from copydesk.vault import Vault
from copydesk.wording import count, some_of
from copydesk_persistence import examining
from copydesk_persistence.database import SqlDatabase
from copydesk_web.doctor.findings import Verdict
from copydesk_web.doctor.storage import SKEW_SECONDS, reading

LONG_WAIT = timedelta(minutes=10)
LONG_BACKLOG = 1000
_START_ONE = "Start `copydesk serve` or `copydesk worker`."


def workers(store: Database, config: Config) -> Iterator[Verdict]:
    living, silent = _crew(store, config)
    if ahead := [each for each in living if each.seen_at > now() + timedelta(seconds=SKEW_SECONDS)]:
        yield "warning", f"The clock of {_named(ahead)} is ahead of this one. Turn NTP on, here and there."
    if silent:
        yield "warning", f"Nothing is heard of {_named(silent)}. Check that it runs, and its machine's clock."
    if living:
        yield "ok", f"{count(len(living), 'worker')} alive: {_named(living)}."
    else:
        yield "note", f"None is running, so runs and schedules wait. {_START_ONE}"


def queue(store: SqlDatabase, config: Config) -> Iterator[Verdict]:
    with reading(store) as connection:
        waits = [now() - since for since in examining.queued_since(connection)]
    runs = count(len(waits), "run")
    if waits and not _crew(store, config)[0]:
        yield "failure", f"It holds {runs}, and no worker is alive. {_START_ONE}"
    elif waits and max(waits) > LONG_WAIT:
        minutes = max(waits) // timedelta(minutes=1)
        yield (
            "warning",
            f"It holds {runs}, one for {minutes} minutes. Read the workers' logs, or add workers.",
        )
    else:
        yield "ok", f"It holds {runs}."


def models(store: Database, registry: Registry, config: Config) -> Iterator[Verdict]:
    """It asks for the connection's list of models, which costs nothing."""
    with store.read() as uow:
        defaults = SETTINGS.definition(get_record(uow, SETTINGS, SETTINGS_ID)).body
        chosen = filter(None, [defaults.default_chat_profile_id, defaults.default_embedding_profile_id])
        profiles = [PROFILE.definition(get_record(uow, PROFILE, each)).body for each in chosen]
    if defaults.default_chat_profile_id is None:
        yield "warning", "No chat profile is the default. Set defaultChatProfileId in the site's settings."
    probes, admin = Probes(store, registry, Vault(config.home), config.cache), Accounts(store).local_admin()
    for profile in profiles:
        provider, wanted = profile.model.provider_id, profile.model.model_id
        if provider == "embedded":
            yield "ok", f"The embedded model {wanted!r} runs here. Its first use may download it."
        elif provider in registry.providers and registry.providers[provider].list_models is None:
            yield "note", f"The provider {provider!r} cannot be asked. To try it, run an agent."
        elif {wanted, f"{wanted}:latest"} & {
            e.name for e in probes.models(admin, str(profile.connection_id))
        }:
            yield "ok", f"{provider} answers, and offers {wanted!r}."
        else:
            yield "warning", f"{provider} answers, but does not list {wanted!r}. Check the default profile."


def search(registry: Registry, config: Config) -> Iterator[Verdict]:
    if config.search_url and uses_vectors(config):
        with contextlib.closing(open_store(config.search_url, registry, config)) as vectors:
            vectors.passages("doctor", [uuid4()])
        yield "ok", "The back end answers."


def index(store: Database, config: Config) -> Iterator[Verdict]:
    with store.read() as uow:
        waiting, problem = uow.backlog.count("search"), uow.memos.get(PROBLEM)
    backlog = f"It has {count(waiting, 'item')} to take in."
    if problem and uses_vectors(config):
        yield "warning", f"Search goes by keywords alone. {problem}"
    elif waiting > LONG_BACKLOG:
        yield "warning", f"{backlog} Follow that with `copydesk index status`, while a worker runs."
    else:
        yield "ok", backlog


def _crew(store: Database, config: Config) -> tuple[list[Member], list[Member]]:
    """The living, and the silent."""
    with store.read() as uow:
        members, lately = uow.crew.members(), now() - timedelta(seconds=config.takeover_seconds)
    return [m for m in members if m.seen_at >= lately], [m for m in members if m.seen_at < lately]


def _named(members: list[Member]) -> str:
    return some_of([f"process {member.pid} on {member.host}" for member in members])
