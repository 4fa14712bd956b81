"""A form for a dataclass. It keeps what was typed, and puts each fault beside its field."""

import contextlib
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, Generic, TypeVar

from flask import request
from werkzeug.datastructures import MultiDict

from copydesk import schemas
from copydesk.errors import CopydeskError, Forbidden, InvalidInput, NotFound
from copydesk_web import documents
from copydesk_web.backoffice.forms.building import Builder, Place
from copydesk_web.backoffice.forms.controls import Control, Hint
from copydesk_web.backoffice.forms.shapes import fields_of
from copydesk_web.backoffice.forms.values import values_of

T = TypeVar("T")

_PLAINER = {
    r"Missing data for required field\.|Field may not be null\.": "Fill this in.",
    r"Length must be between (\d+) and (\d+)\.": r"This needs a length of \1 to \2.",
    r"Longer than maximum length (\d+)\.": r"This may have a length of \1 at most.",
    r"Must be greater than or equal to (\S+) and less .* to (\S+)\.": r"Give a number from \1 to \2.",
}


class Form(Generic[T]):
    """Draw it with the macro `whole_form` of `forms.html`.

        form = Form(Term)
        if form.is_sent:
            with form.checking():
                save(form.load())
                return redirect(url_for(".terms"), 303)
        return render_template("term.html", form=form), form.status

    `initial` is JSON with camelCase keys. `hints` are keyed by dotted paths, with `*` for a row's number.
    `beside` names more dataclasses, whose fields come first. `name` tells apart the forms of one page.
    `prefill` is texts by the names of fields, for a form that has not been posted yet.
    """

    def __init__(
        self,
        shape: type[T],
        initial: Mapping[str, Any] | None = None,
        hints: Mapping[str, Hint] | None = None,
        *,
        beside: Sequence[type] = (),
        name: str = "form",
        prefill: Mapping[str, str] | None = None,
    ) -> None:
        self.name = name
        self.is_posted = request.method == "POST" and request.form.get("_form", "form") == name
        """Also if a row was added, or a type chosen. The form then only wants drawing again."""
        self.is_sent = self.is_posted and "_reshape" not in request.form
        self.status = 200
        self.refusal = ""
        self._shape, initial = shape, dict(initial or {})
        fields = {key: each for cls in (*beside, shape) for key, each in fields_of(cls).items()}
        builder = Builder(
            request.form if self.is_posted else MultiDict(prefill), hints or {}, is_new="id" not in initial
        )
        self.controls = builder.members(fields, Place(), initial)
        self._root = Control(name="", key="", widget="group", label="", children=self.controls)
        self._by_name = {control.name: control for control in self._root.walk()}
        if not self.is_sent:
            for control in self._by_name.values():
                control.errors.clear()

    def __getitem__(self, name: str) -> Control:
        return self._by_name[name]

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    @property
    def faulty(self) -> list[Control]:
        return [control for control in self._by_name.values() if control.errors]

    def lock(self, *, but: Collection[str] = ()) -> None:
        """Draw it for reading, except for the fields with these names."""
        for name, control in self._by_name.items():
            control.readonly |= name not in but

    def document(self) -> dict[str, Any]:
        """What was typed, as JSON. Raise `InvalidInput` if some text is not even of its field's type."""
        if self.faulty:
            raise InvalidInput("Some fields need correcting.")
        return values_of(self.controls)

    def load(self) -> T:
        return schemas.load(self._shape, self.document(), "The form")

    @contextlib.contextmanager
    def checking(self) -> Iterator[None]:
        """A refusal within the block is shown on the form, and the view goes on after the block."""
        try:
            yield
        except (Forbidden, NotFound):
            raise
        except CopydeskError as error:
            self.refuse(error)

    def refuse(self, error: CopydeskError) -> None:
        self.status = documents.problem(error)["status"]
        for path, messages in error.errors.items() if isinstance(error, InvalidInput) else ():
            self._root.add_errors(path, [_plainly(each) for each in messages])
        self.refusal = "" if self.faulty else error.message


def _plainly(message: str) -> str:
    for pattern, plain in _PLAINER.items():
        message = re.sub(pattern, plain, message)
    return message
