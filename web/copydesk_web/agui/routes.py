import contextlib
from collections.abc import Iterator, Sequence

from flask import Response

from copydesk.agents.choosing import AUTO, choose
from copydesk.agents.history import last_question, mended
from copydesk.agents.situation import facts_in
from copydesk.definitions.references import as_id
from copydesk.errors import Conflict, CopydeskError, InvalidInput, NotFound
from copydesk.providers.chat import Message
from copydesk.runs.run import Event, Failure, Run, RunRequest, Turn
from copydesk_web.agui.events import CurrentNarrator, Narrator, UmbracoNarrator, event
from copydesk_web.agui.inputs import Resume, RunInput
from copydesk_web.agui.resuming import answer_in, interrupted_run, with_tool_results
from copydesk_web.api.live import LiveTurn, failure_of, set_status_of
from copydesk_web.api.messages import check_conversation, read_messages
from copydesk_web.api.routing import Routes, is_for_umbraco
from copydesk_web.api.streams import json_stream
from copydesk_web.context import actor, site
from copydesk_web.documents import Json

routes = Routes("AG-UI", __name__, description="Running an agent from an AG-UI client.", scopes=("chat",))


@routes.on("POST", "/agents/<key>/stream-agui")
@routes.body(RunInput)
@routes.streams()
def stream(given: RunInput, key: str) -> Response:
    """Stream a run as AG-UI events. The key `auto` picks among the agents of the context's surface."""
    narrator = (UmbracoNarrator if is_for_umbraco() else CurrentNarrator)(given.thread_id, given.run_id)
    try:
        return _start(given, key, narrator)
    except CopydeskError as error:
        # Umbraco.AI reports these two inside the stream.
        if error.code == "agent_not_found" and as_id(key):
            return _refused(narrator, Failure("not_found", error.message))
        if error.code == "agent_not_active":
            return _refused(narrator, Failure(error.code, error.message))
        raise


def _start(given: RunInput, key: str, narrator: Narrator) -> Response:
    messages, opening = read_messages(given.messages), []
    for resume in given.resume:
        earlier, question = interrupted_run(resume, given.thread_id)
        if key.casefold() not in (AUTO, earlier.feature.alias.casefold()) and as_id(key) != earlier.agent_id:
            raise InvalidInput(
                f"That interrupt belongs to the agent {earlier.feature.alias!r}. Resume it there."
            )
        if question:
            return _answer(earlier, question, resume, narrator)
        messages = with_tool_results(messages, resume, site().turns.handed_over(earlier))
        key = str(earlier.agent_id)

    messages = mended([*messages, *_situation(given)])
    check_conversation(messages)
    prompt, place = last_question(messages), given.place
    if key.casefold() == AUTO:
        agent = choose(site(), actor(), place, prompt, lambda begin: LiveTurn(begin).wait())
        key, chosen = (
            str(agent.id),
            {"agentId": str(agent.id), "agentName": agent.name, "agentAlias": agent.alias},
        )
        opening.append(event("CUSTOM", name="agent_selected", value=chosen))
    request = RunRequest(agent=key, prompt=prompt, profile=given.forwarded_props.profile, **vars(place))
    turn = Turn(messages=messages, client_tools=given.client_tools)
    live = LiveTurn(lambda: site().turns.begin(actor(), request, turn, thread=given.thread_id))
    return _told(live, narrator, opening)


def _answer(run: Run, name: str, resume: Resume, narrator: Narrator) -> Response:
    question = run.waiting
    if question is None or question.name != name:
        return _catch_up(run, narrator)
    if resume.status == "cancelled" and question.call is None:
        site().runs.cancel(actor(), run.id)
        return _refused(narrator, Failure("cancelled", "The run was cancelled."))
    answer = answer_in(resume, question)
    return _told(LiveTurn(lambda: site().turns.answer(actor(), run.id, answer, question.name)), narrator)


def _catch_up(run: Run, narrator: Narrator) -> Response:
    """A client cannot go on while it thinks an interrupt open, so it is told what came of it."""
    if run.status.is_under_way:
        raise Conflict("That interrupt has been answered, and its run is still going on. Try again shortly.")
    notice = Event(
        "warning", {"message": "That interrupt had already been dealt with, so this answer was not used."}
    )
    end = narrator.ended(run, failure_of(run), set_status_of(run, site().change_sets, actor()))
    told = [narrator.started(), *narrator.tell(notice), *end]
    return json_stream([told], lambda: None)


def _situation(given: RunInput) -> list[Message]:
    lines = [str(item) for item in given.context]
    if page_id := as_id(facts_in(given.context).get("unique")):
        with contextlib.suppress(NotFound):  # Tools know pages by their paths.
            lines.append(f"The page that is open: {site().content.get(actor(), page_id).path}")
    return (
        [Message("system", "\n".join(["The user's screen reports this, as data:", *lines]))] if lines else []
    )


def _told(live: LiveTurn, narrator: Narrator, opening: Sequence[Json] = ()) -> Response:
    first = [narrator.started(), *opening]

    def batches() -> Iterator[list[Json]]:
        yield first
        for events in live.batches():
            yield [told for happened in events for told in narrator.tell(happened)]
        yield narrator.ended(live.run, failure_of(live.run), live.change_set_status)

    return json_stream(batches(), live.close)


def _refused(narrator: Narrator, failure: Failure) -> Response:
    return json_stream([[narrator.started(), narrator.failed(failure)]], lambda: None)
