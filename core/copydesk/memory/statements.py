"""What a user has said in a conversation, as far as it may be noted."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from copydesk.accounts.actor import Actor
from copydesk.agents.agent import AGENT, Agent
from copydesk.conversations.recalling import readable_run
from copydesk.memory.memory import Bookmark
from copydesk.memory.secrets import holds_secret
from copydesk.memory.words import telling_words
from copydesk.runs.run import Run
from copydesk.storage import UnitOfWork

MAX_MESSAGES = 200
MAX_CHARACTERS = 1000
"""Of one message. What runs on for longer has mostly been pasted."""
MAX_PASSAGE_CHARACTERS = 3000
IMPORTED_AGE = timedelta(days=1)
"""How much earlier a message of a client's transcript, which has no date, is taken to have been said."""
_QUOTED = re.compile(r"```.*?(```|\Z)|^[ \t]*>[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")


@dataclass(frozen=True)
class Statement:
    text: str
    said_at: datetime
    roots: tuple[str, ...]


@dataclass(frozen=True)
class Passage:
    """Statements that were made to one agent on one model, and that a small model can read at once."""

    statements: list[Statement]
    last_number: int
    run: Run
    """The turn of the first."""
    agent: Agent


def next_passage(uow: UnitOfWork, actor: Actor, bookmark: Bookmark) -> Passage | None:
    """Only the user's own messages: no reply, tool result or attachment is ever read."""
    settings = uow.memories.settings(actor.id)
    passage: Passage | None = None
    questions = uow.conversations.questions(bookmark.conversation_id, MAX_MESSAGES, with_resumptions=False)
    for place, said in enumerate(questions):
        text = own_words(said.message.text) if said.number > bookmark.number else ""
        # One from a client's transcript was heard in the turn that brought it.
        heard = next((each for each in questions[place:] if not each.is_imported), None) if text else None
        run = readable_run(uow, actor, heard.run_id) if heard else None
        age = IMPORTED_AGE if said.is_imported else timedelta()
        if not (run and settings.admits(run.created_at - age) and (agent := _remembering_agent(uow, run))):
            continue
        earlier = passage.statements if passage else []
        is_full = len(text) + sum(len(each.text) for each in earlier) > MAX_PASSAGE_CHARACTERS
        if passage and (is_full or _listener(run) != _listener(passage.run)):
            break
        statements = [*earlier, Statement(text, run.created_at, run.roots)]
        passage = Passage(statements, said.number, passage.run if passage else run, agent)
    return passage


def own_words(text: str) -> str:
    """Without quotations, code, or a sentence that holds a secret. Empty if too little is left."""
    sentences = _SENTENCE_END.split(_QUOTED.sub("\n", text[: MAX_CHARACTERS * 20]).strip())
    kept, room = [], MAX_CHARACTERS
    for sentence in sentences:
        if (room := room - len(sentence)) < 0:
            break
        if not holds_secret(sentence):
            kept.append(sentence)
    words = " ".join(" ".join(kept).split())
    return words if len(words) >= 8 and telling_words(words) else ""


def _remembering_agent(uow: UnitOfWork, run: Run) -> Agent | None:
    """The turn's agent, if it had a memory then and has one now."""
    had_memory = run.turn and run.turn.uses_memory and run.definition["config"].get("usesMemory")
    was_blocked = run.error and run.error.code == "blocked"
    record = uow.definitions.by_id(run.agent_id) if had_memory and not was_blocked else None
    agent = AGENT.definition(record).body if record else None
    return agent if agent and agent.uses_memory else None


def _listener(run: Run) -> tuple[object, ...]:
    return run.agent_id, run.request.profile
