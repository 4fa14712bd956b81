"""CSV and XLSX rows as items."""

from copydesk import Source, SourceSetup, SourceType, hookimpl

from .settings import OTHER_SUFFIXES, SUFFIXES, Settings


@hookimpl
def register_sources() -> list[SourceType[Settings]]:
    return [
        SourceType(
            id="table",
            name="CSV or XLSX file",
            settings=Settings,
            connect=_connect,
            suffixes=(*SUFFIXES, *OTHER_SUFFIXES),
        )
    ]


def _connect(setup: SourceSetup[Settings]) -> Source:
    from .source import TableSource

    return TableSource(setup)
