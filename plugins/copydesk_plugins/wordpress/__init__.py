"""WordPress exports and live sites. Both give the same entry for one post."""

from typing import Any

from copydesk import Source, SourceSetup, SourceType, hookimpl
from copydesk_plugins.wordpress.settings import ExportSettings, SiteSettings


@hookimpl
def register_sources() -> list[SourceType[Any]]:
    return [
        SourceType(id="wordpress", name="A live WordPress site", settings=SiteSettings, connect=_live),
        SourceType(
            id="wordpress-export",
            name="A WordPress export",
            settings=ExportSettings,
            connect=_export,
            suffixes=(".xml", ".wxr"),
        ),
    ]


def _live(setup: SourceSetup[SiteSettings]) -> Source:
    from copydesk_plugins.wordpress.live.source import LiveSite

    return LiveSite(setup)


def _export(setup: SourceSetup[ExportSettings]) -> Source:
    from copydesk_plugins.wordpress.exports.source import Export

    return Export(setup)
