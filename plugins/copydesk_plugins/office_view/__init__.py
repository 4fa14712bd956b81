"""A live picture of who is working on what."""

from copydesk import FixedRoutes, MenuEntry, Pages, hookimpl


def _pages() -> object:
    from .web.routes import pages

    return pages


def _fixed() -> object:
    from .web.routes import fixed

    return fixed


@hookimpl
def register_pages() -> list[Pages]:
    return [Pages(id="office-view", blueprint=_pages, menu=[MenuEntry("Office", icon="eye")])]


@hookimpl
def register_routes() -> list[FixedRoutes]:
    return [FixedRoutes(id="office-view", blueprint=_fixed, scopes=["chat"])]
