"""A definition's form, from the document that it begins with to the one that is saved."""

import contextlib
import re
import secrets
import unicodedata
from typing import Any

from flask import request

from copydesk import schemas
from copydesk.definitions.comparison import differences, rebased
from copydesk.definitions.definition import Definition, Document, Identity
from copydesk.errors import Conflict, Forbidden, InvalidInput, NotFound
from copydesk_web.backoffice.definitions import wording
from copydesk_web.backoffice.definitions.choices import OMITTED
from copydesk_web.backoffice.definitions.look import Hints, Section
from copydesk_web.backoffice.definitions.subject import Subject
from copydesk_web.backoffice.forms import Control, Form, Hint
from copydesk_web.backoffice.forms.shapes import fields_of
from copydesk_web.context import actor, site

_LEADING = ("name", "alias", "description")


class Editing:
    """Without a saved definition, `start` is what the new one begins with."""

    def __init__(self, subject: Subject, start: Document | None = None) -> None:
        self.subject, self._kind, self._look = subject, subject.kind, subject.look
        self._body: Any = subject.kind.body
        self.is_new = start is not None
        self.began = _opened(subject) if start is None else start
        self.hints = self._identity_hints() | self._look.hints(self.began)
        self.form: Form[Any] = Form(
            self._body,
            self._in_order(self.began),
            self.hints,
            beside=(Identity, *self._look.beside),
            prefill=request.args if self.is_new else None,
        )
        self.meanwhile: list[wording.Change] | None = None
        """What others have saved since the form was opened, once that has stopped a save."""
        self.may_save = subject.powers.changes or (self.is_new and "personal" in self.began)
        if not self.may_save:
            self._lock()

    @property
    def variety(self) -> str:
        variety = self._look.variety
        return variety.words(self.began[variety.key]) if variety else ""

    @property
    def sections(self) -> list[tuple[Section, list[Control]]]:
        """Those with something to draw."""
        named = {name for section in self._look.sections for name in section.names}
        rest = [key for key in fields_of(self._body) if key not in named]
        first = Section("", [name for name in dict.fromkeys((*_LEADING, *rest)) if name in self.form])
        drawn = (
            (section, [self.form[name] for name in section.names if self.form[name].widget != "omitted"])
            for section in (first, *self._look.sections)
        )
        return [(section, controls) for section, controls in drawn if controls]

    def document(self) -> Document:
        own = {*fields_of(Identity), *fields_of(self._body)}
        typed = {key: value for key, value in self.form.document().items() if key in own}
        if self.is_new:
            # A name in another script gives no alias.
            alias = alias_for(typed.get("name", "")) or f"{self._kind.name}-{secrets.token_hex(2)}"
            typed = {"alias": alias, **typed, "personal": "personal" in self.began}
        return self._look.finish(self._numbered(typed), self.began)

    def save(self) -> Definition[Any] | None:
        """None if it was refused, and the form says why."""
        with self.form.checking():
            try:
                return self._create() if self.is_new else self._replace()
            except Conflict as error:
                if error.code != "alias_taken":
                    raise
                raise InvalidInput(error.message, errors={"alias": [error.message]}) from error
            except Forbidden as error:
                if error.code != "deploy_only":
                    raise
                self.form.refuse(error)
        return None

    def _create(self) -> Definition[Any]:
        return site().definitions.create(actor(), self._kind, self.document())

    def _replace(self) -> Definition[Any]:
        saved, typed = self.subject.saved, self.document()
        latest = saved.document()
        began, newest = ({key: each.get(key) for key in typed} for each in (self.began, latest))
        if typed["version"] != saved.version:
            if request.form.get("onto", type=int) != saved.version:
                self.meanwhile = wording.changes(
                    self.hints, differences(began, newest | {"version": began["version"]})
                )
                raise Conflict(
                    "Someone saved a newer version while you were editing. Yours is not saved yet."
                )
            typed = rebased(began, typed, newest) | {"version": saved.version}
        if self.subject.powers.changes and not any(differences(newest, typed)):
            return saved
        return site().definitions.replace(actor(), self._kind, saved.id, typed)

    def _identity_hints(self) -> Hints:
        hints = {
            "id": OMITTED,
            "version": OMITTED if self.is_new else Hint(widget="hidden"),
            "alias": Hint(help="Its name in commands, the API and deploys."),
        }
        if self._kind.only_id:
            hints |= {"name": OMITTED, "alias": OMITTED}
        return hints | ({self._look.variety.key: OMITTED} if self._look.variety else {})

    def _lock(self) -> None:
        """No deploy brings a secret, so a locked site must still take those."""
        subject = self.subject
        takes_secrets = subject.powers.is_locked and not self.is_new
        keys = subject.kind.secrets(subject.saved.body, site().registry) if takes_secrets else ()
        aside = {key for shape in self._look.beside for key in fields_of(shape)}
        others = [
            each.name for control in self.form.controls if control.key in aside for each in control.walk()
        ]
        self.form.lock(but=[*others, *(f"settings.{key}" for key in keys)])
        self.may_save = bool(keys)

    def _in_order(self, document: Document) -> Document:
        key = self._look.ordered
        if key is None or key not in document:
            return document
        return document | {key: sorted(document[key], key=lambda row: row.get("sortOrder", 0))}

    def _numbered(self, typed: Document) -> Document:
        """Rows that have not moved keep their numbers, and their places in the stored list."""
        if (key := self._look.ordered) is None:
            return typed
        ids, shown = ([row.get("id") for row in each[key]] for each in (typed, self._in_order(self.began)))
        if ids == shown and not self.is_new:
            by_id = dict(zip(ids, typed[key], strict=True))
            if len(by_id) == len(ids):
                return typed | {key: [by_id[row["id"]] for row in self.began[key]]}
        return typed | {key: [row | {"sortOrder": number} for number, row in enumerate(typed[key])]}


def _opened(subject: Subject) -> Document:
    """The version that the form was opened on, since its rows are known by their places in that."""
    saved = subject.saved
    document, number = saved.document(), request.form.get("version", saved.version, int)
    if number == 0 and subject.kind.only_id:  # It had never been saved.
        return document | schemas.dump(subject.kind.body())
    if number != saved.version:
        with contextlib.suppress(NotFound):
            document |= site().definitions.document_at(actor(), subject.kind, saved.id, number)
    return document


def alias_for(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "-".join(re.findall("[a-z0-9]+", plain.lower()))[:100]
