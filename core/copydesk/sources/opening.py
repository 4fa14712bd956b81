"""From a source's settings to a place that can be read and written."""

import contextlib
import dataclasses
import hashlib
import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from copydesk import schemas
from copydesk.cancellation import Cancellation
from copydesk.content.paths import subtree_path
from copydesk.content.reach import KNOWLEDGE, SITE
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.locks import wait_for_lock, while_held
from copydesk.media.converters import by_suffix
from copydesk.plugins.registry import Registry
from copydesk.sources.place import Place
from copydesk.sources.report import SyncReport
from copydesk.sources.source import SourceSetup, SourceType
from copydesk.storage import Database
from copydesk.values import storable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Opener:
    database: Database
    registry: Registry
    home: Path

    def type_named(self, name: str) -> SourceType[Any]:
        if kind := self.registry.sources.get(name.casefold()):
            return kind
        raise CopydeskError(f"No plugin here offers sources of the type {name!r}. Install it again.")

    def type_for(self, file: Path) -> SourceType[Any]:
        if kind := by_suffix(self.registry.sources.values(), file.name):
            return kind
        suffixes = ", ".join(suffix for each in self.registry.sources.values() for suffix in each.suffixes)
        raise InvalidInput(
            f"{file} is neither a folder nor a file that Copydesk knows ({suffixes})."
            " Unpack an archive first, and give a table in a text file the suffix .csv."
        )

    @contextlib.contextmanager
    def open(
        self,
        kind: SourceType[Any],
        settings: Mapping[str, Any],
        root: str,
        report: SyncReport,
        cancellation: Cancellation,
    ) -> Iterator[Place]:
        """Waits for any other pull or push with the same origin, in any process."""
        setup = SourceSetup(
            settings=schemas.load(kind.settings, dict(settings), "The source's set-up", strict=True),
            root=subtree_path(root),
            home=self.home,
            formats=list(self.registry.formats.values()),
            converters=list(self.registry.converters.values()),
            warn=report.warn,
            cancellation=cancellation,
        )
        with contextlib.closing(kind.connect(setup)) as source:
            place = Place(source, setup.root, KNOWLEDGE if kind.is_knowledge else SITE)
            name = f"source-{hashlib.sha256(place.origin.encode()).hexdigest()[:16]}"
            with while_held(wait_for_lock(self.database, name, cancellation), cancellation) as held:
                yield dataclasses.replace(place, cancellation=held)


@contextlib.contextmanager
def reporting_errors(report: SyncReport) -> Iterator[None]:
    """What went through before a failure must still be told."""
    try:
        yield
    except CopydeskError as error:
        report.error = storable(error.message)
    except OSError as error:
        report.error = storable(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.")
    except Exception as error:
        log.exception("A %s failed.", report.direction)
        report.error = (
            f"The source's plugin failed with {type(error).__name__}. The site's log has the details."
        )
