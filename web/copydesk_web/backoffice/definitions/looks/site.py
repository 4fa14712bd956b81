"""Content types, sources, webhooks and the policy."""

import dataclasses

from flask import url_for

from copydesk import schemas
from copydesk.content.types import OPTIONS
from copydesk.definitions.definition import Document
from copydesk.webhooks.signing import new_secret
from copydesk_web.backoffice.definitions import choices
from copydesk_web.backoffice.definitions.anonymising import anonymising_hints
from copydesk_web.backoffice.definitions.look import Hints, Look, Section, Variety
from copydesk_web.backoffice.forms import Hint, Option
from copydesk_web.context import site

_FIELD_TYPES = {
    "text": "Plain text",
    "markdown": "Markdown",
    "html": "HTML",
    "number": "Number",
    "boolean": "Yes or no",
    "date": "Date",
    "choice": "Choice from a list",
    "tags": "Tags",
    "reference": "Link to a page",
    "media": "Image or file",
}
_EVENTS = (
    Option("changeset.apply", "Applied", group="An agent's changes are"),
    Option("changeset.undo", "Undone", group="An agent's changes are"),
    *(
        Option(f"content.{deed}", label, group="A page is")
        for deed, label in {
            "create": "Created",
            "edit": "Edited",
            "delete": "Deleted",
            "restore": "Restored",
            "import": "Imported",
            "pull": "Pulled from a source",
            "publish": "Published",
            "schedule": "Scheduled",
            "unpublish": "Unpublished",
        }.items()
    ),
    *(
        Option(f"run.{state}", label, group="A job or a team")
        for state, label in {
            "completed": "Completes",
            "failed": "Fails",
            "cancelled": "Is cancelled",
            "waiting": "Stops to wait for someone",
            "notice": "Asks for attention",
        }.items()
    ),
)


def _only_for(types: tuple[str, ...], hint: Hint) -> Hint:
    return dataclasses.replace(hint, when=lambda row: row.get("type") in types)


def _type_hints(document: Document) -> Hints:
    hints = {
        "allowsOtherFields": Hint(label="Pages may have other fields too"),
        "languages": Hint(help="For translated fields, as in `de` or `pt-BR`. Empty means any."),
        "fields": Hint(placeholder="Add a field"),
        "fields.*": Hint(label="Field"),
        "fields.*.type": Hint(options=choices.options(_FIELD_TYPES), reshapes=True),
        "fields.*.description": Hint(widget="text", help="Editors and agents read it."),
        "fields.*.variesByLanguage": Hint(label="Can be translated", help=""),
        "fields.*.maxLength": Hint(label="Longest"),
        "fields.*.multiple": Hint(label="Holds several", help=""),
        "fields.*.types": Hint(label="May link to", help="None means any.", options=choices.content_types()),
    }
    for option, types in OPTIONS.items():
        name = f"fields.*.{schemas.camel(option)}"
        hints[name] = _only_for(types, hints.get(name, Hint()))
    return hints


def _source_hints(document: Document) -> Hints:
    return {
        "root": Hint(label="Path on this site", help="Where its pages go. It cannot change afterwards."),
        "settings": Hint(shape=choices.shape_by("type", site().registry.sources, "settings"), help=""),
        "pushAtOnce": Hint(label="Send changes back at once", help="If not, they wait until someone pushes."),
        "pullMinutes": Hint(label="Minutes between pulls", help="Empty means only when someone pulls."),
        "isActive": Hint(help="While it is off, nothing is pulled or pushed."),
    }


def _webhook_hints(document: Document) -> Hints:
    is_new = "id" not in document
    return {
        "settings": Hint(label="Receiver"),
        "settings.url": Hint(label="Address", widget="text", placeholder="https://example.org/hook"),
        "settings.secret": Hint(
            widget="text" if is_new else "password",
            help="Calls are signed with it. Copy it now: it is not shown again." if is_new else None,
        ),
        "events": Hint(options=_EVENTS, help="None means every change to pages."),
        "paths": Hint(help="It hears only of pages at and below these. Empty means all. Runs have no path."),
    }


def _policy_hints(document: Document) -> Hints:
    return {
        "selfRegistration": Hint(label="Anyone may sign up as a member", help=""),
        "personalEndpoints": Hint(
            label="Servers for personal connections", help="Users may bring their own keys for these."
        ),
        "tools": Hint(
            label="Tools that are on or off",
            help="Only those unlike their default. Plugins has a switch for each.",
        ),
        "privateHosts": Hint(
            label="Private hosts that tools may reach",
            help="For the web and mail, as in `wiki.internal`, `10.0.0.5:8080` or `10.0.0.0/24`.",
        ),
        "memberBudget": Hint(label="Each member", help="Unless they have a budget of their own."),
        "userBudget": Hint(label="Limit each other user too", help=""),
        "secondReviewerPaths": Hint(
            label="Needs a second reviewer",
            help="At and below these paths, nobody applies their own changes.",
        ),
        "deployOnly": Hint(
            label="Only deploys change definitions", help="For production. Keys can still be entered here."
        ),
        **anonymising_hints(
            "anonymise", "From every chat model, whatever its profile says, and from embedding servers."
        ),
        "retention.auditDays": Hint(label="Audit log", help="In days."),
        "retention.eventDays": Hint(label="Events of runs", help="In days. Results and conversations stay."),
        "retention.usageDays": Hint(label="Usage", help="In days. Budgets need at least 32."),
        "retention.versionDays": Hint(label="Old versions of definitions", help="In days."),
        "retention.maxVersions": Hint(label="Most versions"),
        "retention.keepText": Hint(label="Keep what models and tools read and said", help=""),
    }


CONTENT_TYPE = Look(
    noun="content type",
    plural="Content types",
    about="The fields that a kind of page has. Editors and agents are held to them.",
    icon="layers",
    group="Site",
    columns={"Fields": lambda each: ", ".join(field["name"] for field in each["fields"])},
    sections=[Section("Fields", ["fields"]), Section("", ["allowsOtherFields", "languages"])],
    hints=_type_hints,
    start=lambda _: {"fields": [{"name": "title"}, {"name": "body", "type": "markdown"}]},
)
SOURCE = Look(
    noun="source",
    plural="Sources",
    about="A folder, table or site that pages are pulled from and changes go back to.",
    icon="database",
    group="Site",
    variety=Variety(
        "type", "Type", "Where is the content?", lambda: choices.offered(site().registry.sources)
    ),
    columns={"Path": lambda each: each["root"]},
    sections=[
        Section("Settings", ["settings"]),
        Section("Keeping in step", ["root", "pushAtOnce", "pullMinutes"]),
    ],
    hints=_source_hints,
    links=lambda _: [("Pull and push", url_for("system.sources"))],
)
WEBHOOK = Look(
    noun="webhook",
    plural="Webhooks",
    about="An address that is called when content changes, to rebuild a site, say.",
    icon="globe",
    group="Site",
    columns={"Hears of": lambda each: ", ".join(each["events"]) or "Every change"},
    sections=[Section("Receiver", ["settings"]), Section("What it hears of", ["events", "paths"])],
    hints=_webhook_hints,
    start=lambda _: {"settings": {"secret": new_secret()}},
    links=lambda _: [("Deliveries", url_for("system.webhooks"))],
)
POLICY = Look(
    noun="policy",
    plural="Policy",
    about="This site's own rules: sign-up, budgets, review, tools, and how long records are kept.",
    icon="key",
    group="Site",
    sections=[
        Section("People", ["selfRegistration", "personalEndpoints"]),
        Section("Budgets", ["currency", "memberBudget", "userBudget"]),
        Section("Changes", ["secondReviewerPaths", "deployOnly"]),
        Section("Tools", ["privateHosts", "tools"]),
        Section("What models see", ["anonymise"]),
        Section("How long records are kept", ["retention"]),
        Section("Public delivery", ["delivery"]),
    ],
    hints=_policy_hints,
)
