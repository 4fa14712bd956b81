"""The policy that leaves a site's definitions to deploys."""

from collections.abc import Collection
from typing import Any

from copydesk.definitions.belonging import travels
from copydesk.definitions.comparison import differences
from copydesk.definitions.definition import Kind
from copydesk.definitions.store import Record
from copydesk.errors import Forbidden, with_command
from copydesk.policy import read_policy
from copydesk.storage import UnitOfWork


def is_locked(uow: UnitOfWork, kind: Kind[Any], record: Record | None) -> bool:
    """Without a record, whether the site's new ones are."""
    return (travels(kind, record) if record else kind.deploys) and read_policy(uow).deploy_only


def require_editable(uow: UnitOfWork, kind: Kind[Any], record: Record) -> None:
    if is_locked(uow, kind, record):
        refusal = Forbidden(
            f"Only a deploy can change this site's definitions. Change the {kind.name} where it comes from,"
            " or lift the rule in the policy.",
            code="deploy_only",
        )
        raise with_command(refusal, "`copydesk deploy unlock` does that.")


def changes_only_secrets(kind: Kind[Any], old: Record, new: Record, secret_keys: Collection[str]) -> bool:
    """No deploy brings a secret, so it must be possible to enter one."""
    before, after = (
        {"alias": each.alias, "name": each.name, **each.body} for each in (kind.completed(old), new)
    )
    changed = {difference.path for difference in differences(before, after)}
    return bool(secret_keys) and changed <= {f"settings.{key}" for key in secret_keys}
