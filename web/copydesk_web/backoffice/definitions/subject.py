"""The kind and the definition that an address names."""

import functools
from dataclasses import dataclass
from typing import Any

from flask import url_for

from copydesk.accounts.actor import Right
from copydesk.definitions.definition import Definition, Kind
from copydesk.definitions.secrets import MASK
from copydesk.definitions.survey import Mention, Powers
from copydesk.errors import Forbidden, NotFound
from copydesk_web.backoffice.definitions.look import Look
from copydesk_web.backoffice.definitions.looks import look_of
from copydesk_web.backoffice.pages import notify
from copydesk_web.context import actor, site


@dataclass(frozen=True)
class Subject:
    kind: Kind[Any]
    look: Look
    definition: Definition[Any] | None

    @property
    def saved(self) -> Definition[Any]:
        assert self.definition is not None
        return self.definition

    @property
    def title(self) -> str:
        return self.look.plural if self.kind.only_id else self.saved.name

    @functools.cached_property
    def powers(self) -> Powers:
        key = self.definition.id if self.definition else None
        return site().definitions.survey.powers(actor(), self.kind, key)

    @functools.cached_property
    def users(self) -> list[tuple[Kind[Any], Look, Mention]]:
        found = site().definitions.survey.users_of(actor(), self.saved.id)
        kinds = site().registry.kinds
        return [(kinds[each.kind], look_of(kinds[each.kind]), each) for each in found]

    @property
    def crumbs(self) -> list[tuple[str, str]]:
        listing = (self.look.plural, url_for("definitions.listing", kind=self.kind.name))
        return [("Definitions", url_for("definitions.kinds")), *([] if self.kind.only_id else [listing])]

    @property
    def shows_history(self) -> bool:
        return self.saved.owner_id is not None or not actor().is_member

    def require_new(self, *, is_personal: bool) -> None:
        if self.kind.only_id:
            raise NotFound(f"A site has only one {self.kind.name}. Open it under Definitions.")
        actor().require(Right.RUN if is_personal else Right.ADMINISTER)

    def require_deletable(self) -> None:
        if not self.powers.deletes:
            actor().require(Right.ADMINISTER)
            why = (
                "Every site has it."
                if self.kind.only_id
                else "Only a deploy can change this site's definitions."
            )
            raise Forbidden(f"“{self.title}” cannot be deleted here. {why}")

    def stored_secrets(self, definition: Definition[Any]) -> set[str]:
        keys = self.kind.secrets(definition.body, site().registry)
        return {key for key in keys if definition.document()["settings"].get(key) == MASK}

    def warn_of_lost_secrets(self, newer: Definition[Any]) -> None:
        if self.stored_secrets(self.saved) - self.stored_secrets(newer):
            notify(
                "Its secret is no longer stored. If the address changed, enter the secret again.", "warning"
            )

    def url(self, endpoint: str = "definitions.edit", **values: Any) -> str:
        return url_for(endpoint, kind=self.kind.name, key=self.saved.id, **values)


def subject_at(kind_name: str, key: str | None = None) -> Subject:
    kind = site().registry.kinds.get(kind_name)
    if kind is None:
        raise NotFound(f"There is no kind of definition called {kind_name[:50]!r}. Its plugin may be gone.")
    wanted = kind.only_id if key == kind.name and kind.only_id else key
    return Subject(kind, look_of(kind), site().definitions.get(actor(), kind, wanted) if wanted else None)
