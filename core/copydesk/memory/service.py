"""A user's own view of their memory."""

import dataclasses
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.audit.entries import change
from copydesk.errors import Conflict, NotFound
from copydesk.memory import keeping
from copydesk.memory.memory import Fact, Memory, MemorySettings, MemorySwitch
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing, now


class Memories:
    """A memory exists only for its user. Admins are no exception."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def listing(self, actor: Actor, text: str = "", skip: int = 0, take: int = 100) -> Listing[Memory]:
        """Those that hold the text, newest first."""
        with self._database.read() as uow:
            found = [m for m in keeping.in_sight(uow, actor) if text.casefold() in m.text.casefold()]
        return Listing(len(found), found[skip : skip + take])

    def get(self, actor: Actor, memory_id: UUID) -> Memory:
        with self._database.read() as uow:
            return _own(uow, actor, memory_id)

    def add(self, actor: Actor, fact: Fact) -> Memory:
        text = keeping.checked(fact.text)
        memory = Memory(user_id=actor.id, text=text, is_standing=fact.is_standing, origin="written")
        with self._database.write() as uow:
            keeping.lock(uow, actor)
            _require_news(uow, actor, memory)
            keeping.add(uow, actor, memory)
        return memory

    def edit(self, actor: Actor, memory_id: UUID, fact: Fact) -> Memory:
        text = keeping.checked(fact.text)
        with self._database.write() as uow:
            keeping.lock(uow, actor)
            old = _own(uow, actor, memory_id)
            new = dataclasses.replace(
                old, text=text, is_standing=fact.is_standing, origin="written", stated_at=now()
            )
            _require_news(uow, actor, new)
            uow.memories.save(new)
            uow.audit.save([change(actor, "memory.update", new.id)])
            if text != old.text:
                keeping.draw_line(uow, actor)
        return new

    def delete(self, actor: Actor, memory_id: UUID) -> None:
        with self._database.write() as uow:
            keeping.lock(uow, actor)
            keeping.forget(uow, actor, [_own(uow, actor, memory_id)])

    def delete_all(self, actor: Actor, conversation_id: UUID | None = None) -> int:
        """Or all from one conversation. Those out of the user's sight go too. Return how many there were."""
        with self._database.write() as uow:
            keeping.lock(uow, actor)
            doomed = [
                m for m in uow.memories.of_user(actor.id) if conversation_id in (None, m.conversation_id)
            ]
            keeping.forget(uow, actor, doomed)
        return len(doomed)

    def settings(self, actor: Actor) -> MemorySettings:
        with self._database.read() as uow:
            return uow.memories.settings(actor.id)

    def switch(self, actor: Actor, switch: MemorySwitch) -> MemorySettings:
        """Switching it off deletes nothing."""
        with self._database.write() as uow:
            keeping.lock(uow, actor)
            settings = uow.memories.settings(actor.id)
            if settings.is_on != switch.is_on:
                settings = MemorySettings(is_on=switch.is_on, notes_from=now())
                uow.memories.save_settings(actor.id, settings)
                uow.audit.save([change(actor, "memory.on" if switch.is_on else "memory.off", actor.id)])
        return settings


def _own(uow: UnitOfWork, actor: Actor, memory_id: UUID) -> Memory:
    for memory in keeping.in_sight(uow, actor):
        if memory.id == memory_id:
            return memory
    raise NotFound("You have no such memory. It may have been deleted, or replaced by a newer one.")


def _require_news(uow: UnitOfWork, actor: Actor, new: Memory) -> None:
    if any(m.id != new.id and m.text.casefold() == new.text.casefold() for m in keeping.in_sight(uow, actor)):
        raise Conflict("That is remembered already. Edit or delete the other memory instead.")
