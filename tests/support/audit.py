"""Entries for the audit log, as runs write them."""

from uuid import UUID

from copydesk.audit.entries import AuditEntry

WRITER, PROFILE = UUID(int=1), UUID(int=2)


def log_call(site, actor=None, **fields):
    """Log and count a model call: 100 tokens in and 10 out, for 0.1."""
    user = (actor or site.admin).user
    usual = {
        "kind": "model", "action": "model.chat", "user_id": user.id, "user_name": user.username,
        "feature_type": "agent", "feature_id": WRITER, "feature_alias": "writer",
        "profile_id": PROFILE, "profile_alias": "default", "provider_id": "openai", "model_id": "small",
        "input_tokens": 100, "output_tokens": 10, "cost": 0.1, "duration_ms": 1000,
    }  # fmt: skip
    entry = AuditEntry(**usual | fields)
    with site.core.database.write() as uow:
        uow.audit.save([entry])
        if entry.kind == "model":
            uow.usage.add([entry])
    return entry
