"""All that the index keeps of a page."""

from dataclasses import dataclass

from copydesk.content.items import DATA, Item, texts_in
from copydesk.content.languages import split_variant
from copydesk.content.types import POINTING_KINDS
from copydesk.links.addresses import listed, permalinks, served_at
from copydesk.links.keys import parse
from copydesk.links.layout import Layout
from copydesk.links.scanning import MAX_HEADING_LENGTH, Anchors, scan
from copydesk.links.targets import MAX_TARGET_LENGTH, Target

REDIRECT_TO = "redirect_to"
_SIGNS = ("](", "<a ", "<img ", "{%", "{{")


@dataclass(frozen=True)
class Outline:
    root: str
    bases: list[str]
    """Where its relative links may start from. A data file has none."""
    targets: list[Target]
    anchors: Anchors

    @property
    def redirect(self) -> Target | None:
        return next((each for each in self.targets[:1] if each.field == REDIRECT_TO), None)


def outline_of(page: Item, layout: Layout) -> Outline:
    root, kinds = layout.root_of(page.path), layout.kinds.get(page.type.casefold(), {})
    anchors, is_from_wordpress = Anchors(), any(url.host for url in permalinks(page))
    targets = [
        Target(REDIRECT_TO, 1, each, "computed" if "{" in each else "url", each)
        for each in listed(page.fields.get(REDIRECT_TO))[:1]
        if len(each) <= MAX_TARGET_LENGTH
    ]
    for name, value in page.fields.items():
        own = split_variant(name)[0]
        kind = kinds.get(own)
        if kind in POINTING_KINDS:
            paths = (path[:MAX_TARGET_LENGTH] for path in listed(value))
            targets += [Target(name, 1, path, "path", path) for path in paths]
        elif name != REDIRECT_TO:
            is_prose = own == "body" or kind in ("markdown", "html")
            for text in texts_in(value):
                if is_prose or (kind is None and any(sign in text for sign in _SIGNS)):
                    is_html = kind == "html" or (kind is None and is_from_wordpress and "](" not in text)
                    targets += scan(name, text, anchors, is_markdown=not is_html)
    # A layout makes a heading of the title, and often a section of a list.
    anchors.ids += [name for name, value in page.fields.items() if isinstance(value, list | dict)]
    anchors.headings += [page.title[:MAX_HEADING_LENGTH]] if page.title else []
    on_the_web = [each for each in targets if each.field == REDIRECT_TO or parse(each.address).is_web]
    return Outline(root, [] if page.type == DATA else served_at(page, root), on_the_web, anchors)
