"""A model for graders. Each call is a turn of its own, so that it is metered and audited like any other."""

import contextlib
from typing import Any
from uuid import UUID

from copydesk.agents.agent import Agent, StandardConfig
from copydesk.cancellation import Cancellation
from copydesk.errors import ModelError
from copydesk.evals.openings import Opening
from copydesk.evals.rehearsal import Stage
from copydesk.guardrails.guard import Guard
from copydesk.providers.chat import ChatReply, ChatRequest, Message, ModelCall, Usage
from copydesk.providers.link import ModelLink, Models
from copydesk.providers.meter import Receipt
from copydesk.providers.model import Model
from copydesk.providers.provider import ChatModel
from copydesk.runs.run import Run


class Judges:
    """Those of one case."""

    def __init__(self, stage: Stage, models: Models, cancellation: Cancellation, judged: Agent) -> None:
        self.runs: list[Run] = []
        self._stage = stage
        self._models = models
        self._judged = judged
        self._call = ModelCall(cancellation=cancellation)

    def model(self, profile_id: UUID | None) -> Model:
        try:
            hiding = self._models.link(self._judged.profile_id).anonymisation
        except ModelError:  # It has run, so it is a workflow that needs no model.
            hiding = None
        link = self._models.link(profile_id, hiding)
        through_turns = ModelLink(link.profile, _Turning(link, self._stage, self.runs))
        return Model(through_turns, self._call, _AlreadyMetered(), Guard((), self.model, lambda _: None))


class _Turning(ChatModel):
    """Has the window of a profile's model, and reaches it through turns."""

    def __init__(self, link: ModelLink, stage: Stage, runs: list[Run]) -> None:
        self._link = link
        self._stage = stage
        self._runs = runs

    def prepare(self, call: ModelCall) -> None:
        self.window = self._link.prepared(call).window

    def count_tokens(self, text: str) -> int:
        return self._link.model.count_tokens(text)

    def chat(self, request: ChatRequest, call: ModelCall) -> ChatReply:
        config = StandardConfig(output_schema=None if request.schema is None else dict(request.schema))
        agent = Agent(profile_id=self._link.profile.id, config=config)
        opening = Opening(agent, list(request.messages), anonymisation=self._link.anonymisation)
        turn = self._stage.rehearse(opening, call.cancellation, uses_tools=False)
        self._runs.append(turn.run)
        if failure := turn.failure or turn.run.error:
            raise ModelError(f"The judge gave no verdict. {failure.message}", code=failure.code)
        return ChatReply(message=Message("assistant", turn.transcript.final_output), finish_reason="stop")


class _AlreadyMetered:
    def emit(self, event_type: str, /, **data: Any) -> None:
        pass

    def note(self, text: str) -> None:
        pass

    def allowance(self, link: ModelLink, expected: Usage) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def model_call(self, link: ModelLink, prompt: str | None) -> contextlib.AbstractContextManager[Receipt]:
        return contextlib.nullcontext(Receipt())
