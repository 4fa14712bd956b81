"""Searching, and looking after the index."""

import click

from copydesk_web.cli.base import Command, Group, json_option, open_site
from copydesk_web.cli.output import print_json, show_table


@click.command(cls=Command)
@click.argument("query")
@click.option("--take", type=click.IntRange(1, 1000), default=10, show_default=True)
@json_option
def search(query: str, take: int, as_json: bool) -> None:
    """Find pages by plain words."""
    from copydesk import schemas

    site, admin = open_site()
    hits = site.search.find(admin, query, take=take)
    if as_json:
        print_json({"items": [schemas.dump(hit) for hit in hits], "pending": 0})
    else:
        show_table([(hit.path, hit.title or hit.excerpt[:60]) for hit in hits], "No page holds those words.")


@click.group(cls=Group)
def index() -> None:
    """Look after the search index."""
