from dataclasses import dataclass

from copydesk.definitions.definition import Kind


@dataclass(frozen=True, kw_only=True)
class Webhook:
    is_active: bool = True


WEBHOOK = Kind(name="webhook", body=Webhook, admins_only=True, deploys=False)
