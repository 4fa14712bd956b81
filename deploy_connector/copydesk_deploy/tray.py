"""The artifacts that an admin has brought, between the showing of their plan and its applying."""

import base64
import dataclasses
import json
import zlib
from dataclasses import dataclass, field

from copydesk.accounts.actor import Actor, Right
from copydesk.errors import InvalidInput
from copydesk.site import Site
from copydesk.values import storable
from copydesk_deploy.plan import Options, Request, Selection, Source
from copydesk_deploy.remote.environments import Environments


@dataclass(frozen=True, kw_only=True)
class Batch:
    origin: str
    """What to call them, such as the name of their zip."""
    source: Source
    gaps: list[str] = field(default_factory=list)
    """What their site said that it left out."""

    def request(self, options: Options) -> Request:
        """Never prunes after an export with gaps, since that would delete what was left out."""
        options = dataclasses.replace(options, prune=options.prune and not self.gaps)
        return Request(**vars(self.source), **vars(options))


class Tray:
    """Each admin has one: in the database, for any server to find, and sealed, as a file may hold a key."""

    def __init__(self, site: Site, actor: Actor) -> None:
        actor.require(Right.ADMINISTER)
        self._site = site
        self._memo = f"deploy-tray:{actor.id}"
        self._environments = Environments(site.config.home)

    def environments(self) -> list[str]:
        """The names of the other sites that this server can export from."""
        return [name for name in self._environments.urls() if name != self._site.config.environment.lower()]

    def fetch(self, environment: str) -> None:
        from copydesk_deploy.remote.client import RemoteDeploys  # Slow to import.

        if environment not in self.environments():
            raise InvalidInput("Choose one of the environments that this server knows.")
        export = RemoteDeploys(self._environments.get(environment)).export(Selection())
        files = {name: text for name, text in export.files.items() if name.endswith(".json")}
        self.put(Batch(origin=environment, source=Source(files=files), gaps=export.warnings))

    def put(self, batch: Batch) -> None:
        document = dataclasses.asdict(batch) | {"origin": storable(batch.origin[:200])}
        packed = base64.b64encode(zlib.compress(json.dumps(document).encode()))
        self._save(self._site.vault.seal(packed.decode()))

    def batch(self) -> Batch | None:
        with self._site.database.read() as uow:
            sealed = uow.memos.get(self._memo)
        if not sealed:
            return None
        packed = self._site.vault.unseal(sealed, "The upload")
        document = json.loads(zlib.decompress(base64.b64decode(packed)))
        return Batch(**document | {"source": Source(**document["source"])})

    def is_empty(self) -> bool:
        with self._site.database.read() as uow:
            return not uow.memos.get(self._memo)

    def clear(self) -> None:
        self._save("")

    def _save(self, sealed: str) -> None:
        with self._site.database.write() as uow:
            uow.memos.set(self._memo, sealed)
