"""What the tools have done in a child process. A template is a Word file's bytes, or Markdown."""

from typing import Any

from copydesk import InvalidInput

from ..operations import coerced
from ..paging import paged
from ..word import jobs as word
from ..word.archive import MAIN_TYPES
from ..word.document import Document, Pictures
from ..word.reading import Reader
from . import totals
from .fields import NOTATION, Fields, Values, flattened, listed, require_known, values_of
from .filling import fields_of, fill


def describe(path: str, template: bytes | str, pictures: Pictures, page: int) -> str:
    document = _opened(path, template, pictures)
    lines = [_about(fields_of(document)), "", *(text for _, _, text in Reader(document).blocks())]
    return paged(lines, page)


def make(
    path: str, template: bytes | str, pictures: Pictures, operations: Any
) -> tuple[bytes, str, list[str]]:
    """The template as a Word file, what its fields are, and warnings."""
    data, _, warnings = (
        word.create(template, "", pictures) if isinstance(template, str) else (template, 0, [])
    )
    if operations:
        data, _, more = word.edit(path, data, operations, pictures)
        warnings += more
    if not (fields := fields_of(Document(path, data))):
        raise InvalidInput("A template needs a field. Write one as {{client_name}}.")
    return data, _about(fields), warnings


def filled(
    path: str, template: bytes | str, pictures: Pictures, given: Any, earlier: dict[str, Any], draft: bool
) -> tuple[bytes, dict[str, Any], list[str]]:
    """The file, what to remember of it, and warnings.

    With `earlier["fields"]`, the template is a document that was filled from those, and edited since.
    """
    document = _opened(path, template, pictures)
    present = fields_of(document)
    fields: Fields = earlier.get("fields") or present
    new = values_of(coerced(given, dict, "values"))
    has_totals = totals.has_totals(fields)
    require_known(
        new,
        totals.inputs(fields) | ({} if fields is present else present),
        (*totals.COMPUTED, *totals.SETTINGS) if has_totals else (),
    )
    old = {name: value for name, value in earlier.get("values", {}).items() if _is_used(name, fields)}
    values = old | new
    shown = totals.with_totals(values, fields) if has_totals else values
    if fields is not present:
        _require_open(path, old, new, present, fields)
    left = fill(document, shown)
    missing = _missing(left, shown, fields)
    if missing and not draft:
        raise InvalidInput(
            f"Nothing was written. These fields are missing: {', '.join(missing)[:8000]}."
            " Ask the user for them, or set draft to leave them highlighted."
        )
    for name in ("subtotal", "tax", "total") if has_totals else ():
        if new.get(name):
            document.warn(f"The {name} that was given is not used, since it is computed.")
    total = shown.get("total", "") if has_totals else ""
    memory = {"fields": fields, "values": values, "missing": missing, "total": total}
    is_template = document.main.content_type == MAIN_TYPES["dotx"]
    return document.saved(MAIN_TYPES["docx"] if is_template else ""), memory, document.warnings


def _opened(path: str, template: bytes | str, pictures: Pictures) -> Document:
    return Document(path, word.create(template, "", pictures)[0] if isinstance(template, str) else template)


def _about(fields: Fields) -> str:
    computed = [name for name in totals.COMPUTED if name in fields] if totals.has_totals(fields) else []
    sums = f" Computed: {', '.join(computed)}. Rates are percentages." if computed else ""
    return f"Fields: {listed(totals.inputs(fields)) or 'none'}. {NOTATION}{sums}"


def _is_used(name: str, fields: Fields) -> bool:
    return name in totals.SETTINGS or any(f"{each}.".startswith(f"{name}.") for each in totals.inputs(fields))


def _missing(left: list[str], shown: Values, fields: Fields) -> list[str]:
    """A sum is not missing, but what it is computed from is."""
    if not totals.has_totals(fields):
        return left
    wanted = [
        name
        for name in left
        if name not in totals.COMPUTED and not (name.startswith("items.") and name.endswith(".amount"))
    ]
    rates = [
        name
        for name, is_required in totals.inputs(fields).items()
        if is_required and name not in fields and not shown.get(name)
    ]
    return wanted + rates or left


def _require_open(path: str, old: Values, new: Values, present: Fields, fields: Fields) -> None:
    """What is filled in cannot be told from what a person wrote, so it cannot be changed."""
    before, after = flattened(old), flattened(old | new)
    for name in before | after:
        stem = name.partition(".")[0]
        is_unfilled = stem not in old and any(each.partition(".")[0] == stem for each in present)
        is_unseen = name in totals.inputs(fields).keys() - fields.keys() and not before.get(name)
        if before.get(name, "") != after.get(name, "") and not (name in present or is_unfilled or is_unseen):
            raise InvalidInput(
                f"Nothing was changed. {path} or its template has been edited since it was filled, so only"
                f" its open fields can be set: {listed(present)[:8000] or 'none'}. Change {name} with"
                " edit_docx, or fill the template again at another path."
            )
