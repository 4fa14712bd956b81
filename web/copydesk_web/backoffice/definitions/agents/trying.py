"""The pane in which an agent is tried, with the values that its form has now."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from flask import get_template_attribute

from copydesk import schemas
from copydesk.agents import rehearsing
from copydesk.conversations.replies import Notice, Reply
from copydesk.errors import InvalidInput
from copydesk.evals.transcript import Edit
from copydesk.runs.run import TRIAL_PAGES, Event, Run, RunRequest
from copydesk_web.backoffice.definitions.agents.look import Trial, check_workflow
from copydesk_web.backoffice.definitions.choices import workflow_named
from copydesk_web.backoffice.definitions.editing import Editing
from copydesk_web.context import actor, site

MAX_SHOWN_PAGES = 20


@dataclass(frozen=True)
class Proposal:
    edit: Edit
    before: dict[str, Any]


def rehearse(editing: Editing) -> Run:
    document, saved = editing.document(), editing.subject.definition
    if document["agentType"] == "orchestrated":
        check_workflow(document["config"])
    try:
        request = _request(schemas.load(Trial, editing.form["trial"].value, "The trial"), document["config"])
    except InvalidInput as error:
        raise schemas.invalid("The trial", {"trial": error.errors}) from error
    if saved and not editing.may_save:
        return rehearsing.start(site(), actor(), request, saved)
    return rehearsing.start(site(), actor(), request, saved, document)


def _request(trial: Trial, config: dict[str, Any]) -> RunRequest:
    workflow = workflow_named(config.get("workflowId"))
    if workflow and workflow.inputs:
        try:
            schemas.load(workflow.inputs, trial.inputs, "The inputs")
        except InvalidInput as error:
            raise schemas.invalid("The trial", {"inputs": error.errors}) from error
    if (
        config["$type"] == "standard"
        and not trial.prompt.strip()
        and not (trial.page and config.get("instructions"))
    ):
        raise schemas.invalid("The trial", {"prompt": ["Say what it should do."]})
    paths = [_path(trial.page)] if trial.page else []
    return RunRequest(agent="", prompt=trial.prompt, paths=paths, inputs=trial.inputs, limit=TRIAL_PAGES)


def _path(typed: str) -> str:
    try:
        page = site().content.find(actor(), typed, "private" if actor().is_member else "site")
    except InvalidInput as error:
        raise schemas.invalid("The trial", {"page": [error.message]}) from error
    if page is None:
        raise schemas.invalid("The trial", {"page": ["There is no page at this path."]})
    return page.path


def pictures(run_id: UUID, after: int) -> Iterator[list[tuple[int, dict[str, str]]]]:
    """Each holds all that there is to show so far, so a page that comes back needs only the latest."""
    batches = site().runs.follow(actor(), run_id)
    draw = get_template_attribute("definitions/rehearsal.html", "rehearsal")

    def drawn() -> Iterator[list[tuple[int, dict[str, str]]]]:
        reply, edits, number = Reply(), list[Event](), 0
        for events in batches:
            reply.take(events)
            edits += (event for event in events if event.type == "rehearsed")
            reply.parts += (
                Notice(f"A real run would stop here and ask: {event.data['text']}")
                for event in events
                if event.type == "run.waiting"
            )
            number = events[-1].number if events else number
            yield [(number, {"html": draw(reply)})] if events and number > after else []
        run = site().runs.get(actor(), run_id)
        items = site().runs.items(actor(), run_id, take=MAX_SHOWN_PAGES).items
        if not items:
            reply.close(run)
        proposals = [_proposal(run, Edit(**event.data)) for event in edits[:MAX_SHOWN_PAGES]]
        yield [(number + 1, {"html": draw(reply, run, items, proposals, len(edits) - len(proposals))})]

    return drawn()


def _proposal(run: Run, edit: Edit) -> Proposal:
    page = site().content.find(actor(), edit.origin, run.request.space or "site") if edit.origin else None
    return Proposal(edit, dict(page.fields) if page else {})
