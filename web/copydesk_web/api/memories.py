"""The caller's long-term memory."""

from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from flask import request
from flask.typing import ResponseReturnValue
from marshmallow.validate import Length

from copydesk.errors import InvalidInput
from copydesk.memory.memory import MAX_CHARACTERS, Fact, Memory, MemorySwitch, MemoryView
from copydesk.values import Listing
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import actor, site

routes = Routes("memories", __name__, description="What agents remember of the caller.", scopes=("chat",))


@dataclass(frozen=True, kw_only=True)
class _MemorySearch(Paging):
    q: Annotated[str, Length(max=MAX_CHARACTERS), "Only those that hold this text."] = ""


@dataclass(frozen=True, kw_only=True)
class _MemorySource:
    conversation_id: Annotated[UUID | None, "Only those from this conversation."] = None


@dataclass(frozen=True)
class Forgotten:
    deleted: int


@routes.on("GET", "/memories")
@routes.query(_MemorySearch)
@routes.lists(MemoryView)
def listing(search: _MemorySearch) -> Listing[Memory]:
    """List the caller's memories, newest first. Nobody can list another's."""
    return site().memories.listing(actor(), search.q, search.skip, search.take)


@routes.on("POST", "/memories")
@routes.body(Fact)
@routes.gives(MemoryView, 201)
def add(fact: Fact) -> Memory:
    """Add a memory."""
    return site().memories.add(actor(), fact)


@routes.on("DELETE", "/memories")
@routes.query(_MemorySource)
@routes.gives(Forgotten)
def delete_all(source: _MemorySource) -> Forgotten:
    """Delete all the caller's memories, or all from one conversation."""
    if request.args and source.conversation_id is None:  # A slip in the filter must not delete everything.
        raise InvalidInput("Give a conversationId or, to delete every memory, no parameter at all.")
    return Forgotten(site().memories.delete_all(actor(), source.conversation_id))


@routes.on("GET", "/memories/settings")
@routes.gives(MemorySwitch)
def settings() -> MemorySwitch:
    """Read whether the caller's memory is on."""
    return site().memories.settings(actor())


@routes.on("PUT", "/memories/settings")
@routes.body(MemorySwitch)
@routes.gives(MemorySwitch)
def switch(wanted: MemorySwitch) -> MemorySwitch:
    """Switch the caller's memory on or off. That deletes nothing."""
    return site().memories.switch(actor(), wanted)


@routes.on("GET", "/memories/<uuid:memory_id>")
@routes.gives(MemoryView)
def read(memory_id: UUID) -> Memory:
    """Read a memory."""
    return site().memories.get(actor(), memory_id)


@routes.on("PUT", "/memories/<uuid:memory_id>")
@routes.body(Fact)
@routes.gives(MemoryView)
def edit(fact: Fact, memory_id: UUID) -> Memory:
    """Change a memory."""
    return site().memories.edit(actor(), memory_id, fact)


@routes.on("DELETE", "/memories/<uuid:memory_id>")
@routes.documents(204)
def delete(memory_id: UUID) -> ResponseReturnValue:
    """Delete a memory."""
    site().memories.delete(actor(), memory_id)
    return "", 204
