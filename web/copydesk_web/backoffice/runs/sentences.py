"""An entry of the audit log in words."""

from dataclasses import dataclass

from flask import url_for

from copydesk.audit.entries import AuditEntry
from copydesk.definitions.references import as_id
from copydesk_web.context import site

_NOUNS = {"content": "page", "changeset": "change set", "token": "API token"}
_VERBS = {
    "apply": "applied",
    "approve": "approved",
    "create": "created",
    "delete": "deleted",
    "publish": "published",
    "reject": "rejected",
    "revoke": "revoked",
    "rollback": "rolled back",
    "schedule": "scheduled",
    "test": "tested",
    "undo": "undid",
    "unpublish": "unpublished",
    "update": "changed",
}
_PHRASES = {
    "channel.configure": "changed settings of the channel",
    "channel.order": "gave an order to the channel",
    "channel.unlock": "ended the PIN's lockout through the channel",
    "changeset.amend": "amended a change to",
    "changeset.leave_out": "left changes out of",
    "changeset.redo": "had the agent redo a change to",
    "changeset.take_back": "took changes back into",
    "changeset.unschedule": "called off the scheduled apply of",
    "connection.pull": "pulled a model through the connection",
    "content.purge": "deleted for good the page",
    "deployment.apply": "applied deployment",
    "deployment.rollback": "rolled back deployment",
    "memory.create": "added a fact to",
    "memory.delete": "deleted a fact from",
    "memory.update": "changed a fact in",
    "memory.off": "switched off",
    "memory.on": "switched on",
    "model.chat": "asked the model",
    "model.embed": "embedded text with the model",
    "model.hear": "had a recording transcribed by",
    "model.listen": "dictated into the server's microphone for",
    "model.speak": "had text spoken by",
    "model.judge": "had a guardrail ask the model",
    "model.transcribe": "had an image transcribed by the model",
    "policy.cleanup": "cleaned up by",
    "run.approve": "approved a call of",
    "run.deny": "denied a call of",
    "search.rebuild": "rebuilt",
    "site.backup": "backed up",
    "site.restore": "restored",
    "site.resume": "switched on what a restore had paused in",
    "source.pull": "pulled from the source",
    "source.push": "pushed to the source",
    "test.baseline": "set the baseline of the test",
    "user.connect": "linked the identity provider to",
    "user.disconnect": "unlinked the identity provider from",
    "user.link": "made a sign-in link for",
    "user.map": "had the identity provider's groups mapped to",
    "user.profile": "chose a default model for",
    "user.password": "changed the password of",
    "user.refuse": "was refused a sign-in as",
    "user.register": "registered as",
    "user.reset": "reset the password of",
    "user.sign_in": "signed in through the identity provider as",
    "webhook.retry": "retried the deliveries of the webhook",
}
_SINGLE = {
    "memory": "their memory",
    "policy": "the policy",
    "settings": "the settings",
    "search": "the search index",
    "site": "the site",
}
_NAMING_KEYS = ("path", "alias", "title", "tool", "name", "username")
_PAGES = {
    "content": ("editor.edit", "item_id"),
    "changeset": ("review.change_set", "set_id"),
    "run": ("run_pages.run", "run_id"),
}
_LISTS = {
    "user": "people.users",
    "group": "people.groups",
    "token": "people.tokens",
    "deployment": "deployments.listing",
    "search": "system.indexing",
    "source": "system.sources",
    "webhook": "system.webhooks",
}


@dataclass(frozen=True)
class Sentence:
    """What follows the user's name."""

    deed: str
    thing: str
    address: str | None


def sentence(entry: AuditEntry) -> Sentence:
    if entry.kind != "change":
        run = url_for("run_pages.run", run_id=entry.run_id) if entry.run_id else None
        if entry.kind == "tool":
            return Sentence("called the tool", entry.action, run)
        return Sentence(_PHRASES.get(entry.action, "used the model"), entry.model_id or "", run)
    subject, _, deed = entry.action.partition(".")
    if subject == "run" and "question" in entry.details and "tool" not in entry.details:
        return Sentence(f"answered “{deed}” to", "a run", _address(subject, entry))
    noun, name = noun_of(subject), _name(subject, entry)
    verb = _VERBS.get(deed, f"did “{deed.replace('_', ' ')}” to")
    phrase = _PHRASES.get(entry.action) or (f"{verb} the {noun}" if name else verb)
    thing = name or _SINGLE.get(subject) or f"{'an' if noun[0] in 'aeioA' else 'a'} {noun}"
    return Sentence(phrase, thing, None if deed in ("delete", "purge") else _address(subject, entry))


def noun_of(entity_type: str) -> str:
    return _NOUNS.get(entity_type, entity_type.replace("-", " "))


def _name(subject: str, entry: AuditEntry) -> str | None:
    if subject == "deployment":
        return entry.entity_id
    names = (str(entry.details[key]) for key in _NAMING_KEYS if entry.details.get(key))
    return None if subject in _SINGLE else next(names, None)


def _address(subject: str, entry: AuditEntry) -> str | None:
    if subject in _LISTS:
        return url_for(_LISTS[subject])
    if not (key := as_id(entry.entity_id or "")):
        return None
    if subject in _PAGES:
        endpoint, parameter = _PAGES[subject]
        return url_for(endpoint, **{parameter: key})  # type: ignore[arg-type]
    if entry.action == "test.baseline":
        return url_for("eval_pages.test", key=key)
    return url_for("definitions.edit", kind=subject, key=key) if subject in site().registry.kinds else None
