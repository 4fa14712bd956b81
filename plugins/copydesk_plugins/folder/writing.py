"""Giving an entry its file: where it goes, and what it holds."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from copydesk import Entry, InvalidInput

from .disk import Disk, File, changed_meanwhile, check_size, in_the_way
from .drafts import hidden, is_among_drafts, path_as_post, shown
from .entries import DATA, PAGE, Spot
from .ledger import Ledger, Step
from .names import key_of, name_of
from .placing import Placer


class Writer:
    def __init__(self, disk: Disk, placer: Placer, ledger: Ledger, warn: Callable[[str], None]) -> None:
        self._disk = disk
        self._placer = placer
        self._ledger = ledger
        self._warn = warn

    def create(self, wanted: Entry) -> Entry:
        """Its status is whatever its fields say: nobody has asked for a draft key."""
        if wanted.type == "media":
            raise InvalidInput(
                "A folder has files for pages and data, but none for media."
                " Move the item out of this source's pages, or delete it."
            )
        # A deleted page loses its key when another takes the file's name.
        deletion = self._ledger.recall("deleted", wanted.path, wanted.fields)
        deletion = deletion or self._ledger.recall("deleted", wanted.key)
        before = deletion.before if deletion else None
        former = [before.name] if before else [name_of(wanted.key)] if wanted.key else []
        spot = self._placer.place(wanted.path, is_page=wanted.type != DATA, former=former)
        data = _written(spot, wanted.fields, before)
        if rival := self._placer.rival(spot):
            return self._adopt(spot, rival, data)
        after = File(spot.name, data, before.mode if before else None)
        # Without a key, it may as well be a new page that is just like a deleted one.
        step = Step(before, after, deletion.at) if deletion and wanted.key else Step(None, after)
        with self._ledger.taking(step):
            self._disk.change(None, after)
        return spot.entry(data)

    def update(self, wanted: Entry, current: Entry) -> Entry:
        old, before = self._as_read(current)
        path, fields = wanted.path, wanted.fields
        if wanted.status != current.status:
            try:
                path, fields = _with_status(wanted, old)
            except InvalidInput as error:
                stays = "a draft" if current.status == "draft" else "published"
                self._warn(f"{current.key} stays {stays}. {error.message}")

        last_step = self._ledger.recall("written", current.key, current.stamp)
        earlier = last_step.before if last_step else None
        spot = old
        if path != current.path:
            former = [file.name for file in (before, earlier) if file]
            spot = self._placer.place(path, is_page=current.type == PAGE, former=former)
            if spot.name != old.name and (rival := self._placer.rival(spot, moving=old.name)):
                raise in_the_way(rival)
        restored = earlier if earlier and _gives(earlier, spot, fields, earlier) else None
        after = File(spot.name, restored.data if restored else _written(spot, fields, before), before.mode)

        if after != before:
            step = Step(before, after)
            # Setting the old fields again may not give the old bytes: a removed key takes its comment along.
            is_lossy = spot.name != old.name or not _gives(before, spot, current.fields, after)
            if is_lossy and after != earlier:
                self._ledger.keep(step, "written", key_of(spot.name), spot.stamp(after.data))
            with self._ledger.taking(step):
                self._disk.change(before, after)
        return spot.entry(after.data)

    def remove(self, current: Entry) -> None:
        step = Step(self._as_read(current)[1], None)
        self._ledger.keep(step, "deleted", current.key)
        self._ledger.keep(step, "deleted", current.path, current.fields)
        with self._ledger.taking(step):
            self._disk.change(step.before, None)

    def _as_read(self, current: Entry) -> tuple[Spot, File]:
        spot = self._placer.spot(name_of(current.key))
        file = self._disk.read(spot.name)
        if file is None or spot.stamp(file.data) != current.stamp:
            raise changed_meanwhile(spot.name)
        return spot, file

    def _adopt(self, spot: Spot, rival: str, data: bytes) -> Entry:
        """A push that broke off may have written it."""
        with suppress(InvalidInput):
            file = self._disk.read(rival)
            if file and rival == spot.name and (file.data == data or self._ledger.has_written(file)):
                return spot.entry(file.data)
        raise in_the_way(rival)


def _with_status(wanted: Entry, spot: Spot) -> tuple[str, dict[str, Any]]:
    if not spot.file_format.holds_pages:
        raise InvalidInput("A data file has no drafts.")
    if wanted.status == "scheduled":
        raise InvalidInput("A folder keeps no schedule, so publish it when the time comes.")
    if wanted.status == "draft":
        return wanted.path, hidden(wanted.fields, spot.area)
    path = path_as_post(wanted.path, wanted.fields, spot.area) if is_among_drafts(spot.area) else wanted.path
    return path, shown(wanted.fields, spot.area)


def _written(spot: Spot, fields: Mapping[str, Any], original: File | None) -> bytes:
    file_format = spot.file_format
    # Every new item has a body, which a data file has no use for.
    is_needless = not file_format.holds_pages and fields.get("body") == ""
    if is_needless and not (original and "body" in file_format.read(original.data)):
        fields = {name: value for name, value in fields.items() if name != "body"}
    data = file_format.write(fields, original.data if original else None)
    check_size(len(data))
    return data


def _gives(result: File, spot: Spot, fields: Mapping[str, Any], original: File) -> bool:
    with suppress(InvalidInput):
        return _written(spot, fields, original) == result.data
    return False
