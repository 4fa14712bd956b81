"""A session of the chat API, and what the user has chosen for it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Any

from copydesk import CopydeskError
from copydesk_plugins.terminal.server import Json, Server

FIRST_AGENT = "assistant"
REMEMBERED_MESSAGES = 100


class Conversation:
    def __init__(self, server: Server) -> None:
        self.agent = FIRST_AGENT
        self.agents: list[Json] = []
        self.providers: list[Json] = []
        self.tools: list[Json] = []
        """Those that the agent may use."""
        self.unticked: set[str] = set()
        self.attachments: dict[str, str] = {}
        """The names, by id, of the files that go with the next message."""
        self.last_asked: tuple[str, dict[str, str]] | None = None
        self.last_reply = ""
        self.offered: dict[str, str] = {}
        """The names, by id, of the agent's files that are not saved yet."""
        self.change_set_id = ""
        self.waiting_run_id = ""
        self.cut_off_run_id = ""
        """A turn whose server went away. Until it is ended, its session takes no other for a while."""
        self.session_id = ""
        self.features: dict[str, bool] = {}
        self.capabilities: Json = {}
        self.llm: Json = {}
        self._provider = ""
        self._said: list[Json] = []
        self._server = server
        self._steering = asyncio.Lock()

    @property
    def ticked(self) -> list[str]:
        return [tool["id"] for tool in self.tools if tool["id"] not in self.unticked]

    async def look(self) -> None:
        """Read again what the site offers."""
        models = (await self._server.get("/v1/models"))["data"]
        self.agents = [each for each in models if each["owned_by"] == "ai-orchestrator"]
        known = [each["id"] for each in self.agents]
        if known:
            await self.choose_agent(self.agent if self.agent in known else known[0])
        await self.measure()

    async def measure(self) -> None:
        try:
            self._take(await self._server.get("/v1/control", session_id=self.session_id))
        except CopydeskError as error:
            if error.code != "session_not_found":
                raise
            await self.steer()

    async def choose_agent(self, agent: str) -> None:
        access, tools = await asyncio.gather(
            self._server.get(f"agents/{agent}/access"), self._server.get("tools")
        )
        allowed = {tool["id"] for tool in access["tools"] if tool["allowed"]}
        self.tools = [tool for tool in tools if tool["id"] in allowed]
        if agent != self.agent:
            self.agent, self.unticked = agent, set()

    async def steer(self, **changes: Any) -> None:
        """Change the session. If there is none yet, or it has expired, one with the same choices begins."""
        async with self._steering:
            try:
                state = await self._control(changes)
            except CopydeskError as error:
                if error.code != "session_not_found":
                    raise
                self.session_id = ""
                state = await self._control(changes)
            self._take(state)
            self._provider = changes.get("llm_provider", self._provider)

    async def clear(self) -> None:
        await self.steer(reset_history=True)
        self._forget()

    async def end(self) -> None:
        if self.session_id:
            with contextlib.suppress(CopydeskError):  # It then ends by itself within the hour.
                await self._server.post("/v1/control", {"session_id": self.session_id, "close": True})
        self.session_id, self.features = "", {}
        self._forget()

    @contextlib.asynccontextmanager
    async def ask(self, text: str, file_ids: list[str]) -> AsyncIterator[AsyncIterator[Json]]:
        """Gives the chunks of the reply."""
        await self.steer()
        if self.cut_off_run_id:
            with contextlib.suppress(CopydeskError):  # It has ended meanwhile.
                await self._server.post(f"runs/{self.cut_off_run_id}/cancel")
            self.cut_off_run_id = ""
        earlier = [] if self.llm["history_messages"] else self._said  # The session had expired.
        body = {
            "model": self.agent,
            "session_id": self.session_id,
            "messages": [*earlier, {"role": "user", "content": text}],
            "file_ids": file_ids,
            # An empty list would mean all of them, and an unknown name adds none.
            "tools": (self.ticked or ["no tool"]) if self.unticked else [],
            "stream": True,
            "stream_options": {"include_events": True},
        }
        async with self._server.events("POST", "/v1/chat/completions", json=body) as chunks:
            yield chunks

    def remember(self, asked: str, reply: str) -> None:
        if reply:
            exchange = [{"role": "user", "content": asked}, {"role": "assistant", "content": reply}]
            self._said = [*self._said, *exchange][-REMEMBERED_MESSAGES:]

    async def _control(self, changes: Json) -> Any:
        if self.session_id:
            return await self._server.post("/v1/control", {"session_id": self.session_id, **changes})
        if not any(each["provider"] == self._provider for each in self.providers):
            self._provider = ""
        chosen = {"llm_provider": self._provider or None, "features": self.features}
        return await self._server.post("/v1/control", {"create": True} | chosen | changes)

    def _take(self, state: Json) -> None:
        self.capabilities = state["capabilities"]
        self.providers = self.capabilities["providers"]
        self.session_id = state.get("session_id", self.session_id)
        self.features = state.get("features", self.features)
        named = {each["provider"]: each for each in self.providers}
        usual = named.get(self._provider) or named.get(self.capabilities["default_provider"], {})
        self.llm = state.get("llm") or usual

    def _forget(self) -> None:
        self._said, self.change_set_id, self.waiting_run_id = [], "", ""
