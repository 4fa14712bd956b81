"""Adding, ordering, renaming, copying and deleting whole sheets, with all that refers to them."""

import contextlib
import copy
import itertools
import re
from collections.abc import Iterator

from copydesk import InvalidInput

from ...wording import listed
from ..areas import Area, Place
from ..references import TOKEN, prefix_of, sheet_of
from .markup import MAIN, RELATION_ID, RELATIONS, add, child, escaped, named, remove
from .rewriting import Rewrite, renaming, rewrite_all, rewrite_sheet
from .staleness import Changes, forget_stale_values, forget_vague_values
from .workbook import SPREADSHEET_TYPE, Sheet, WorkbookFile

_BLANK = f'<worksheet xmlns="{MAIN}" xmlns:r="{RELATIONS}"><dimension ref="A1"/><sheetData/></worksheet>'
_SLICERS = ("slicer", "timeline")
_NOT_COPIED = {
    "pivotTable": "Pivot tables are copied as plain cells.",
    "threadedComment": "Threads of comments are copied as plain notes.",
}


def add_sheet(file: WorkbookFile, title: str, xml: bytes = _BLANK.encode()) -> Sheet:
    part = file.add("xl/worksheets/sheet{}.xml", xml, f"{SPREADSHEET_TYPE}.worksheet+xml")
    listing = file.root.find("{*}sheets")
    number = max((int(each.get("sheetId", 0)) for each in listing), default=0) + 1
    relation = file.relate(file.main, "worksheet", part)
    add(listing, "sheet", {"name": escaped(title), "sheetId": str(number), RELATION_ID: relation})
    return file.sheets()[-1]


def order_sheets(file: WorkbookFile, parts: list[str]) -> None:
    elements = {sheet.part: sheet.element for sheet in file.sheets()}
    if list(elements) != parts:
        with _keeping_positions(file):
            file.root.find("{*}sheets").extend(elements[part] for part in parts)
        forget_vague_values(file)


def rename_sheets(file: WorkbookFile, titles: dict[str, str]) -> None:
    rewrite_all(file, renaming(titles))
    for source in file.pivot_sources():
        if source.get("sheet") in titles:
            source.set("sheet", titles[source.get("sheet")])
    for sheet in file.sheets():
        if sheet.title in titles:
            sheet.element.set("name", escaped(titles[sheet.title]))
    forget_vague_values(file)


def delete_sheet(file: WorkbookFile, sheet: Sheet) -> list[str]:
    """Returns warnings."""
    feeds_slicers = file.related(file.main, "slicerCache", "timelineCache") and file.related(
        sheet.part, "table", "pivotTable", *_SLICERS
    )
    if feeds_slicers:
        raise InvalidInput(f"{sheet.title} has slicers, or may feed some. Hide it, or delete it in Excel.")
    title, tables = sheet.title.casefold(), {table.name.casefold() for table in file.tables(sheet)}
    forget_stale_values(file, Changes().add(title, Area()))
    _leave_runs(file, title)
    with _keeping_positions(file):
        sheet.element.getparent().remove(sheet.element)
    file.unrelate(sheet.relation)

    def broken(token: re.Match[str], home: str, place: Place | None) -> str:
        is_gone = title in sheet_of(token).casefold().split(":") or (token["name"] or "").casefold() in tables
        return "#REF!" if is_gone else token[0]

    users = rewrite_all(file, broken)
    users += [
        "a pivot table's source"
        for source in file.pivot_sources()
        if source.get("sheet") == sheet.title or source.get("name", "").casefold() in tables
    ]
    return [f"These referred to {sheet.title}, and now give #REF!: {listed(users)}."] if users else []


def copy_sheet(file: WorkbookFile, sheet: Sheet, title: str) -> list[str]:
    """Returns warnings."""
    has_queries = any(file.relations(table) for table in file.related(sheet.part, "table"))
    if not sheet.has_cells or has_queries or file.related(sheet.part, *_SLICERS, "control", "oleObject"):
        raise InvalidInput(
            f"{sheet.title} is a chart, or has slicers, queries or embedded objects. Only Excel can copy it."
        )
    new = add_sheet(file, title, file.read(sheet.part))
    _copy_relations(file, sheet.part, new.part)
    for element in named(file.grid(new.part).frame, "worksheet", "sheetPr", "sheetView"):
        for key in [key for key in element.attrib if key.endswith(("codeName", "tabSelected", "}uid"))]:
            del element.attrib[key]
    tables, retitled = _rename_tables(file, new), renaming({sheet.title: title})

    def own(token: re.Match[str], home: str, place: Place | None) -> str:
        table = tables.get((token["name"] or "").casefold())
        return table + (token["columns"] or "") if table else retitled(token, home, place)

    rewrite_sheet(file, new, own)
    _copy_names(file, sheet, new, own)
    return [warning for kind, warning in _NOT_COPIED.items() if file.related(sheet.part, kind)]


def show_a_visible_sheet(file: WorkbookFile) -> None:
    sheets = file.sheets()
    visible = [index for index, sheet in enumerate(sheets) if sheet.state == "visible"]
    if not visible:
        raise InvalidInput("A workbook needs one sheet that is not hidden.")
    view = file.root.find("{*}bookViews/{*}workbookView")
    if (0 if view is None else int(view.get("activeTab", 0))) not in visible:
        child(child(file.root, "bookViews"), "workbookView").set("activeTab", str(visible[0]))
        for _, grid in file.grids():  # Or what someone types goes into the hidden sheet as well.
            for each in named(grid.frame, "sheetView"):
                each.attrib.pop("tabSelected", None)


def free_table_id(file: WorkbookFile) -> int:
    return (
        max((int(table.root.get("id")) for each in file.sheets() for table in file.tables(each)), default=0)
        + 1
    )


@contextlib.contextmanager
def _keeping_positions(file: WorkbookFile) -> Iterator[None]:
    """A name and the active tab know their sheet by its position."""
    before = list(file.root.find("{*}sheets"))
    yield
    after = list(file.root.find("{*}sheets"))
    positions = {str(old): str(after.index(each)) for old, each in enumerate(before) if each in after}
    for name in [name for name in file.names() if name.get("localSheetId")]:
        if name.get("localSheetId") in positions:
            name.set("localSheetId", positions[name.get("localSheetId")])
        else:
            remove(name)
    for view in named(file.root, "workbookView"):
        view.set("activeTab", positions.get(view.get("activeTab", "0"), "0"))
        view.attrib.pop("firstSheet", None)


def _leave_runs(file: WorkbookFile, title: str) -> None:
    """Jan:Mar!A1 becomes Jan:Feb!A1 if Mar goes. The title is folded."""
    titles = [sheet.title for sheet in file.sheets()]
    positions = {each.casefold(): index for index, each in enumerate(titles)}

    def shortened(token: re.Match[str], home: str, place: Place | None) -> str:
        ends = set(sheet_of(token).casefold().split(":"))
        if len(ends) != 2 or title not in ends or not ends <= positions.keys():
            return token[0]
        first, last = sorted(positions[end] for end in ends)
        run = [each for each in titles[first : last + 1] if each.casefold() != title]
        return prefix_of(":".join(dict.fromkeys((run[0], run[-1])))) + token[0][len(token["prefix"]) :]

    rewrite_all(file, shortened)


def _copy_names(file: WorkbookFile, sheet: Sheet, new: Sheet, own: Rewrite) -> None:
    """The sheet's own, and the workbook's for its cells. Or the copy would calculate with the original's."""
    source, target = (str(each.element.getparent().index(each.element)) for each in (sheet, new))
    local = {name.get("name").casefold() for name in file.names() if name.get("localSheetId") == source}
    for name in file.names():
        text = TOKEN.sub(lambda token: own(token, new.title, None), name.text or "")
        is_global = name.get("localSheetId") is None and name.get("name").casefold() not in local
        if name.get("localSheetId") == source or (is_global and text != (name.text or "")):
            name.addnext(twin := copy.deepcopy(name))
            twin.set("localSheetId", target)
            twin.text = text


def _copy_relations(file: WorkbookFile, source: str, target: str) -> None:
    for relation in file.relations(source):
        if relation.kind not in _NOT_COPIED:
            file.listing(target).append(twin := copy.deepcopy(relation.element))
            if relation.part in file and relation.kind != "image":
                pattern = re.sub(r"[0-9]*(\.\w+)$", r"{}\1", relation.part)
                part = file.add(pattern, file.read(relation.part), file.type_of(relation.part))
                twin.set("Target", f"/{part}")
                _copy_relations(file, relation.part, part)


def _rename_tables(file: WorkbookFile, sheet: Sheet) -> dict[str, str]:
    names = {}
    for table in file.tables(sheet):
        taken = {each.name.casefold() for other in file.sheets() for each in file.tables(other)}
        taken |= {name.get("name").casefold() for name in file.names()}
        candidates = (f"{table.name}_{number}" for number in itertools.count(2))
        name = names[table.name.casefold()] = next(
            each for each in candidates if each.casefold() not in taken
        )
        table.root.attrib.update({"id": str(free_table_id(file)), "name": name, "displayName": name})
    return names
