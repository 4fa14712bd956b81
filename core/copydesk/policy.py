"""The rules that an admin sets for one site.

They are not part of `settings`, which a client of Umbraco.AI replaces without knowing of them.
"""

import dataclasses
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

from marshmallow.validate import URL, Length, Range

from copydesk import schemas
from copydesk.accounts.users import Role, User
from copydesk.anonymising.settings import Anonymisation
from copydesk.belongings.network import parsed_entry
from copydesk.budgets.budget import Budget
from copydesk.content.paths import subtree_path
from copydesk.definitions.definition import Kind
from copydesk.delivery.rules import DeliveryRules, refined
from copydesk.errors import InvalidInput
from copydesk.plugins.registry import Registry

if TYPE_CHECKING:
    from copydesk.storage import UnitOfWork

Days = Annotated[int, Range(1, 36_500)]
Endpoint = Annotated[str, Length(max=2000), URL(schemes={"http", "https"}, require_tld=False)]


@dataclass(frozen=True, kw_only=True)
class Retention:
    audit_days: Days = 14
    event_days: Annotated[Days, "For the step-by-step events of runs that have ended."] = 90
    usage_days: Annotated[int, Range(32, 36_500), "At least a month, which budgets need."] = 365
    version_days: Days = 90
    max_versions: Annotated[int, Range(1, 100_000), "For each definition."] = 50
    keep_text: Annotated[bool, "Whether the audit log holds what models and tools read and said."] = True


@dataclass(frozen=True, kw_only=True)
class Policy:
    self_registration: Annotated[bool, "Whether anyone may make a member's account."] = False
    public_sharing: Annotated[
        bool,
        "Whether visitors who are not signed in may read what users share, such as the library of books.",
    ] = False
    member_budget: Annotated[Budget, "For each member without a budget of their own."] = field(
        default_factory=lambda: Budget(tokens=200_000)
    )
    user_budget: Annotated[Budget | None, schemas.Restricts, "For each other user without one."] = None
    currency: Annotated[str, Length(1, 10), "What prices and budgets are in. Nothing is converted."] = "USD"
    personal_endpoints: Annotated[
        list[Endpoint], Length(max=100), "Where personal connections may point."
    ] = field(default_factory=list)
    tools: Annotated[
        dict[str, bool], Length(max=1000), "Tools or scopes that are on or off, unlike their default."
    ] = field(default_factory=dict)
    private_hosts: Annotated[
        list[Annotated[str, Length(1, 300)]],
        Length(max=1000),
        "Private or local hosts, addresses and ranges that tools may reach, perhaps with a port.",
    ] = field(default_factory=list)
    second_reviewer_paths: Annotated[
        list[str],
        Length(max=1000),
        schemas.Restricts,
        "Subtrees where nobody applies their own changes unseen.",
    ] = field(default_factory=list)
    deploy_only: Annotated[bool, "Whether the definitions that deploy are changed only by deploys."] = False
    anonymise: Annotated[
        Anonymisation | None, schemas.Restricts, "Hides names and identifiers from chat and embedding models."
    ] = None
    retention: Retention = field(default_factory=Retention)
    delivery: DeliveryRules = field(default_factory=DeliveryRules)

    def budget_of(self, user: User) -> Budget | None:
        return user.budget or (self.member_budget if user.role is Role.MEMBER else self.user_budget)


def _refine(policy: Policy, registry: Registry) -> Policy:
    from copydesk.tools.availability import deviations  # Tools stage edits, which the policy governs.

    try:
        paths = [subtree_path(path) for path in policy.second_reviewer_paths]
    except InvalidInput as error:
        raise schemas.invalid("The policy", {"secondReviewerPaths": [error.message]}) from error
    try:
        for entry in policy.private_hosts:
            parsed_entry(entry)
    except InvalidInput as error:
        raise schemas.invalid("The policy", {"privateHosts": [error.message]}) from error
    tools = deviations(policy.tools, registry.tools.values())
    return dataclasses.replace(
        policy, tools=tools, second_reviewer_paths=paths, delivery=refined(policy.delivery)
    )


POLICY_ID = UUID("0b5d3c1e-7a44-4f0e-8d2b-6c9f1e5a7b30")
POLICY = Kind(
    name="policy",
    body=Policy,
    refine=_refine,
    only_id=POLICY_ID,
    admins_only=True,
    deploys=False,
    own_keys=(
        *map(schemas.camel, schemas.markers(Policy)),
        *(f"retention.{schemas.camel(name)}" for name in schemas.markers(Retention)),
        *(f"delivery.{schemas.camel(name)}" for name in schemas.markers(DeliveryRules)),
    ),
)


def read_policy(uow: "UnitOfWork") -> Policy:
    record = uow.definitions.by_id(POLICY_ID)
    return POLICY.definition(record).body if record else Policy()
