"""From a case to the turn that rehearses it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from copydesk.agents.agent import Agent
from copydesk.anonymising.settings import Anonymisation
from copydesk.content.items import Item
from copydesk.content.reach import SITE
from copydesk.errors import InvalidInput
from copydesk.evals.cases import Case
from copydesk.evals.tasks import AgentTask, EntityContext, MockEntity, PromptTask
from copydesk.merging.diff import as_text
from copydesk.prompts.execution import FieldRequest, as_agent, messages_for
from copydesk.prompts.prompt import Prompt
from copydesk.providers.chat import Message

FindPage = Callable[[FieldRequest], Item]


@dataclass(frozen=True)
class Opening:
    agent: Agent
    messages: list[Message]
    """The last is the user's. A sweep and a workflow get only that one, as their prompt."""
    each: list[str] = field(default_factory=list)
    limit: int | None = None
    inputs: dict[str, Any] = field(default_factory=dict)
    anonymisation: Anonymisation | None = None


def opening_of(case: Case, find_page: FindPage) -> Opening:
    match case.target, case.test.body.task(case.variation):
        case Agent() as agent, AgentTask() as task:
            return Opening(case.varied(agent), _conversation(task), task.each, task.limit, task.inputs)
        case Prompt() as prompt, PromptTask() as task:
            return Opening(case.varied(as_agent(prompt)), _field_question(prompt, task, find_page))
    raise InvalidInput(
        f"The target of the test {case.test.alias!r} is no {case.test.body.test_feature_id}."
        " Correct its testTargetId."
    )


def _conversation(task: AgentTask) -> list[Message]:
    messages = [Message(said.role, said.content) for said in task.messages] or [Message("user", task.message)]
    if mock := task.entity_context.mock_entity:
        return [Message("system", f"The user is looking at this page: {as_text(mock.fields)}"), *messages]
    return messages


def _field_question(prompt: Prompt, task: PromptTask, find_page: FindPage) -> list[Message]:
    mock = None if task.path or task.entity_id else _mock_page(task.entity_context)
    wanted = FieldRequest(
        entity_id=task.entity_id,
        path=mock.path if mock else task.path,
        property_alias=task.property_alias,
        entity_type=task.entity_context.entity_type,
        culture=task.culture,
        segment=task.segment,
        variables=task.variables,
    )
    return messages_for(prompt, mock or find_page(wanted), wanted)


def _mock_page(context: EntityContext) -> Item:
    mock = context.mock_entity or MockEntity()
    page_type = mock.data.content_type or context.entity_sub_type or "page"
    return Item(id=UUID(int=0), space=SITE, path="/mock", type=page_type, fields=mock.fields)
