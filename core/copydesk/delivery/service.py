"""Reading published content. No call takes an actor, since everyone gets the same."""

from pathlib import Path

from copydesk.content.items import StoredFile
from copydesk.content.paths import clean_path
from copydesk.delivery.presenting import DeliveredPage, Presenter, Reader
from copydesk.delivery.redirects import successor
from copydesk.delivery.rules import DeliveryRules
from copydesk.delivery.store import Release, Window
from copydesk.errors import NotFound
from copydesk.media.blobs import Blobs
from copydesk.policy import read_policy
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing, now


class Moved(NotFound):
    """A published page has a redirect from the path that was asked for."""

    def __init__(self, path: str) -> None:
        super().__init__(f"It has moved to {path}.", code="moved")
        self.path = path


class Delivery:
    """Each method raises `NotFound` while the policy allows no subtree."""

    def __init__(self, database: Database, blobs: Blobs) -> None:
        self._database = database
        self._blobs = blobs

    def rules(self) -> DeliveryRules:
        with self._database.read() as uow:
            return _allowed(uow)[0]

    def page(self, path: str, reader: Reader) -> DeliveredPage:
        with self._database.read() as uow:
            rules, window = _allowed(uow)
            return Presenter(uow, rules, window, reader).pages([_release(uow, rules, window, path)])[0]

    def listing(
        self, reader: Reader, under: str = "/", type: str | None = None, skip: int = 0, take: int = 100
    ) -> Listing[DeliveredPage]:
        with self._database.read() as uow:
            rules, window = _allowed(uow)
            found = uow.delivery.listing(window, clean_path(under), type, skip, take)
            return Listing(found.total, Presenter(uow, rules, window, reader).pages(found.items))

    def file(self, path: str) -> tuple[StoredFile, Path]:
        with self._database.read() as uow:
            release = _release(uow, *_allowed(uow), path)
        if release.file is None:
            raise NotFound(f"No file was uploaded for {release.path}.")
        return release.file, self._blobs.path(release.file.digest)


def _allowed(uow: UnitOfWork) -> tuple[DeliveryRules, Window]:
    rules = read_policy(uow).delivery
    if not rules.paths:
        raise NotFound(
            "This site delivers nothing. An admin can allow subtrees in the policy's delivery.paths.",
            code="delivery_off",
        )
    return rules, Window(tuple(rules.paths), now())


def _release(uow: UnitOfWork, rules: DeliveryRules, window: Window, path: str) -> Release:
    path = clean_path(path)
    if release := uow.delivery.at_paths(window, [path]).get(path):
        return release
    if release := successor(uow, rules, window, path):
        raise Moved(release.path)
    raise NotFound("Nothing is published at that path.")
