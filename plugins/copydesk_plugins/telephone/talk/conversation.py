"""A caller and the agent take turns, in a session that lasts as long as the call."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from uuid import UUID

from copydesk import Caller, CopydeskError, InvalidInput, Reply
from copydesk_plugins.telephone.background import in_thread
from copydesk_plugins.telephone.media.stream import Stream
from copydesk_plugins.telephone.talk.sentences import Sentences
from copydesk_plugins.telephone.talk.voice import Mouthpiece

INSTRUCTIONS = (
    "You are on a telephone call. The user's words were transcribed and may hold mistakes, and yours are read"
    " aloud. Answer in {language}, in a few short sentences, without Markdown, lists or links."
)
_LOOK_SECONDS = 0.5
_MODEL_PAUSE_SECONDS = 0.5

log = logging.getLogger(__name__)


class Conversation:
    """`find_caller` is asked for each turn, since a user's rights may change during a call.

    `show` learns what it is doing, and how many turns there have been.
    """

    def __init__(
        self,
        find_caller: Callable[[], Caller],
        stream: Stream,
        mouth: Mouthpiece,
        show: Callable[[str, int], None],
    ) -> None:
        self._find_caller = find_caller
        self._stream = stream
        self._mouth = mouth
        self._prompts = mouth.voice.prompts
        self._show = show
        self._session = ""
        self._turns = 0
        self._waiting_run: UUID | None = None
        self._question: Reply | None = None
        self._has_told_of_changes = False

    async def hold(self, silence_seconds: float) -> None:
        """Return when the caller has said nothing for so long."""
        caller = await in_thread(self._find_caller)
        beginning = in_thread(caller.begin)
        try:
            self._session = await asyncio.shield(beginning)
            self._show("speaking", self._turns)
            await self._mouth.say(self._prompts.greeting)
            while True:
                if not await self._take_turn(silence_seconds / 2):
                    await self._mouth.say(self._prompts.still_there)
                    if not await self._take_turn(silence_seconds / 2):
                        return
        finally:
            with contextlib.suppress(CopydeskError):
                await asyncio.shield(in_thread(caller.end, await beginning))

    async def _take_turn(self, patience: float) -> bool:
        """Whether there was one. Noise in which no words are heard does not keep the line open."""
        stream, deadline = self._stream, self._stream.seconds + patience
        stream.utterances.listen()
        self._show("listening", self._turns)
        while stream.seconds < deadline or stream.utterances.is_under_way or stream.utterances.heard.qsize():
            if samples := await self._next_utterance():
                with stream.player.waiting():
                    if text := await in_thread(self._mouth.voice.hear, samples, self._mouth.hung_up):
                        await self._answer(text)
                        return True
                if stream.seconds >= deadline:
                    break
            elif self._waiting_run and (rest := await in_thread(self._rest_of, self._waiting_run)):
                self._stop_listening()
                await self._close_turn(rest, unsaid=rest.text)
                return True
        self._stop_listening()
        return False

    async def _next_utterance(self) -> bytes:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_LOOK_SECONDS):
                return await self._stream.utterances.heard.get()
        return b""

    def _stop_listening(self) -> None:
        self._stream.utterances.pause()
        self._show("speaking", self._turns)

    async def _answer(self, text: str) -> None:
        self._turns += 1
        self._stop_listening()
        loop, pieces = asyncio.get_running_loop(), asyncio.Queue[str | None]()

        def pass_on(piece: str) -> None:
            with contextlib.suppress(RuntimeError):  # The channel has stopped.
                loop.call_soon_threadsafe(pieces.put_nowait, piece)

        turn = in_thread(self._ask, text, pass_on)
        turn.add_done_callback(lambda _: pieces.put_nowait(None))
        try:
            await self._read_out(pieces)
            await self._close_turn(await turn)
        except CopydeskError as error:
            if error.code == "session_waiting":
                await self._mouth.say(self._prompts.waits)
            elif isinstance(error, InvalidInput) and self._question:  # It was none of the choices.
                await self._close_turn(self._question)
            else:
                log.warning("A caller's turn failed. %s", error.message)
                await self._mouth.say(self._prompts.failure)
        finally:
            turn.cancel()

    def _ask(self, text: str, on_text: Callable[[str], None]) -> Reply:
        return self._find_caller().ask(
            self._session,
            text,
            instructions=INSTRUCTIONS.format(language=self._prompts.language),
            on_text=on_text,
            cancellation=self._mouth.hung_up,
        )

    def _rest_of(self, run_id: UUID) -> Reply | None:
        return self._find_caller().rest_of(run_id)

    async def _read_out(self, pieces: asyncio.Queue[str | None]) -> None:
        sentences = Sentences(self._prompts.code)
        piece: str | None = ""
        while piece is not None:
            try:
                async with asyncio.timeout(_MODEL_PAUSE_SECONDS):
                    piece = await pieces.get()
                ready = sentences.finish() if piece is None else sentences.feed(piece)
            except TimeoutError:
                ready = sentences.pause()
            for sentence in ready:
                await self._mouth.queue(sentence)

    async def _close_turn(self, reply: Reply, unsaid: str = "") -> None:
        """Say what has come of it, besides the words that were streamed."""
        prompts = self._prompts
        remarks = [
            unsaid,
            prompts.failure if reply.failure else "",
            prompts.changes if reply.has_changes and not self._has_told_of_changes else "",
            prompts.files if reply.files else "",
            prompts.waits if reply.waits_for else "",
            reply.question,
            ", ".join(reply.choices),
        ]
        self._has_told_of_changes |= reply.has_changes
        self._question = reply if reply.question else None
        self._waiting_run = reply.run_id if reply.waits_for else None
        for remark in remarks:
            for sentence in Sentences(prompts.code).feed(f"{remark}\n"):
                await self._mouth.queue(sentence)
        await self._stream.player.played()
