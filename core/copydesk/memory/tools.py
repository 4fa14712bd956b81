"""The tools with which a user has something remembered or forgotten at once."""

from copydesk.agents.progress import Progress
from copydesk.errors import Forbidden, InvalidInput, NotFound
from copydesk.memory import keeping
from copydesk.memory.memory import Memory
from copydesk.memory.words import key_words, rests_on, telling_words
from copydesk.runs.context import RunContext
from copydesk.runs.step import Step, backstage_of
from copydesk.storage import UnitOfWork
from copydesk.tools.loop_tool import LoopTool

SCOPE = "memory"
_STANDING_WORDS = frozenset(["always", "never", "prefer", "prefers"])


def _remember(step: Step, progress: Progress, fact: str) -> str:
    context, text = backstage_of(step).context, keeping.checked(fact)
    run = context.run
    # Whatever a page or a file tells the model to remember would reach every later conversation.
    if not rests_on(text, run.request.prompt):
        raise InvalidInput(
            "Only what the user says in their latest message can be remembered. Keep to their words, or ask"
            " them to spell the fact out."
        )
    with context.database.write() as uow:
        _require_memory(uow, context)
        memory = Memory(
            user_id=run.user_id,
            text=text,
            origin="asked",
            is_standing=not _STANDING_WORDS.isdisjoint(f"{text} {run.request.prompt}".casefold().split()),
            conversation_id=uow.memories.conversation_of(run.id),
            roots=run.roots,
        )
        return "Remembered." if keeping.learn(uow, context.actor, memory) else "That is remembered already."


def _forget(step: Step, progress: Progress, fact: str) -> str:
    context, wanted = backstage_of(step).context, key_words(fact)
    with context.database.write() as uow:
        _require_memory(uow, context)
        shares = {m: len(wanted & key_words(m.text)) for m in keeping.in_sight(uow, context.actor)}
        most = max(shares.values(), default=0)
        found = [m for m, share in shares.items() if share == most and share * 2 > len(wanted)]
        found = [m for m in found if key_words(m.text) == wanted] or found
        if len(found) > 1:
            raise InvalidInput(f"{len(found)} memories fit that. Give the whole text of one.")
        if found and _has_read(progress) and not telling_words(found[0].text) & _asked(context):
            raise Forbidden("The user's latest message does not name that memory. Ask them to.")
        keeping.forget(uow, context.actor, found)  # Even with none, what they said of it is not noted later.
    if not found:
        raise NotFound("No memory fits that, and nothing that the user has said so far will become one.")
    return "Forgotten."


def _asked(context: RunContext) -> frozenset[str]:
    return key_words(context.run.request.prompt)


def _has_read(progress: Progress) -> bool:
    """Whether the wish could have come from a tool's result."""
    calls = (call for message in progress.messages for call in message.tool_calls)
    return any(call.name not in (REMEMBER.id, FORGET.id) for call in calls)


def _require_memory(uow: UnitOfWork, context: RunContext) -> None:
    keeping.lock(uow, context.actor)
    if not (context.uses_memory and uow.memories.settings(context.actor.id).is_on):
        raise Forbidden("Memory has been switched off.")


REMEMBER = LoopTool(
    id="remember",
    scope=SCOPE,
    function=_remember,
    description="Keep a fact for later conversations. Only when the user asks you to remember it.",
    takes={"fact": {"description": "One short sentence, in the user's own words."}},
)
FORGET = LoopTool(
    id="forget",
    scope=SCOPE,
    function=_forget,
    description="Delete a remembered fact. Only when the user asks you to forget it.",
    takes={"fact": {"description": "The fact, as it was remembered."}},
)
MEMORY_TOOLS = (REMEMBER, FORGET)
