"""What the kinds share in telling a deploy's plan what a site lacks, and what a change widens."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from typing import Any
from uuid import UUID

from copydesk.definitions.definition import Shift

Rule = tuple[Sequence[str] | None, ...]
"""For each dimension, the values that it matches. Without any, it matches all."""
_Rules = tuple[tuple[frozenset[str], ...], ...]


def absent(what: str, names: Iterable[str], known: Container[str]) -> list[str]:
    """Name each once. `known` is in lower case."""
    return [f"the {what} {name!r}" for key, name in spellings(names).items() if key not in known]


def weakened_parts(
    what: str, old: Sequence[Any], new: Sequence[Any], weakenings: Callable[[Any, Any], Iterable[str]]
) -> Iterator[str]:
    """For rules and graders. Whatever its id and name, one that does as much takes another's place."""
    for was in old:
        if all(any(weakenings(was, each)) for each in new):
            heirs = [each for each in new if each.id == was.id] or [
                each for each in new if each.name == was.name
            ]
            for how in weakenings(was, heirs[0]) if heirs else ["is removed"]:
                yield f"Its {what} {was.name!r} {how}."


def spellings(names: Iterable[str]) -> dict[str, str]:
    """Each name under its lower case."""
    return {name.casefold(): name for name in names}


def lost_guardrails(old: Sequence[UUID], new: Sequence[UUID], alias: Callable[[UUID], str]) -> list[str]:
    return [f"It loses the guardrail {alias(each)!r}." for each in dict.fromkeys(old) if each not in new]


def shared_widenings(shift: Shift[Any]) -> Iterator[str]:
    """Those of an agent or a prompt that exists already."""
    old, new = shift.old, shift.new
    if old is None:
        return
    if new.is_active and not old.is_active:
        yield "It is switched on."
    if new.profile_id != old.profile_id:
        was, now = (
            f"the profile {shift.alias(each)!r}" if each else "the default profile"
            for each in (old.profile_id, new.profile_id)
        )
        yield f"It uses {now} instead of {was}."
    yield from lost_guardrails(old.guardrail_ids, new.guardrail_ids, shift.alias)


def admits_more(
    old_allow: Iterable[Rule], old_deny: Iterable[Rule], new_allow: Iterable[Rule], new_deny: Iterable[Rule]
) -> bool:
    """Whether some place passes the new rules and not the old, however they are split up or ordered."""
    return _admits_more(
        *(
            tuple(tuple(frozenset(map(str.casefold, values or ())) for values in rule) for rule in rules)
            for rules in (old_allow, old_deny, new_allow, new_deny)
        )
    )


def _admits_more(*lists: _Rules) -> bool:
    old_allow, old_deny, new_allow, new_deny = lists
    if not new_allow:
        return False
    if not new_allow[0]:  # Every dimension is settled, so the rules that are left all match.
        return not new_deny and bool(old_deny or not old_allow)
    named = {value for rules in lists for rule in rules for value in rule[0]}
    cases = {
        tuple(tuple(rule[1:] for rule in rules if not rule[0] or value in rule[0]) for rules in lists)
        for value in (*named, None)
    }
    return any(_admits_more(*case) for case in cases)
