"""Tools that make and edit Word files, workbooks, slides and PDF reports in the workspace."""

from copydesk import Tool, hookimpl

from . import decks, elements, reports, sheets, templates, word


@hookimpl
def register_tools() -> list[Tool]:
    return [*word.TOOLS, *sheets.TOOLS, *decks.TOOLS, *templates.TOOLS, *elements.TOOLS, *reports.TOOLS]
