"""Guardrails, which check every run, and tests, which check an agent or a prompt before it is trusted."""

from flask import url_for

from copydesk.agents.agent import AGENT, OrchestratedConfig
from copydesk.definitions.definition import Document
from copydesk.evals.tasks import TASKS
from copydesk.wording import count
from copydesk_web.backoffice.definitions import choices
from copydesk_web.backoffice.definitions.choices import OMITTED
from copydesk_web.backoffice.definitions.look import Hints, Look, Section, Variety
from copydesk_web.backoffice.forms import Hint, Option
from copydesk_web.backoffice.forms.options import definition_options
from copydesk_web.context import actor, site

_ACTIONS = (
    Option("Block", "Block", "The text is stopped."),
    Option("Redact", "Redact", "What was found is blacked out."),
    Option("Warn", "Warn", "The text passes, with a warning."),
)
_PHASES = (Option("PreGenerate", "What goes to the model"), Option("PostGenerate", "What the model writes"))
_TARGETS = (
    Option("agent", "Agent test", "Ask it something, or let it loose on a few pages. Nothing is staged."),
    Option("prompt", "Prompt test", "Run it on one field of a page."),
)


def _config_hints(at: str) -> Hints:
    """For what evaluators and graders set."""
    return {
        f"{at}.profileId": choices.chat_profile("Judge"),
        f"{at}.searchPattern": Hint(label="Phrase", widget="text"),
        f"{at}.pattern": choices.ONE_LINE,
        f"{at}.evaluationCriteria": Hint(label="Criteria"),
    }


def _guardrail_hints(document: Document) -> Hints:
    evaluators = site().registry.evaluators
    return _config_hints("rules.*.config") | {
        "rules": Hint(placeholder="Add a rule"),
        "rules.*": Hint(label="Rule"),
        "rules.*.id": OMITTED,
        "rules.*.sortOrder": OMITTED,
        "rules.*.evaluatorId": Hint(
            label="Acts if the text", options=choices.offered(evaluators), reshapes=True
        ),
        "rules.*.phase": Hint(label="Looks at", widget="radios", options=_PHASES),
        "rules.*.action": Hint(widget="radios", options=_ACTIONS),
        "rules.*.config": Hint(
            label="What it looks for",
            help="",
            shape=choices.shape_by("evaluatorId", evaluators, "config"),
            when=lambda row: "evaluatorId" in row,
        ),
    }


def _inputs(document: Document) -> Hint:
    target = choices.current(document, "testTargetId")
    agent = site().definitions.find(actor(), AGENT, target) if target else None
    if agent is None or not isinstance(agent.body.config, OrchestratedConfig):
        return OMITTED
    workflow = choices.workflow_named(agent.body.config.workflow_id)
    if workflow is None:
        return Hint()
    return Hint(shape=lambda _: workflow.inputs) if workflow.inputs else OMITTED


def _task_hints(at: str, inputs: Hint) -> Hints:
    mock = f"{at}.entityContext.mockEntity"
    return {
        f"{at}.message": Hint(help="What a user would type."),
        f"{at}.messages": Hint(
            label="A conversation instead", help="", placeholder="Add a message", folded=True
        ),
        f"{at}.messages.*": Hint(label="Message"),
        f"{at}.each": Hint(
            label="Pages to work on", help="Selectors, such as `under:/news`. Empty means none."
        ),
        f"{at}.limit": Hint(label="Most pages", help=""),
        f"{at}.inputs": inputs,
        f"{at}.threadId": OMITTED,
        f"{at}.entityId": OMITTED,
        f"{at}.propertyAlias": Hint(label="Field", help="Such as `title`."),
        f"{at}.path": Hint(
            label="Page", widget="text", help="Its path. Without one, the made-up page below."
        ),
        f"{at}.culture": Hint(label="Language"),
        f"{at}.variables": Hint(label="More values for slots", help="By their names.", folded=True),
        f"{at}.entityContext": Hint(label="A made-up page", folded=True),
        f"{at}.entityContext.entitySubType": Hint(label="Type of page"),
        mock: Hint(label="Make up a page", help="It exists only in this test."),
        f"{mock}.name": Hint(label="Title"),
        f"{mock}.data": Hint(label="What it holds"),
        f"{mock}.data.properties": Hint(label="Fields", placeholder="Add a field"),
        f"{mock}.data.properties.*": Hint(label="Field"),
        f"{mock}.data.properties.*.alias": Hint(label="Name"),
        f"{mock}.data.properties.*.value": Hint(widget="textarea"),
    }


def _grader_hints() -> Hints:
    graders, evaluators = site().registry.graders, site().registry.evaluators
    severities = {"Error": "Fail the run", "Warning": "Warn", "Info": "Only note it"}
    return {
        **_config_hints("graders.*.config"),
        **_config_hints("graders.*.config.evaluatorConfig"),
        "graders": Hint(placeholder="Add a check"),
        "graders.*": Hint(label="Check"),
        "graders.*.id": OMITTED,
        "graders.*.description": choices.ONE_LINE,
        "graders.*.config.path": Hint(label="Page", widget="text"),
        "graders.*.config.equals": Hint(placeholder='"A text in quotes", or a number', folded=True),
        "graders.*.config.none": Hint(label="Expect no such edit", help=""),
        "graders.*.graderTypeId": Hint(label="Passes if it", options=choices.offered(graders), reshapes=True),
        "graders.*.config": Hint(
            label="What it expects",
            help="",
            shape=choices.shape_by("graderTypeId", graders, "config"),
            when=lambda row: "graderTypeId" in row,
        ),
        "graders.*.config.evaluatorId": Hint(options=choices.offered(evaluators), reshapes=True),
        "graders.*.config.evaluatorConfig": Hint(
            label="What it looks for",
            shape=choices.shape_by("evaluatorId", evaluators, "config"),
            when=lambda config: config.get("evaluatorId", "") is not None,
        ),
        "graders.*.negate": Hint(label="Expect the opposite"),
        "graders.*.severity": Hint(label="If it fails", help="", options=choices.options(severities)),
    }


def _test_hints(document: Document) -> Hints:
    feature, inputs = document["testFeatureId"], _inputs(document)
    return {
        **_grader_hints(),
        **_task_hints("testFeatureConfig", inputs),
        **_task_hints("variations.*.testFeatureConfig", inputs),
        "testTargetId": Hint(label=feature.capitalize(), options=definition_options(feature), reshapes=True),
        "profileId": choices.chat_profile(placeholder=f"The {feature}'s own"),
        "contextIds": Hint(help=f"If you choose any, they replace the {feature}'s own."),
        "testFeatureConfig": Hint(label="What it is asked", help="", shape=lambda _: TASKS[feature]),
        "runCount": Hint(
            label="Runs", help="A model answers differently each time. More runs show how much."
        ),
        "tags": Hint(help="Tests with one tag can be run together.", folded=True),
        "description": choices.ONE_LINE,
        "variations": Hint(placeholder="Add a variation"),
        "variations.*": Hint(label="Variation"),
        "variations.*.id": OMITTED,
        "variations.*.description": choices.ONE_LINE,
        "variations.*.profileId": choices.chat_profile(placeholder="As in the test"),
        "variations.*.contextIds": Hint(help="None means as in the test."),
        "variations.*.runCount": Hint(label="Runs", placeholder="As in the test"),
        "variations.*.testFeatureConfig": Hint(
            label="Ask it differently",
            help="What you leave alone is as in the test.",
            shape=lambda _: TASKS[feature],
            folded=True,
        ),
    }


GUARDRAIL = Look(
    noun="guardrail",
    plural="Guardrails",
    about="Rules that block, redact or flag what goes to a model or comes back.",
    icon="lock",
    group="Agents",
    columns={"Rules": lambda each: ", ".join(rule["name"] for rule in each["rules"])},
    sections=[Section("Rules", ["rules"], "They apply to the agents, prompts and profiles that name it.")],
    if_unused="It checks nothing yet. Tick it in an agent, a prompt or a profile.",
    hints=_guardrail_hints,
    start=lambda _: {"rules": [{}]},
    ordered="rules",
)
TEST = Look(
    noun="test",
    plural="Tests",
    about="A task for an agent or a prompt, and checks on how it does.",
    icon="flask",
    group="Agents",
    variety=Variety("testFeatureId", "Type", "What does it test?", lambda: _TARGETS),
    columns={
        "Target": lambda each: each["testTargetId"],
        "Has": lambda each: count(len(each["graders"]), "check"),
    },
    sections=[
        Section("Task", ["testTargetId", "testFeatureConfig"]),
        Section("Checks", ["graders"]),
        Section("Running it", ["runCount", "profileId", "contextIds"]),
        Section("Variations", ["variations"], "The same test with another model or wording, side by side."),
    ],
    hints=_test_hints,
    start=lambda _: {"graders": [{}]},
    links=lambda test: [("Results", url_for("eval_pages.test", key=test.id))],
)
