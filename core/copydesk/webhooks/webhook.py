"""A webhook, as an admin defines it. Each site has its own, so it does not deploy."""

import contextlib
import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Literal

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.content.paths import subtree_path
from copydesk.definitions.definition import Kind
from copydesk.definitions.secrets import MASK
from copydesk.errors import InvalidInput
from copydesk.plugins.registry import Registry
from copydesk.urls import check_server_url
from copydesk.vault import is_reference
from copydesk.webhooks.signing import key_of

EventName = Literal[
    "changeset.apply",
    "changeset.undo",
    "content.create",
    "content.edit",
    "content.delete",
    "content.restore",
    "content.import",
    "content.pull",
    "content.publish",
    "content.schedule",
    "content.unpublish",
    "run.completed",
    "run.failed",
    "run.cancelled",
    "run.waiting",
    "run.notice",
]


@dataclass(frozen=True, kw_only=True)
class Receiver:
    url: Annotated[str, Length(1, 2000), "An http or https address, or a `$Name` reference."]
    secret: Annotated[
        str | None, Length(max=300), "`whsec_` and base64, or a `$Name` reference. A new url needs it again."
    ] = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class Webhook:
    settings: Receiver
    events: Annotated[
        list[EventName], Length(max=100), schemas.Restricts, "Empty means all but those of runs."
    ] = field(default_factory=list)
    paths: Annotated[
        list[str], Length(max=100), schemas.Restricts, "The subtrees that it hears of. Empty means all."
    ] = field(default_factory=list)
    is_active: bool = True

    def listens_to(self, event: str) -> bool:
        return self.is_active and (event in self.events if self.events else not event.startswith("run."))


def check_url(url: str) -> None:
    check_server_url(
        url, example="https://example.org/hook", instead_of_password="Let the receiver check the signature."
    )


def _refine(webhook: Webhook, registry: Registry) -> Webhook:
    url, secret = webhook.settings.url, webhook.settings.secret
    with _blaming("settings.url"):
        if not is_reference(url):
            check_url(url)
    with _blaming("settings.secret"):
        if secret != MASK and not is_reference(secret):
            key_of(secret)
    with _blaming("paths"):
        return dataclasses.replace(webhook, paths=[subtree_path(path) for path in webhook.paths])


@contextlib.contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        raise schemas.invalid("The webhook", {key: [error.message]}) from error


WEBHOOK = Kind(
    name="webhook",
    body=Webhook,
    refine=_refine,
    secrets=lambda webhook, registry: ("secret",),
    secrets_bound_to="url",
    admins_only=True,
    deploys=False,
)
