"""A question and what came of it, as its user reads them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.content.items import Item
from copydesk.conversations.conversation import Attachment, Said
from copydesk.conversations.recalling import readable_run
from copydesk.conversations.recording import reply_of
from copydesk.conversations.replies import Reply, Text
from copydesk.runs.citations import Retrieved, with_citations
from copydesk.runs.journal import MAX_LOGGED_CHARACTERS
from copydesk.runs.run import SOURCES, Event, Run
from copydesk.storage import UnitOfWork
from copydesk.values import is_storable


@dataclass(frozen=True, kw_only=True)
class Exchange:
    question: Said
    uploads: list[Attachment]
    run: Run | None
    """None if it was imported. None, and the reply empty, once the user no longer reaches all it read."""
    agent_name: str
    reply: Reply
    pages: list[Item]
    """Those that the reply cites, or that its tools worked on."""


def latest_exchanges(uow: UnitOfWork, actor: Actor, conversation_id: UUID, take: int) -> list[Exchange]:
    questions = uow.conversations.questions(conversation_id, take)
    uploads = uow.uploads.by_ids({each for question in questions for each in question.upload_ids})
    exchanges: list[Exchange] = []
    for question in questions:
        if exchanges and exchanges[-1].reply.is_handed_over:
            exchanges[-1].reply.take(_results(uow.conversations.of_turn(conversation_id, question.run_id)))
        run = readable_run(uow, actor, question.run_id)
        agent = uow.definitions.by_id(run.agent_id) if run else None
        reply = reply_of(uow, run) if run else Reply()
        if question.is_imported:
            said = (each.message for each in uow.conversations.of_turn(conversation_id, question.run_id))
            reply.parts += [Text(each.text) for each in said if each.role == "assistant" and each.text]
        exchanges.append(
            Exchange(
                question=question,
                uploads=[uploads[each] for each in question.upload_ids if each in uploads],
                run=run,
                agent_name=agent.name if agent else "Agent",
                reply=reply,
                pages=_pages_used(uow, actor, run, reply) if run and reply.calls else [],
            )
        )
    return exchanges


def _results(turn: Sequence[Said]) -> Iterator[Event]:
    """A client sends the results of its own tools with the next turn, so the caller's log lacks them."""
    for result in (each.message for each in turn if each.message.role == "tool"):
        text = result.text[:MAX_LOGGED_CHARACTERS]
        yield Event("tool.result", {"id": result.tool_call_id, "text": text, "failed": False})


def _pages_used(uow: UnitOfWork, actor: Actor, run: Run, reply: Reply) -> list[Item]:
    record = uow.runs.steps(run.id).get(SOURCES)
    found = with_citations([Retrieved(**each) for each in record.output], run.output) if record else []
    wanted = [(source.space, source.path) for source in found if source.cited]
    for call in reply.calls:
        path = call.values.get("path")
        # A listing shows only titles.
        if isinstance(path, str) and is_storable(path) and not call.failed and call.name != "list_content":
            wanted.append((run.request.space or "site", f"/{path.strip('/')}"))
    pages = {
        (space, path): page
        for space in {space for space, _ in wanted}
        for path, page in uow.content.at_paths(actor.reach(space), {path for _, path in wanted}).items()
    }
    return [pages[key] for key in dict.fromkeys(wanted) if key in pages]
