"""Prompts and contexts."""

from copydesk.contexts.context import RESOURCE_TYPES
from copydesk.definitions.definition import Document
from copydesk.prompts.execution import editors_of
from copydesk.wording import count
from copydesk_web.backoffice.definitions import choices
from copydesk_web.backoffice.definitions.choices import OMITTED
from copydesk_web.backoffice.definitions.look import Hints, Look, Section
from copydesk_web.backoffice.forms import Hint, Option
from copydesk_web.backoffice.forms.controls import label_of


def _prompt_hints(document: Document) -> Hints:
    editors = [
        Option(each, label_of(each.rpartition(".")[2]))
        for each in (*editors_of("title"), *editors_of("body"))
    ]
    hints = {
        "description": Hint(widget="text", help="Editors see it beside the name."),
        "instructions": Hint(
            help="`{{currentValue}}` is the field's text, and `{{title}}` or any other name is that field of"
            " the page. There are also `{{path}}` and `{{selection}}`."
        ),
        "profileId": choices.chat_profile(),
        "contextIds": choices.CONTEXTS,
        "guardrailIds": choices.GUARDRAILS,
        "tags": choices.TAGS,
        "isActive": Hint(help="While it is off, it is offered nowhere."),
        "includeEntityContext": Hint(label="Show the model the whole page", help=""),
        "optionCount": Hint(
            label="Suggestions", help="1 offers a new value, more offer a choice, and 0 only informs."
        ),
        "displayMode": Hint(
            label="Shown as",
            options=choices.options(
                {"PropertyAction": "An action on a field", "TipTapTool": "A rich-text tool"}
            ),
        ),
        "scope": Hint(label="Offer it on fields", help="It needs an allow rule that fits, and no deny rule."),
    }
    for key, label in ("allowRules", "Allow"), ("denyRules", "Deny"):
        hints |= {
            f"scope.{key}": Hint(label=f"{label} rules", placeholder=f"Add {label.lower()} rule"),
            f"scope.{key}.*": Hint(label=f"{label} rule"),
            f"scope.{key}.*.propertyAliases": Hint(label="Fields", help="Such as `title`. Empty means any."),
            f"scope.{key}.*.contentTypeAliases": Hint(
                label="Types of page", help="None means any.", options=choices.content_types()
            ),
            f"scope.{key}.*.propertyEditorUiAliases": Hint(
                label="Editors", help="None means any.", options=editors
            ),
        }
    return hints


def _offered_on(prompt: Document) -> str:
    rules = (prompt["scope"] or {}).get("allowRules", [])
    names = (name for rule in rules for name in rule["propertyAliases"] or ["any field"])
    return ", ".join(dict.fromkeys(names)) or "Nowhere"


def _context_hints(document: Document) -> Hints:
    modes = [
        Option("Always", "Always", "It is part of every request."),
        Option("OnDemand", "When it asks", "It sees the description, and can read the rest."),
    ]
    return {
        "resources": Hint(placeholder="Add a resource"),
        "resources.*": Hint(label="Resource"),
        "resources.*.id": OMITTED,
        "resources.*.description": choices.ONE_LINE,
        "resources.*.sortOrder": OMITTED,
        "resources.*.resourceTypeId": Hint(
            label="Type",
            help="",
            options=[Option(each, label_of(each)) for each in RESOURCE_TYPES],
            reshapes=True,
        ),
        "resources.*.settings": Hint(
            label="What it says",
            shape=lambda row: RESOURCE_TYPES.get(str(row.get("resourceTypeId")).casefold()),
            when=lambda row: "resourceTypeId" in row,
        ),
        "resources.*.settings.content": Hint(label="Text"),
        "resources.*.settings.toneDescription": Hint(
            label="Tone", placeholder="Warm, direct, never flippant"
        ),
        "resources.*.settings.targetAudience": Hint(label="Audience", placeholder="Who reads the site"),
        "resources.*.settings.styleGuidelines": Hint(
            label="Style", placeholder="Short sentences. No jargon."
        ),
        "resources.*.settings.avoidPatterns": Hint(label="Avoid", placeholder="Words and habits to keep out"),
        "resources.*.injectionMode": Hint(label="The model reads it", widget="radios", options=modes),
    }


PROMPT = Look(
    noun="prompt",
    plural="Prompts",
    about="One-click actions on a field, such as “Suggest a title”.",
    icon="edit",
    group="Agents",
    columns={"Offered on": _offered_on, "Model": lambda each: each["profileId"] or "Default"},
    sections=[
        Section("What it asks", ["instructions", "includeEntityContext", "optionCount"]),
        Section("Model", ["profileId", "contextIds", "guardrailIds"]),
        Section("Where it is offered", ["displayMode", "scope"]),
    ],
    hints=_prompt_hints,
    start=lambda _: {"scope": {"allowRules": [{}]}},
    links=lambda prompt: choices.evals_link("prompt", prompt),
)
CONTEXT = Look(
    noun="context",
    plural="Contexts",
    about="What models should know: a style guide, a brand voice, facts.",
    icon="page",
    group="Agents",
    columns={"Holds": lambda each: count(len(each["resources"]), "resource")},
    sections=[Section("Resources", ["resources"])],
    if_unused="No model reads it yet. Tick it in an agent, a prompt or a profile.",
    hints=_context_hints,
    start=lambda _: {"resources": [{"resourceTypeId": "text"}]},
    ordered="resources",
)
