"""Tools that make and edit Word files, workbooks, slides and PDF reports in the workspace."""

from typing import TYPE_CHECKING

from copydesk import hookimpl

if TYPE_CHECKING:
    from copydesk import Tool


@hookimpl
def register_tools() -> "list[Tool]":
    from . import decks, elements, reports, sheets, templates, word  # No child process needs them all.

    return [*word.TOOLS, *sheets.TOOLS, *decks.TOOLS, *templates.TOOLS, *elements.TOOLS, *reports.TOOLS]
