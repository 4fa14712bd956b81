"""What a person's groups at an identity provider make them here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from copydesk.accounts.users import Group, Role
from copydesk.errors import Forbidden, InvalidInput

EVERYONE = "*"
_BY_RANK = (Role.ADMIN, Role.EDITOR, Role.VIEWER, Role.MEMBER)


@dataclass(frozen=True)
class GroupMapping:
    """Each pair begins with a group of the provider's."""

    roles: Sequence[tuple[str, Role]]
    groups: Sequence[tuple[str, str]]
    """With the alias of a group here."""

    @classmethod
    def parse(cls, roles: Sequence[str], groups: Sequence[str]) -> "GroupMapping":
        named = [(theirs, role.lower()) for theirs, role in _pairs(roles, "oidc_roles", "newsroom=editor")]
        if not named or any(role not in _BY_RANK for _, role in named):
            raise InvalidInput(
                "oidc_roles must say who gets in, as in newsroom=editor."
                f" The roles are {', '.join(_BY_RANK)}."
            )
        pairs = _pairs(groups, "oidc_groups", "news-desk=news")
        return cls([(theirs, Role(role)) for theirs, role in named], pairs)

    @property
    def aliases(self) -> set[str]:
        return {alias.casefold() for _, alias in self.groups}

    def role_for(self, theirs: Collection[str]) -> Role:
        given = {role for name, role in self.roles if name == EVERYONE or name in theirs}
        if not given:
            raise Forbidden("You are in no group that may use this site. Ask an admin to add you to one.")
        return min(given, key=_BY_RANK.index)

    def groups_for(
        self, theirs: Collection[str], role: Role, held: Sequence[Group], mapped: Sequence[Group]
    ) -> list[Group]:
        """`held` are the user's so far, and `mapped` all that have one of `aliases`."""
        earned = {alias.casefold() for name, alias in self.groups if name == EVERYONE or name in theirs}
        groups = {each.id: each for each in self.kept(held)}
        groups |= {each.id: each for each in mapped if each.alias.casefold() in earned}
        # Groups only restrict, so whoever lacks one that they should have could do too much.
        is_confined = any(each.content_roots for each in groups.values())
        if role in (Role.EDITOR, Role.VIEWER) and not is_confined and any(g.content_roots for g in mapped):
            raise Forbidden("None of your groups has a part of this site. Ask an admin to add you to one.")
        return sorted(groups.values(), key=lambda each: each.alias.casefold())

    def kept(self, held: Sequence[Group]) -> list[Group]:
        """Those that the provider has no say in, and those whose loss could only add a right."""
        return [
            each
            for each in held
            if each.alias.casefold() not in self.aliases or (each.denied_rights and not each.content_roots)
        ]


def _pairs(entries: Sequence[str], setting: str, example: str) -> list[tuple[str, str]]:
    """Split at the last `=`, since a directory's names hold others."""
    parts = [entry.rpartition("=") for entry in entries if entry]
    pairs = [(theirs.strip(), ours.strip()) for theirs, _, ours in parts]
    if not all(theirs and ours for theirs, ours in pairs):
        raise InvalidInput(f"Each entry of {setting} must be a pair such as {example}.")
    return pairs
