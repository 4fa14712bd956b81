"""A batch of operations on a file, in the child process.

Paths count as they did before the batch, since a model takes them from an outline that it has read.
"""

from typing import Any

from copydesk import InvalidInput

from .. import runs
from ..files import Pictures
from ..operations import Operations, coerced, folded, shown
from ..wording import counted
from .element import Batch, Element, Properties, Root, about, usually_spelled
from .formats import converted, opened
from .paths import kind_named, resolve
from .reports import briefly
from .validating import problems_in

MAX_CHILDREN = 200

_KEYS = {"set": ("op", "path"), "add": ("op", "path", "type", "before", "after", "from")}


class Editing:
    def __init__(self, root: Root) -> None:
        self.root = root
        self.added: list[Element] = []
        self.touched: list[Element] = []
        self.notes: list[str] = []
        self._followers: dict[Element, Element] = {}

    def sibling(self, before: str, after: str) -> Element | None:
        if before and after:
            raise InvalidInput("Give before or after, not both.")
        return resolve(self.root, before or after) if before or after else None

    def place(self, element: Element, sibling: Element, *, after: bool) -> None:
        """Several that go after one element stay in the order in which they came."""
        if element.family != sibling.family:
            raise InvalidInput(f"A {element.kind} cannot stand beside a {sibling.kind}.")
        follower = self._followers.get(sibling) if after else None
        neighbour = follower if follower and not follower.is_removed else sibling
        self._followers = {key: each for key, each in self._followers.items() if element not in (key, each)}
        if neighbour is not element:
            element.place(neighbour, after=after)
        if after:
            self._followers[sibling] = element


def set_(editing: Editing, path: str, props: dict[str, Any]) -> None:
    element = resolve(editing.root, path)
    with about(element.path):
        if not (properties := usually_spelled(props)):
            raise InvalidInput('Give something to set. Null leaves a property as it is, and "" empties it.')
        element.set(properties)
    if element.parent:
        element.parent.changed()
        editing.touched.append(element)


def add(
    editing: Editing,
    path: str = "",
    type_: str = "",
    props: dict[str, Any] | None = None,
    before: str = "",
    after: str = "",
    from_: str = "",
) -> None:
    """At the end of the parent, or beside a sibling. With from, a copy."""
    root, properties = editing.root, usually_spelled(props or {})
    sibling = editing.sibling(before, after)
    original = resolve(root, from_) if from_ else None
    near = sibling or (None if path else original)
    parent = (near.parent or root) if near else resolve(root, path)
    if original:
        element = parent.adopt(lambda: original.copy_into(parent))
        _complete(element, properties)
    else:
        parent = parent.holder_for(kind_named(type_))
        element = _made(parent, type_, properties)
    if sibling:
        editing.place(element, sibling, after=bool(after))
    parent.changed()
    editing.added.append(element)


def remove(editing: Editing, path: str) -> None:
    element = resolve(editing.root, path)
    element.remove()
    element.is_removed = element.is_numbered
    if element.parent:
        element.parent.changed()


def move(editing: Editing, path: str, before: str = "", after: str = "", to: int | str = "") -> None:
    """Beside a sibling, to the end of a parent, or to a position among those of its kind."""
    element = resolve(editing.root, path)
    if element.parent is None or bool(before or after) == (to != ""):
        raise InvalidInput("Give the path of what moves, and one of before, after and to.")
    sibling = editing.sibling(before, after)
    if str(to).isdecimal():
        _move_to_position(element, element.parent, int(to))
        return
    parent = (sibling.parent or editing.root) if sibling else resolve(editing.root, str(to))
    if f"{parent.path}/".startswith(f"{element.path}/"):
        raise InvalidInput("Nothing can be moved into itself.")
    if parent is not element.parent:
        old = element
        element = parent.adopt(lambda: old.move_into(parent))
        old.is_removed = True
    elif not sibling:
        sibling = [element, *(each for each in parent.find_children() if each.family == element.family)][-1]
    if sibling and sibling.node is not element.node:
        editing.place(element, sibling, after=not before)


def replace(editing: Editing, find: str, with_: str, path: str = "/") -> None:
    """Text, wherever it is under the path."""
    element = resolve(editing.root, path)
    if not (count := element.replace(runs.literal(find), with_)):
        raise InvalidInput(f"{shown(find)} is not in {path}.")
    element.changed()
    editing.notes.append(f"Replaced {shown(find)} {counted(count, 'time')}.")


OPERATIONS = Operations(set_, add, remove, move, replace)


def edit(
    file: str, data: bytes | None, operations: list[Any], pictures: Pictures, target: str
) -> tuple[bytes, list[str]]:
    editing = Editing(opened(file, data, Batch(pictures)))
    if operations or (data and target == file):
        OPERATIONS.apply(editing, list(map(_with_props, operations)))
    saved = converted(editing.root.saved(), file, target)
    finder = _Finder()
    added = [each.path for each in map(finder.now, editing.added) if each]
    changed = filter(None, map(finder.now, [*editing.added, *editing.touched]))
    problems = dict.fromkeys(problem for each in dict.fromkeys(changed) for problem in problems_in(each))
    return saved, [
        *briefly("Added, with their paths as they are now", added, ", "),
        *briefly("Done", editing.notes, " "),
        *briefly("Warnings", editing.root.batch.warnings),
        *briefly("To check (validate lists all)", list(problems)),
    ]


def _with_props(operation: Properties) -> Properties:
    """Properties may stand beside an operation's own keys."""
    if not (own := _KEYS.get(folded(str(operation.get("op"))))):
        return operation
    given = {key: value for key, value in operation.items() if folded(key) not in own}
    keys = {key: value for key, value in operation.items() if key not in given}
    return keys | ({"props": given} if given else {})


def _made(parent: Element, kind: Any, properties: Properties) -> Element:
    makers = parent.makers()
    if not (make := makers.get(kind_named(kind))):
        valid = f"Its type can be: {', '.join(makers)}." if makers else "It takes no children."
        raise InvalidInput(f"{shown(kind)} cannot be added to {parent.path}. {valid}")
    if "children" in properties:
        properties["children"] = _children(properties["children"])
    element = parent.adopt(lambda: make(properties))
    _complete(element, properties)
    return element


def _complete(element: Element, properties: Properties) -> None:
    children = _children(properties.pop("children", []))
    element.set(properties)
    element.expect(children)
    for number, child in enumerate(children, 1):
        with about(f"child {number}"):
            own = usually_spelled(child)
            _made(element, own.pop("type", ""), own)
    if children:
        element.changed()


def _children(given: Any) -> list[Properties]:
    children: list[Properties] = coerced(given or [], list[dict[str, Any]], "children")
    if len(children) > MAX_CHILDREN:
        raise InvalidInput(f"An element may be given {MAX_CHILDREN} children at once.")
    return children


def _move_to_position(element: Element, parent: Element, position: int) -> None:
    others = [
        each for each in parent.find_children() if each.kind == element.kind and each.node is not element.node
    ]
    if not 0 < position <= len(others) + 1:
        raise InvalidInput(f"to must be from 1 to {len(others) + 1}.")
    if others:
        element.place(others[min(position, len(others)) - 1], after=position > len(others))


class _Finder:
    """Numbers the elements afresh, once the batch is over."""

    def __init__(self) -> None:
        self._children: dict[Element, dict[int, Element]] = {}

    def now(self, element: Element) -> Element | None:
        if element.parent is None:
            return element
        if element.is_removed or not (parent := self.now(element.parent)):
            return None
        if not element.is_numbered:
            return parent.named(element.step)
        if parent not in self._children:
            parent.forget_children()
            self._children[parent] = {id(each.node): each for each in parent.children}
        return self._children[parent].get(id(element.node))
