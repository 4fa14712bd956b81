"""Tools that make and edit Word files, workbooks, slides and PDF reports in the workspace."""

from typing import TYPE_CHECKING

from copydesk import hookimpl

if TYPE_CHECKING:
    from copydesk import Tool


@hookimpl
def register_tools() -> "list[Tool]":
    # Not at the top, since a child process imports this package too.
    from .decks import tools as decks
    from .elements import tools as elements
    from .reports import tools as reports
    from .sheets import tools as sheets
    from .templates import tools as templates
    from .word import tools as word

    return [*word.TOOLS, *sheets.TOOLS, *decks.TOOLS, *templates.TOOLS, *elements.TOOLS, *reports.TOOLS]
