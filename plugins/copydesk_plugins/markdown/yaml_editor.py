"""Edits YAML by copying its source and spelling only what changed. JSON is edited as the YAML it is."""

import re
from dataclasses import dataclass
from typing import Any

from .values import item_origins, same
from .yaml_spelling import block_lines, header_comment, is_filled_collection, respell, spell, spell_block
from .yaml_tree import Entry, Node, inherited, parse_yaml

# What lies between two entries in brackets: the comma, the rest of its line, and the way to the next entry.
_FLOW_GAP = re.compile(r"(?P<comma>(?:\s|#.*+)*+,)?(?P<tail>[^\n]*(?=\n))?(?P<lead>(?s:.*))")


def edit_yaml(source: str, values: dict[str, Any], *, as_json: bool = False) -> str:
    """Return `source`, a map, changed to hold `values`."""
    root = parse_yaml(source)
    if root is not None:
        return _Editor(source, quote='"' if as_json else "").document(root, values)
    lines = [spell(values, '"')] if as_json else block_lines(values)
    return source + "".join(f"{line}\n" for line in lines)


def edit_value(source: str, root: Node | None, value: Any) -> str:
    """Return `source`, which was parsed as `root`, changed to hold a value of any kind."""
    if root is not None and _same_kind(root, value) and (root.style or value):
        return _Editor(source, quote="").document(root, value)
    is_block = is_filled_collection(value)
    quote = root.style if root and root.style in ("'", '"') else ""
    lines = "\n".join(block_lines(value) if is_block else [spell(value, quote)])
    if root is None:
        return f"{source}{lines}\n"
    above = source[: root.start]
    if is_block and above.rpartition("\n")[2]:  # A block cannot share the line of a ---.
        above = above.rstrip(" ").removesuffix("\n") + "\n"
    return above + lines + source[root.end :]


@dataclass(frozen=True)
class _Wanted:
    """One entry of an edited list or map. `index` is the old entry that it comes from, if any."""

    value: Any
    index: int | None = None
    key: str | None = None


class _Editor:
    """Each method returns the new text for a stretch of the source."""

    def __init__(self, source: str, quote: str) -> None:
        self._source = source
        self._quote = quote
        # Aliases of a value that changed or went must be written out, or they would follow it.
        self._disturbed: set[Node] = set()

    def document(self, root: Node, values: Any) -> str:
        if root.style:
            return self._source[: root.content] + self._flow(root, values) + self._source[root.end :]
        # New keys go below any closing comments, at the very end. A list's new items have their places.
        wanted = self._plan(root, values)
        kept = self._block(root, [entry for entry in wanted if entry.key is None])
        added = self._block(root, [entry for entry in wanted if entry.key is not None], keep_comments=False)
        before = self._source[: self._line_start(root.entries[0].start)]
        return before + kept + self._source[self._line_end(root.end) + 1 :] + added

    def _plan(self, node: Node, new: Any) -> list[_Wanted]:
        if node.kind == "list":
            wanted = [_Wanted(*pair) for pair in zip(new, item_origins(node.value, new), strict=True)]
        else:
            wanted = _plan_map(node, new)
        kept = {entry.index for entry in wanted}
        for index, entry in enumerate(node.entries):
            if index not in kept:
                self._disturbed.update(entry.node.walk())
        return wanted

    def _block(self, node: Node, wanted: list[_Wanted], *, keep_comments: bool = True) -> str:
        """A block list or map, as whole lines. Comment lines stay, even those above a removed entry."""
        column = self._column(node.entries[0].start)
        lines = []
        passed = 0
        for entry in wanted:
            if entry.index is None:
                indicator = "-" if entry.key is None else f"{spell(entry.key)}:"
                spelled = spell_block(indicator, entry.value, self._quote_for_new(node))
                lines += [f"{' ' * column}{line}\n" for line in spelled]
            else:
                lines += [self._lines_above(node, index) for index in range(passed, entry.index + 1)]
                lines.append(f"{' ' * column}{self._block_entry(node.entries[entry.index], entry.value)}\n")
                passed = entry.index + 1
        if keep_comments:
            lines += [self._lines_above(node, index) for index in range(passed, len(node.entries))]
        return "".join(lines)

    def _block_entry(self, entry: Entry, new: Any) -> str:
        """From the entry's key or dash to the end of its last line."""
        node, source = entry.node, self._source
        end = self._line_end(node.end)
        if self._is_unchanged(node, new):
            return source[entry.start : end]
        if _is_block(node) and _same_kind(node, new) and new:
            head = source[entry.start : node.entries[0].start]
            lines = self._block(node, self._plan(node, new)).removesuffix("\n")
            starts_line = head.rstrip(" ").endswith("\n")
            return head.rstrip(" ") + lines if starts_line else head + lines.lstrip(" ")
        if _is_block(node) or (is_filled_collection(new) and not (node.style and _same_kind(node, new))):
            return self._reshaped(entry, new)
        return self._inline_entry(entry, new, in_flow=False) + source[node.end : end]

    def _reshaped(self, entry: Entry, new: Any) -> str:
        """A block entry whose value takes another shape. Its key and its first line's comment stay."""
        node = entry.node
        self._disturbed.update(node.walk())
        indicator = self._source[entry.start : entry.indicator_end or node.end]
        if _is_block(node):
            comment = self._comment(entry.start + len(indicator), node.entries[0].start)
        else:
            comment = self._block_comment(node) or self._comment(node.end, self._line_end(node.end))
        first, *rest = spell_block(indicator, new)
        return ("\n" + " " * self._column(entry.start)).join([first + comment, *rest])

    def _flow(self, node: Node, new: Any) -> str:
        """A list or map in brackets. Each entry takes its own indent and comment along."""
        edges = [node.content + 1]
        for old in node.entries:
            edges += [old.start, old.node.end]
        edges.append(node.end - 1)
        gaps = [_Gap.of(self._source[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        # gaps[i] comes before entry i. The last one leads to the closing bracket.
        last_lead = gaps[-2].lead if node.entries else ""
        usual_lead = last_lead[last_lead.rfind("\n") :] if "\n" in last_lead else " "

        wanted = self._plan(node, new)
        text = node.style + gaps[0].tail
        in_comment = "#" in gaps[0].tail
        for position, entry in enumerate(wanted):
            if entry.index is None:
                lead, spelled, after = usual_lead, self._new_flow_entry(node, entry), _Gap()
            else:
                lead, after = gaps[entry.index].lead, gaps[entry.index + 1]
                spelled = self._inline_entry(node.entries[entry.index], entry.value, in_flow=True)
            if position == 0 and "\n" not in lead:
                lead = gaps[0].lead if node.entries else ""
            elif position > 0 and entry.index == 0 and "\n" not in lead:
                lead = usual_lead
            if in_comment and "\n" not in lead:
                lead = "\n" + " " * self._column(node.content + 1)
            needs_comma = position < len(wanted) - 1 or gaps[-1].comma
            text += lead + spelled + ((after.comma or ",") if needs_comma else "") + after.tail
            in_comment = "#" in after.tail
        closing = gaps[-1].lead if node.entries or "\n" in gaps[-1].lead else ""
        if in_comment and "\n" not in closing:
            closing = "\n" + " " * self._column(node.content + 1)
        return text + closing + self._source[node.end - 1]

    def _new_flow_entry(self, node: Node, entry: _Wanted) -> str:
        if entry.key is None:
            return spell(entry.value, self._quote_for_new(node), in_flow=True)
        quote = self._quote or (node.entries[-1].key_style if node.entries else "")
        return f"{spell(entry.key, quote, in_flow=True)}: {spell(entry.value, quote, in_flow=True)}"

    def _inline_entry(self, entry: Entry, new: Any, *, in_flow: bool) -> str:
        """From the entry's start to the end of its value, which is a scalar, an alias or in brackets."""
        node, source = entry.node, self._source
        if self._is_unchanged(node, new):
            return source[entry.start : node.end]
        if node.style and _same_kind(node, new):
            return source[entry.start : node.content] + self._flow(node, new)
        self._disturbed.update(node.walk())
        old = source[node.content : node.end]
        if node.kind == "scalar" and old and isinstance(node.value, str) and isinstance(new, str):
            style = self._quote or node.style
            spelled = respell(new, old, style, indent=self._column(entry.start), in_flow=in_flow)
            return source[entry.start : node.content] + spelled

        head = source[entry.start : node.start]
        if node.start == node.end:
            head = head.rstrip(" ") + (" " if entry.indicator_end else ": ")
        return head + spell(new, self._quote, in_flow=in_flow) + self._block_comment(node)

    def _is_unchanged(self, node: Node, new: Any) -> bool:
        """Whether the node's source can be copied. If its value changes, its aliases are told."""
        if not same(node.value, new):
            self._disturbed.add(node)
            return False
        return not any(part.target in self._disturbed for part in node.walk())

    def _quote_for_new(self, node: Node) -> str:
        """A new list item is quoted like the others."""
        styles = {entry.node.style for entry in node.entries}
        if node.kind == "list" and styles in ({"'"}, {'"'}):
            return styles.pop()
        return self._quote

    def _lines_above(self, node: Node, index: int) -> str:
        """The comments and blank lines between an entry and the one before it."""
        if index == 0:
            return ""
        start = self._line_end(node.entries[index - 1].node.end) + 1
        return self._source[start : self._line_start(node.entries[index].start)]

    def _comment(self, start: int, limit: int) -> str:
        comment = re.search(r"[ \t]+#.*", self._source[start : min(limit, self._line_end(start))])
        return comment[0] if comment else ""

    def _block_comment(self, node: Node) -> str:
        return header_comment(self._source[node.content : node.end]) if node.style in ("|", ">") else ""

    def _column(self, position: int) -> int:
        return position - self._line_start(position)

    def _line_start(self, position: int) -> int:
        return self._source.rfind("\n", 0, position) + 1

    def _line_end(self, position: int) -> int:
        return self._source.index("\n", position)


@dataclass(frozen=True)
class _Gap:
    comma: str = ""
    tail: str = ""
    lead: str = ""

    @classmethod
    def of(cls, text: str) -> "_Gap":
        match = _FLOW_GAP.match(text)
        return cls(**match.groupdict("")) if match else cls()


def _plan_map(node: Node, new: dict[str, Any]) -> list[_Wanted]:
    last = {entry.key: index for index, entry in enumerate(node.entries) if not entry.is_merge}
    wanted = []
    merged: dict[str, Any] = {}
    for index, entry in enumerate(node.entries):
        if entry.is_merge:
            # A merged key can be overridden, but not removed: for that the merge itself must go.
            if inherited(entry).keys() <= new.keys():
                merged = inherited(entry) | merged
                wanted.append(_Wanted(entry.node.value, index))
        elif entry.key in new:
            is_shadowed = index != last[entry.key]
            wanted.append(_Wanted(entry.node.value if is_shadowed else new[entry.key], index))
    return wanted + [
        _Wanted(value, key=key)
        for key, value in new.items()
        if key not in last and not (key in merged and same(merged[key], value))
    ]


def _is_block(node: Node) -> bool:
    return bool(node.entries) and not node.style


def _same_kind(node: Node, new: Any) -> bool:
    return (node.kind == "list" and isinstance(new, list)) or (node.kind == "map" and isinstance(new, dict))
