"""The delivery API, with 100,000 published pages of 3 KB."""

import dataclasses
import sys
from pathlib import Path
from uuid import uuid4

from copydesk.config import Config
from copydesk.content.items import Item
from copydesk.content.publishing import published
from copydesk.content.reach import SITE
from copydesk.site import Site
from copydesk.values import now
from measuring import new_site, report, seconds

PAGES, BATCH = 100_000, 1000
REQUESTS = {
    "One page": ("content/docs/42/42042", 5),
    "100 pages of a subtree of 1,000": ("content?under=/docs/42", 30),
    "The first 100 of all pages": ("content", 60),
    "The last 100 of all pages": (f"content?skip={PAGES - 100}", 100),
    "100 pages of one type": ("content?type=data", 60),
}


def fill(home: Path) -> None:
    """Straight into the tables, so that the server has nothing to index meanwhile."""
    blank = Item(
        id=uuid4(), space=SITE, path="", version=1, fields={"title": "A page", "body": "Word. " * 500}
    )
    with Site(Config(home=home, embeddings="off")) as site:
        admin = site.accounts.local_admin()
        for start in range(0, PAGES, BATCH):
            pages = [
                dataclasses.replace(
                    blank, id=uuid4(), path=f"/docs/{n // BATCH}/{n}", type="page" if n % 10 else "data"
                )
                for n in range(start, start + BATCH)
            ]
            with site.database.write() as uow:
                uow.content.save(pages, "content.import", admin.id, None)
                uow.content.save_publication([published(page, 1, now()) for page in pages])


def main() -> bool:
    with new_site(COPYDESK_EMBEDDINGS="off") as site:
        fill(site.home)
        with site.serving():
            site.api("PUT", "policy", {"delivery": {"paths": ["/docs", "/media"]}})
            assert site.api("GET", "delivery/content?take=0")["total"] == PAGES

            def milliseconds(path: str) -> list[float]:
                return [1000 * seconds(lambda: site.api("GET", f"delivery/{path}")) for _ in range(30)]

            met = [report(name, milliseconds(path), "ms", most) for name, (path, most) in REQUESTS.items()]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
