"""Finding the page that an old address leads to."""

import dataclasses

from copydesk.content.items import Item
from copydesk.content.reach import SITE
from copydesk.delivery.rules import DeliveryRules
from copydesk.delivery.store import Release, Window
from copydesk.links.addresses import claims
from copydesk.links.keys import Rank, address_key
from copydesk.links.layout import read_layout
from copydesk.storage import UnitOfWork


def successor(uow: UnitOfWork, rules: DeliveryRules, window: Window, path: str) -> Release | None:
    """The link index knows drafts too, so it only names candidates. What they have published decides."""
    key = address_key("", path)
    ids = {holder.item_id for holder in uow.links.holders(SITE, [key]).get(key, [])}
    for release in uow.delivery.by_ids(window, ids):
        layout = read_layout(uow)
        page = Item(id=release.id, space=SITE, path=release.path, fields=rules.shown(release.fields))
        claimed = claims(page, layout.root_of(page.path))
        redirects = {old for old, rank in claimed.items() if rank is Rank.REDIRECT}
        # A redirect is spelled as the site's generator would: `/news/a/` for `/content/news/a`.
        spellings = claims(dataclasses.replace(page, path=path, fields={}), layout.root_of(path))
        if redirects & {key, *spellings}:
            return release
    return None
