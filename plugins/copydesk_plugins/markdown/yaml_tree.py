"""YAML as a tree of JSON values, each of which knows where it stands in the source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from .faults import Fault
from .values import MAX_DEPTH, is_portable
from .yaml_events import yaml_events

_MAX_ALIASED_SIZE = 1_000_000

_PROPERTIES = re.compile(r"(?:[&!][^\s,\]}]*+|\s++|#.*+)*+")
_INDICATOR = re.compile(r"(?:\s++|#.*+)*+([-:])")
_CONSTANTS: dict[str, bool | None] = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
# Readers disagree on 0123 (a postcode, or octal?) and the like, so only decimal numbers count.
_NUMBER = re.compile(
    r"[-+]?(?:0|[1-9][0-9]{0,30}|(?=\.[0-9]))(?P<fraction>(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?)"
)
_TYPE_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}


@dataclass(eq=False, kw_only=True)
class Node:
    """A value. Its anchor and tag, if any, lie between `start` and `content`."""

    kind: Literal["scalar", "alias", "list", "map"]
    value: Any
    start: int
    content: int
    end: int
    style: str = ""  # the character that opens it: a quote, | or >, a bracket, or none
    entries: list["Entry"] = field(default_factory=list)
    target: "Node | None" = None  # what an alias stands for
    size: int = 1  # in values and characters, with aliases written out
    height: int = 0

    def walk(self) -> Iterator["Node"]:
        yield self
        for entry in self.entries:
            yield from entry.node.walk()


@dataclass(eq=False, kw_only=True)
class Entry:
    """A list's item, or a map's key and value. `indicator_end` follows its dash or colon, if it has one."""

    node: Node
    start: int
    indicator_end: int | None = None
    key: str = ""
    key_style: str = ""
    is_merge: bool = False


def parse_yaml(source: str) -> Node | None:
    """Return the map that the source holds, or None if it holds only comments."""
    root = parse_value(source, "Put --- on a line of its own.")
    if root and root.kind != "map":
        line = source.count("\n", 0, root.start) + 1
        raise Fault(line, "is not a map of keys and values", "Write each line as `key: value`.")
    return root


def parse_value(source: str, cure_for_second_document: str) -> Node | None:
    """Return whatever the source holds: a map, a list or a scalar."""
    try:
        return _TreeBuilder(source).document(cure_for_second_document)
    except yaml.MarkedYAMLError as error:
        # A quote or bracket that is never closed is noticed at the end, far from the mistake.
        mark = error.problem_mark
        if error.context_mark and (
            not mark or mark.index >= len(source) or "simple key" in str(error.context)
        ):
            mark = error.context_mark
        raise Fault(
            mark.line + 1 if mark else 1,
            f"is not valid YAML ({error.problem})",
            "Check the indentation, and quote any value that holds a colon or starts with a symbol.",
        ) from error
    except yaml.reader.ReaderError as error:
        line = source.count("\n", 0, source.find(chr(error.character))) + 1
        raise Fault(line, f"holds the control character U+{error.character:04X}", "Remove it.") from error


def plain_value(text: str) -> Any:
    """What unquoted text means. Dates, and numbers that JSON lacks, stay text."""
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if match := _NUMBER.fullmatch(text):
        number = float(text) if match["fraction"] else int(text)
        if is_portable(number):
            return number
    return text


def inherited(merge: Entry) -> dict[str, Any]:
    """The keys that a `<<` entry brings. Of several maps, the first wins."""
    values: dict[str, Any] = {}
    for source in _merged_maps(merge.node.value):
        values |= {key: value for key, value in source.items() if key not in values}
    return values


def _merged_maps(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class _TreeBuilder:
    def __init__(self, source: str) -> None:
        self._source = source
        self._events = yaml_events(source)
        self._anchors: dict[str, Node] = {}
        self._aliased_size = 0

    def document(self, cure_for_second: str) -> Node | None:
        root = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                if root:
                    raise _fault(event, "holds a second YAML document", cure_for_second)
                root = self._node(next(self._events), depth=0)
        return root

    def _node(self, event: Any, depth: int) -> Node:
        if isinstance(event, yaml.AliasEvent):
            node = self._alias(event)
        elif isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event)
        else:
            _check_depth(event, depth)
            node = self._collection(event, depth)
        _check_depth(event, depth + node.height)
        if event.anchor and node.kind != "alias":
            self._anchors[event.anchor] = node
        return node

    def _alias(self, event: Any) -> Node:
        target = self._anchors.get(event.anchor)
        if target is None:
            problem = f"uses *{event.anchor} before any value has that anchor"
            raise _fault(event, problem, "If it is text, put quotes around it.")
        self._aliased_size += target.size
        if self._aliased_size > _MAX_ALIASED_SIZE:
            raise _fault(event, "repeats too much through aliases", "Write out the values that it needs.")
        start, end = event.start_mark.index, event.end_mark.index
        return Node(
            kind="alias",
            value=target.value,
            start=start,
            content=start,
            end=end,
            target=target,
            size=target.size,
            height=target.height,
        )

    def _scalar(self, event: Any) -> Node:
        start, end, style = event.start_mark.index, event.end_mark.index, event.style or ""
        content = self._skip_properties(start, end)
        if style in ("|", ">"):
            end = content + _block_length(self._source[content:end])
        typed = event.tag in _TYPE_TAGS if event.tag else not style
        value = plain_value(event.value) if typed else event.value
        size = 1 + len(event.value)
        return Node(kind="scalar", value=value, start=start, content=content, end=end, style=style, size=size)

    def _collection(self, opening: Any, depth: int) -> Node:
        is_map = isinstance(opening, yaml.MappingStartEvent)
        start = opening.start_mark.index
        content = end = self._skip_properties(start, len(self._source))
        entries = []
        event: Any
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            node = self._node(event, depth + 1)
            if is_map:
                entry = self._pair(event, node, self._node(next(self._events), depth + 1))
            elif not opening.flow_style and (dash := _INDICATOR.match(self._source, end)):
                entry = Entry(node=node, start=dash.start(1), indicator_end=dash.end())
            else:
                entry = Entry(node=node, start=node.start)
            entries.append(entry)
            end = entry.node.end
        # The lone pair in `[a: b]` is in flow style, but has no brackets of its own.
        bracketed = opening.flow_style and event.end_mark.index > event.start_mark.index
        return Node(
            kind="map" if is_map else "list",
            value=_map_value(entries) if is_map else [entry.node.value for entry in entries],
            start=start,
            content=content,
            end=event.end_mark.index if bracketed else end,
            style=self._source[content] if bracketed else "",
            entries=entries,
            size=1 + sum(len(entry.key) + entry.node.size for entry in entries),
            height=1 + max((entry.node.height for entry in entries), default=0),
        )

    def _pair(self, key_event: Any, key: Node, value: Node) -> Entry:
        if isinstance(key.value, list | dict):
            # In practice this is a template tag: `title: {{ name }}` is a map whose key is a map.
            raise _fault(
                key_event, "has a list or map as a key", "Put quotes around a value like {{ this }}."
            )
        name = key_event.value if key.kind == "scalar" else str(key.value)
        is_merge = name == "<<" and not key.style
        if is_merge and not all(isinstance(source, dict) for source in _merged_maps(value.value)):
            raise _fault(key_event, "merges something that is not a map", "Follow << with a map's alias.")
        colon = _INDICATOR.match(self._source, key.end, max(value.start, key.end))
        return Entry(
            node=value,
            start=key.start,
            indicator_end=colon.end() if colon else None,
            key=name,
            key_style=key.style,
            is_merge=is_merge,
        )

    def _skip_properties(self, start: int, limit: int) -> int:
        properties = _PROPERTIES.match(self._source, start, limit)
        return properties.end() if properties else start


def _block_length(block: str) -> int:
    """The blank lines after a block scalar belong to it only if its header says so, with a plus."""
    if re.match(r".\d?\+", block):
        return len(block.removesuffix("\n"))
    return f"{block}\n".index("\n", len(block.rstrip(" \n")))


def _map_value(entries: list[Entry]) -> dict[str, Any]:
    """Of duplicate keys the last wins, as in Jekyll. A map's own keys win over merged ones."""
    values: dict[str, Any] = {}
    for entry in entries:
        if entry.is_merge:
            values |= {key: value for key, value in inherited(entry).items() if key not in values}
        else:
            values[entry.key] = entry.node.value
    return values


def _check_depth(event: Any, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise _fault(event, f"is nested more than {MAX_DEPTH} deep", "Flatten it.")


def _fault(event: Any, problem: str, cure: str) -> Fault:
    return Fault(event.start_mark.line + 1, problem, cure)
