"""Putting memories in and taking them out, whoever asks. The audit log never gets their texts."""

import dataclasses
from collections.abc import Collection, Sequence

from copydesk.accounts.actor import Actor
from copydesk.audit.entries import change
from copydesk.errors import InvalidInput
from copydesk.memory.memory import MAX_CHARACTERS, MAX_MEMORIES, SINGLE_TOPICS, Memory
from copydesk.memory.secrets import holds_secret
from copydesk.memory.words import key_words, telling_words
from copydesk.storage import UnitOfWork
from copydesk.values import now, storable

_NEGATIONS = key_words("no not never don't doesn't stopped avoid without nicht kein pas")


def checked(text: str) -> str:
    """On one line, or raise `InvalidInput`."""
    text = " ".join(storable(text).split())
    if not 0 < len(text) <= MAX_CHARACTERS:
        message = f"A memory has 1 to {MAX_CHARACTERS} characters. Keep to one fact in each."
    elif holds_secret(text):
        message = "That looks like a password, key or account number, and memory keeps none. Leave it out."
    else:
        return text
    raise InvalidInput(message, errors={"text": [message]})


def in_sight(uow: UnitOfWork, actor: Actor) -> list[Memory]:
    reach = actor.reach()
    return [each for each in uow.memories.of_user(actor.id) if all(map(reach.covers, each.roots))]


def lock(uow: UnitOfWork, actor: Actor) -> None:
    """So that two writers neither add the same fact nor bring back what the other deletes."""
    uow.accounts.user_known_as(actor.id)


def learn(
    uow: UnitOfWork, actor: Actor, new: Memory, outdates: str = "", beside: Collection[str] = ()
) -> bool:
    """Keep a fact that a model put into words, in place of those that it outdates. False if it is no news.

    `outdates` is the text of a memory that the model takes for outdated. `beside` holds the facts that it
    gave with this one: "Is a copywriter" and "Works at Acme" share a topic, and both are true.
    """
    known, words = in_sight(uow, actor), telling_words(new.text)
    if any(_repeats(new, each) for each in known):
        return False
    outdated = [
        each
        for each in known
        if (each.topic == new.topic and new.topic in SINGLE_TOPICS and each.text not in beside)
        or (each.text == outdates and key_words(each.text) & key_words(new.text))
        or (each.origin == "noted" and len(old := telling_words(each.text)) > 1 and old < words)
    ]
    if any(each.stated_at > new.stated_at for each in outdated):  # Conversations can end in any order.
        return False
    _remove(uow, actor, outdated)
    is_standing = new.is_standing or any(each.is_standing for each in outdated)
    add(uow, actor, dataclasses.replace(new, is_standing=is_standing))
    return True


def add(uow: UnitOfWork, actor: Actor, new: Memory) -> None:
    """When memory is full, the oldest that the user neither wrote nor asked for makes room."""
    held = uow.memories.of_user(actor.id)
    if len(held) >= MAX_MEMORIES:
        seen = {each.id for each in in_sight(uow, actor)}
        spare = [each for each in held if each.origin == "noted" or each.id not in seen]
        if not spare:
            raise InvalidInput(f"Memory holds {MAX_MEMORIES} facts, and is full. Delete some first.")
        _remove(uow, actor, [min(spare, key=lambda each: (each.is_standing, each.stated_at))])
    uow.memories.save(new)
    uow.audit.save([change(actor, "memory.create", new.id)])


def forget(uow: UnitOfWork, actor: Actor, memories: Sequence[Memory]) -> None:
    _remove(uow, actor, memories)
    draw_line(uow, actor)


def draw_line(uow: UnitOfWork, actor: Actor) -> None:
    """A conversation that has yet to be noted could otherwise bring back what the user has just removed."""
    settings = uow.memories.settings(actor.id)
    uow.memories.save_settings(actor.id, dataclasses.replace(settings, notes_from=now()))


def _repeats(new: Memory, old: Memory) -> bool:
    words, known = telling_words(new.text), telling_words(old.text)
    # "Likes tea" is within "No longer likes tea", and no repeat of it.
    return words <= known and _NEGATIONS.isdisjoint(known - words)


def _remove(uow: UnitOfWork, actor: Actor, memories: Sequence[Memory]) -> None:
    uow.memories.remove([each.id for each in memories])
    uow.audit.save([change(actor, "memory.delete", each.id) for each in memories])
