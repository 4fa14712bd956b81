"""The tools that come from definitions and not from plugins."""

import contextlib
import dataclasses
import functools
import sys
import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.definitions.lookup import get_record
from copydesk.definitions.store import Record, Search
from copydesk.errors import CopydeskError, Forbidden
from copydesk.mounts.addresses import address_of
from copydesk.mounts.catalog import Catalog, Offer, sifted, store_catalog, stored_catalog
from copydesk.mounts.definition import MCP_SERVER
from copydesk.mounts.line import Line
from copydesk.mounts.names import scope_of, tool_id
from copydesk.mounts.tool import MountedTool
from copydesk.storage import Database
from copydesk.vault import Vault

LISTING_SECONDS = 15
_LOADING_SECONDS = 60  # Beyond a call's own limit, since the first one loads the SDK.


@dataclass(frozen=True)
class Mounted:
    scope: str
    name: str
    tools: list[MountedTool]


@dataclass(frozen=True, kw_only=True)
class TestedTool:
    id: Annotated[str, "What agents are granted."]
    name: Annotated[str, "What the server calls it, and `safeTools` lists."]
    description: str
    needs_approval: bool
    claims_read_only: Annotated[bool, "The server's own word, which nothing here relies on."]


@dataclass(frozen=True, kw_only=True)
class ServerTest:
    success: bool
    error_message: str | None
    scope_id: str
    tools: list[TestedTool]
    warnings: list[str]


class Mounts:
    def __init__(self, database: Database, vault: Vault, home: Path, line: Line) -> None:
        self._database = database
        self._vault = vault
        self._home = home
        self._line = line
        self._lock = threading.Lock()
        self._refreshing: dict[UUID, tuple[threading.Thread, Cancellation]] = {}

    def tools(
        self,
        actor: Actor,
        aliases: Collection[str],
        cancellation: Cancellation,
        warn: Callable[[str], None] = lambda text: None,
    ) -> list[MountedTool]:
        """All the tools of these servers. Only a server whose tools are not known yet is waited for."""
        tools: list[MountedTool] = []
        for alias in sorted(aliases):
            with self._database.read() as uow:
                record = uow.definitions.by_alias(MCP_SERVER.name, alias)
                catalog = stored_catalog(uow, record) if record else None
            if record is None:
                warn(f"There is no MCP server {alias[:100]!r}, so the agent lacks its tools. Ask an admin.")
            elif record.body["isActive"]:
                if catalog is None or (_is_due(catalog, record) and not catalog.offers):
                    catalog = self._ask(record, cancellation)
                elif _is_due(catalog, record):
                    self._refresh_soon(record)
                if catalog.fault:
                    effect = "its tools may fail" if catalog.offers else "the agent lacks its tools"
                    warn(f"The MCP server {record.alias!r} is not working, so {effect}. {catalog.fault}")
                tools += self._tools(actor, record, catalog)
        return tools

    def known(self, actor: Actor) -> list[Mounted]:
        """Each server that is switched on, with the tools that it last listed. None is asked."""
        if actor.is_member:
            return []
        with self._database.read() as uow:
            records = uow.definitions.listing(Search(MCP_SERVER.name), 0, sys.maxsize).items
            catalogs = [(each, stored_catalog(uow, each)) for each in records if each.body["isActive"]]
        return [
            Mounted(
                scope_of(record.alias), record.name, self._tools(actor, record, catalog) if catalog else []
            )
            for record, catalog in catalogs
        ]

    def test(self, actor: Actor, key: str | UUID) -> ServerTest:
        """Ask it for its tools now."""
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            record = get_record(uow, MCP_SERVER, key)
        catalog = self._ask(record, Cancellation())
        tools = [
            TestedTool(
                id=tool.id,
                name=tool.offer.name,
                description=tool.description,
                needs_approval=tool.destructive,
                claims_read_only=tool.offer.claims_read_only,
            )
            for tool in ([] if catalog.fault else self._tools(actor, record, catalog))
        ]
        return ServerTest(
            success=not catalog.fault,
            error_message=catalog.fault,
            scope_id=scope_of(record.alias),
            tools=tools,
            warnings=catalog.left_out,
        )

    def close(self) -> None:
        with self._lock:
            refreshing = list(self._refreshing.values())
        for thread, cancellation in refreshing:
            cancellation.request()
            thread.join()
        self._line.close()

    def _ask(self, record: Record, cancellation: Cancellation) -> Catalog:
        try:
            seconds = min(record.body["timeoutSeconds"], LISTING_SECONDS)
            address = address_of(record, self._vault, self._home)
            catalog = sifted(record, self._line.offers(address, seconds, cancellation))
        except CopydeskError as error:
            catalog = Catalog(version=record.version, fault=error.message)
        with self._database.write() as uow:
            if catalog.fault and (earlier := stored_catalog(uow, record)):
                catalog = dataclasses.replace(catalog, offers=earlier.offers)
            store_catalog(uow, record, catalog)
        return catalog

    def _refresh_soon(self, record: Record) -> None:
        def refresh(cancellation: Cancellation) -> None:
            with contextlib.suppress(Cancelled):
                self._ask(record, cancellation)

        with self._lock:
            if record.id not in self._refreshing or not self._refreshing[record.id][0].is_alive():
                cancellation = Cancellation()
                thread = threading.Thread(target=refresh, args=[cancellation], name="mcp-tools", daemon=True)
                self._refreshing[record.id] = thread, cancellation
                thread.start()

    def _tools(self, actor: Actor, record: Record, catalog: Catalog) -> list[MountedTool]:
        is_outside = record.body.get("countsAsOutsideText")  # Older definitions lack the key.
        return [
            MountedTool(
                id=tool_id(record.alias, offer.name),
                scope=scope_of(record.alias),
                function=functools.partial(self._call, actor, record, offer),
                description=offer.description,
                destructive=offer.name not in record.body["safeTools"],
                timeout=record.body["timeoutSeconds"] + _LOADING_SECONDS,
                offer=offer,
                outside_source=f"the MCP server {record.alias!r}" if is_outside else None,
            )
            for offer in catalog.offers
        ]

    def _call(
        self,
        actor: Actor,
        offered: Record,
        offer: Offer,
        arguments: dict[str, Any],
        cancellation: Cancellation,
    ) -> str:
        """An admin who withdraws a server, or trust in a tool, need not wait for runs to end."""
        with self._database.read() as uow:
            record = uow.definitions.by_id(offered.id)
        if record is None or not record.body["isActive"]:
            raise Forbidden(f"The MCP server {offered.alias!r} has been switched off or deleted.")
        if offer.name in offered.body["safeTools"] and offer.name not in record.body["safeTools"]:
            raise Forbidden(f"{offer.name} has come to need approval. Tell the user to ask again.")
        try:
            address, seconds = address_of(record, self._vault, self._home), offered.body["timeoutSeconds"]
            return self._line.call(
                (record.id, actor.id), address, offer.name, arguments, seconds, cancellation
            )
        except CopydeskError as error:
            if error.code == "tool_error":
                raise
            raise CopydeskError(
                f"The call to the MCP server {record.alias!r} failed. {error.message}", code=error.code
            ) from error


def _is_due(catalog: Catalog, record: Record) -> bool:
    return catalog.is_due or catalog.version != record.version
