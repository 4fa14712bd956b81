"""What an apply or a rollback wants of one definition, before the target has had its say."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from copydesk.definitions.definition import Document, Kind
from copydesk.deployments.store import Base
from copydesk_deploy.documents import Checked
from copydesk_deploy.planning.merging import NoBase
from copydesk_deploy.report import Subject


@dataclass(frozen=True, kw_only=True)
class Intent:
    kind: Kind[Any]
    id: UUID
    about: Subject
    base: Document | NoBase
    wanted: Checked | None
    """None to delete it."""
    next_base: Base | None
    needed_secrets: tuple[str, ...] = ()
    """The settings that should hold one of the target's secrets."""
    plain_secrets: dict[str, str] = field(default_factory=dict, repr=False)
    spare_secrets: dict[str, str] = field(default_factory=dict)
    """Sealed, for where the target has none."""
    resets: bool = False
    """Whether the target's own changes are given up."""
    is_uda: bool = False
    moves_only_base: bool = False
