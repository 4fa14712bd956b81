"""A definition on its way between sites, whatever file it travels in."""

from dataclasses import dataclass
from uuid import UUID

from copydesk.definitions.definition import Document

GROUP = "group"
"""Groups can be referred to, but are no definitions, and do not travel."""


@dataclass(frozen=True, kw_only=True)
class Dependency:
    """What a reference meant on the site that it came from."""

    kind: str
    id: UUID | None = None
    alias: str | None = None


@dataclass(frozen=True, kw_only=True)
class Artifact:
    kind: str
    id: UUID | None
    """A file that was written by hand may have none."""
    document: Document
    """The alias, the name and the fields, spelled as in the API.

    From a site, it is complete and each reference is an id. From a file, it is not yet checked, and a
    reference may be an alias.
    """
    dependencies: tuple[Dependency, ...] = ()
    stored_secrets: tuple[str, ...] = ()
    """The settings for which each site must store a secret of its own. The document leaves them out."""
    file: str = ""
    cautions: tuple[str, ...] = ()
    """What its reader could not use, as sentences."""
    uda: "UdaOrigin | None" = None

    @property
    def alias(self) -> str:
        return str(self.document.get("alias"))


@dataclass(frozen=True, kw_only=True)
class UdaOrigin:
    """The `.uda` file that a definition came from, so that an export changes only what was edited."""

    text: str
    """Without secrets."""
    document: Document | None = None
    """Set on export: what the text meant when it was imported, in the form of the artifact's document."""
