"""What the tools have done in a child process. A template is a Word file's bytes, or Markdown."""

import re
from typing import Any

from copydesk import InvalidInput

from ..files import Pictures
from ..operations import coerced
from ..paging import paged
from ..word import jobs as word
from ..word.archive import MAIN_TYPES
from ..word.document import Document
from ..word.reading import Reader
from . import totals
from .fields import NOTATION, Fields, Values, flattened, listed, require_known, shortened, values_of
from .filling import fields_of, fill, hiding


def describe(path: str, template: bytes | str, pictures: Pictures, page: int) -> str:
    document = Document(path, _as_word(template, pictures)[0])
    reader = Reader(document)
    blocks = (text for _, _, text in reader.blocks())
    return paged([_about(fields_of(document)), *reader.summary(), "", *blocks], page)


def make(
    path: str, template: bytes | str, pictures: Pictures, operations: Any
) -> tuple[bytes, str, list[str]]:
    """The template as a Word file, what its fields are, and warnings."""
    data, warnings = _as_word(template, pictures)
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
    document = Document(path, _as_word(template, pictures)[0])
    is_edited, old = "fields" in earlier, earlier.get("values", {})
    new = values_of(coerced(given, dict, "values"))
    with hiding(document, old if is_edited else {}):
        present = fields_of(document)
        fields = earlier["fields"] if is_edited else present
        require_known(new, totals.inputs(fields), [*present, *totals.extras(fields)])
        if is_edited:
            _require_open(path, old, new, present, fields)
        values = old | new
        shown = totals.with_totals(values, fields)
        missing = totals.missing(fill(document, shown), shown, fields)
    if missing and not draft:
        raise InvalidInput(
            f"Nothing was written. These fields are missing: {shortened(missing)}."
            " Ask the user for them, or set draft to leave them highlighted."
        )
    total = shown.get("total", "") if totals.has_totals(fields) and "total" in fields else ""
    if total and new.get("total", total) != total:
        document.warn(f"The total that was given, {new['total']}, is not used. {totals.RULE}")
    if total and is_edited and "total" in present and old.get("items"):
        document.warn("The sums are those of the items as they were given, whatever was edited since.")
    memory = {"fields": fields, "values": values, "missing": missing, "total": total}
    is_dotx = document.main.content_type == MAIN_TYPES["dotx"]
    return document.saved(MAIN_TYPES["docx"] if is_dotx else ""), memory, document.warnings


def _as_word(template: bytes | str, pictures: Pictures) -> tuple[bytes, list[str]]:
    """Markdown's opening heading is the title, if it is the only one of its level."""
    if isinstance(template, bytes):
        return template, []
    headings = re.findall(r"^# +(.*)", template, re.MULTILINE)
    is_title = len(headings) == 1 and template.startswith("# ") and not re.search(r"[*`\[\\&]", headings[0])
    data, _, warnings = word.create(template, headings[0] if is_title else "", pictures)
    return data, warnings


def _about(fields: Fields) -> str:
    computed = [name for name in fields if name not in totals.inputs(fields)]
    sums = f" Computed: {', '.join(computed)}. {totals.RULE}" if computed else ""
    return f"Fields: {listed(totals.inputs(fields))}. {NOTATION}{sums}"


def _require_open(path: str, old: Values, new: Values, present: Fields, fields: Fields) -> None:
    """What is filled in cannot be told from what a person wrote, so it cannot be changed."""
    before, after = flattened(old), flattened(old | new)
    untouched = {name.partition(".")[0] for name in present} | set(totals.unseen(fields))
    untouched -= {name for name, value in old.items() if value}
    for name in before | after:
        is_open = name in present or name.partition(".")[0] in untouched
        if before.get(name, "") != after.get(name, "") and not is_open:
            raise InvalidInput(
                f"Nothing was changed. {path} or its template has been edited since it was filled, so only"
                f" its open fields can be set: {listed(present)}. Change {name} with edit_docx, or fill"
                " the template again at another path."
            )
