"""A plugin for the tests' site: a channel, a workflow that asks, tools with effects, and a speech engine."""

import time
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from copydesk import (
    Channel,
    ChannelCommand,
    Heard,
    Secret,
    Sound,
    Speech,
    SpeechEngine,
    Workflow,
    hookimpl,
    tool,
)

HOME = Path(__file__).parent.parent


@dataclass
class WireSettings:
    line_port: int = 7070
    api_hash: Annotated[str | None, Secret] = None


def serve_wire(context):
    context.report("on")
    while not context.stopping.requested:
        time.sleep(0.05)


def take_code(desk, code):
    (HOME / "code.txt").write_text(code)
    return "The code is taken."


@tool(scope="general", destructive=True)
def post_letter(to: str) -> str:
    """Post a letter."""
    return f"Posted to {to}."


@tool(scope="general")
def wait_for_file(path: str) -> str:
    """Wait until a file exists."""
    while not Path(path).exists():
        time.sleep(0.02)
    return "It is there."


def interview(flow):
    name = flow.ask("name", "What is your name?")
    return f"{name} takes {flow.ask('drink', 'What will you have?', ['tea', '[b]coffee'])}."


class Parrot(Speech):
    """Its sound is the text's own bytes."""

    def speak(self, request):
        return Sound(request.text.encode("utf-16-le"), request.rate)

    def record(self, wait_seconds, cancellation):
        return Sound(bytes(32_000), 16_000)

    def hear(self, request):
        return Heard(f"Dictated in {request.language}", request.language)


@hookimpl
def register_channels():
    code = ChannelCommand(
        name="login-code", summary="Sign in.", argument="CODE", is_secret=True, run=take_code
    )
    return [Channel(id="wire", name="Wire", settings=WireSettings, serve=serve_wire, commands=[code])]


@hookimpl
def register_tools():
    return [post_letter, wait_for_file]


@hookimpl
def register_workflows():
    return [Workflow(id="interview", name="Interview", run=interview)]


@hookimpl
def register_speech():
    return [SpeechEngine(id="parrot", open=lambda setup: Parrot())]


@hookimpl
def register_agents():
    scopes = ["general", "downloads", "files", "content-read", "content-write"]
    return [
        {"alias": "clerk", "name": "Clerk", "config": {"$type": "standard", "allowedToolScopeIds": scopes}},
        {
            "alias": "interviewer",
            "name": "Interviewer",
            "agentType": "orchestrated",
            "config": {"$type": "orchestrated", "workflowId": "interview"},
        },
    ]
