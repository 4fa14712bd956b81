"""A source in memory, which a test edits as a colleague would."""

import dataclasses
from dataclasses import dataclass
from typing import Annotated

from copydesk import CopydeskError, Entry, Secret, Source, SourceType
from copydesk.cancellation import Cancellation


@dataclass(frozen=True)
class Settings:
    url: str = "there"
    password: Annotated[str | None, Secret] = None


class Elsewhere(Source):
    origin = "memory"

    def __init__(self, site, alias="far", **definition):
        self.entries, self.pushes, self.writes, self.lost = {}, [], [], []
        self.site, self.alias, self.writes_left, self.on_save = site, alias, None, lambda entry: entry
        self.origin = f"memory:{alias}"
        site.core.registry.sources[alias] = SourceType(
            id=alias,
            name=alias,
            settings=Settings,
            connect=lambda setup: self,
            is_knowledge=alias == "knowledge",
        )
        site.define("source", alias, type=alias, **definition)

    def put(self, key, path=None, body=None, fields=None, **rest):
        old = self.entries.get(key) or Entry(key=key, path=f"/{key}", fields={"body": ""})
        fields = old.fields | (fields or {}) | ({} if body is None else {"body": body})
        self.entries[key] = dataclasses.replace(old, path=path or old.path, fields=fields, **rest)

    def bodies(self):
        return {entry.path: entry.fields["body"] for entry in self.entries.values()}

    def pulled(self, prefer=None):
        return self.site.core.sources.pull(self.site.admin, self.alias, prefer)

    def pushed(self, prefer=None):
        return self.site.core.sources.push(self.site.admin, self.alias, prefer)

    def pushed_by_itself(self):
        return self.site.core.sources.push_due(self.site.admin, Cancellation()).get(self.alias)

    def pull(self, stamps):
        return list(self.entries.values())

    def read(self, key):
        return self.entries.get(key)

    def write(self, wanted, current):
        if self.writes_left == 0:
            raise CopydeskError("The line went dead.")
        self.writes_left = self.writes_left and self.writes_left - 1
        saved = self.on_save(dataclasses.replace(wanted, key=wanted.key or f"new{len(self.writes)}"))
        self.entries[saved.key] = saved
        self.writes.append(saved)
        return saved

    def remove(self, current):
        del self.entries[current.key]

    def overwritten(self, current, written):
        return self.lost.pop() if self.lost else None

    def finish(self, push):
        self.pushes.append((push, self.bodies()))


def lose_answer(source):
    """Its next write arrives, and the answer does not."""
    write = source.write

    def once(wanted, current):
        source.write = write
        write(wanted, current)
        raise CopydeskError("Timed out.")

    source.write = once
