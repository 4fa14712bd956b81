"""A chat model that is shown placeholders, and seems to everyone else to have seen the real thing."""

import dataclasses
import json
from collections.abc import Callable

from copydesk.anonymising.echoes import Echoes, KeptEchoes
from copydesk.anonymising.inventions import INVENTED
from copydesk.anonymising.requests import hidden_request, restored_reply
from copydesk.anonymising.stream import RestoredStream
from copydesk.anonymising.veil import Veils
from copydesk.errors import ModelError
from copydesk.providers.chat import ChatReply, ChatRequest, ModelCall, estimate_tokens
from copydesk.providers.constrained import with_system_text
from copydesk.providers.provider import ChatModel
from copydesk.providers.window import fit_messages, spelled_out

# A small model would copy a whole example, and if they are called codes, it starts to program.
GUIDE = (
    "Copy words such as NAME_ or EMAIL_ and their six digits exactly as they are written."
    " Each stands for a real name or detail."
)
_GUIDE_TOKENS = estimate_tokens(GUIDE) + 16


class AnonymisedModel(ChatModel):
    def __init__(
        self,
        model: ChatModel,
        prepare_veils: Callable[[ModelCall], Veils],
        echoes: Echoes | KeptEchoes,
        window: int | None,
        *,
        images: bool,
    ) -> None:
        self._model = model
        self._prepare_veils = prepare_veils
        self._echoes = echoes
        self._profiles_window = window
        self._sends_images = images
        self._prepared: tuple[Veils, ModelCall] | None = None
        self._take_on_traits()

    def prepare(self, call: ModelCall) -> None:
        veils = self._prepare_veils(call)
        self._model.prepare(call)
        self._prepared = veils, call
        self._take_on_traits()

    def calls_tools_in(self, request: ChatRequest) -> bool:
        return self._model.calls_tools_in(request)

    def count_tokens(self, text: str) -> int:
        """Of the text as it will be sent. One that is too long anyway is not worth searching."""
        size = self._model.count_tokens(text)
        if self._prepared is None or (self.window and size > self.window):
            return size
        veils, call = self._prepared
        hidden = veils(call).hide_alone(text)
        return size if hidden == text else self._model.count_tokens(hidden)

    def chat(self, request: ChatRequest, call: ModelCall) -> ChatReply:
        veils = self._prepared[0] if self._prepared else self._prepare_veils(call)
        veil = veils(call)
        veil.learn(self._echoes.latest())
        sent, placeholders = hidden_request(self._without_images(request), veil), veil.placeholders
        if placeholders.values:
            sent = dataclasses.replace(sent, messages=with_system_text(sent.messages, GUIDE))
            sent = self._within_window(sent, call)
        call.audit({"anonymised": placeholders.counts})
        is_json = request.schema is not None
        stream = RestoredStream(placeholders, call.on_text, in_json=is_json)
        reply = self._model.chat(sent, dataclasses.replace(call, on_text=stream.feed))
        stream.finish()
        self._echoes.add(placeholders.values_in(spelled_out(reply.message)))
        message = restored_reply(reply.message, placeholders, is_json=is_json)
        if invented := sorted(placeholders.invented):
            call.audit({INVENTED: invented})
            call.warn(f"The model made up {', '.join(invented[:3])}: a placeholder that stands for nothing.")
        return dataclasses.replace(reply, message=message)

    @property
    def _whole_window(self) -> int | None:
        return self._model.window or self._profiles_window

    def _take_on_traits(self) -> None:
        self.window = self._whole_window and max(self._whole_window - _GUIDE_TOKENS, 1)
        self.calls_tools = self._model.calls_tools
        self.sees_images = self._model.sees_images and self._sends_images
        self.concurrency = self._model.concurrency

    def _without_images(self, request: ChatRequest) -> ChatRequest:
        if self._sends_images:
            return request
        messages = [dataclasses.replace(message, images=()) for message in request.messages]
        return dataclasses.replace(request, messages=messages)

    def _within_window(self, request: ChatRequest, call: ModelCall) -> ChatRequest:
        """Each message was measured alone, and has grown if another gave away a name in it."""
        if not (window := self._whole_window):
            return request
        count = self._model.count_tokens
        reply = min(request.max_tokens or window // 4, window // 2)
        room = window - (count(json.dumps([vars(tool) for tool in request.tools])) if request.tools else 0)
        messages = fit_messages(request.messages, room - reply, count)
        if not (messages := messages or fit_messages(request.messages, room - reply // 2, count)):
            raise ModelError(
                f"With its placeholders, the prompt does not fit the model's window of {window:,} tokens."
                " Shorten it, or raise the profile's contextWindow.",
                code="too_long",
            )
        if messages != list(request.messages):
            call.warn(f"The model saw only part of what it read: its window is {window:,} tokens.")
        return dataclasses.replace(request, messages=messages)
