"""Running the tool calls that a model asks for."""

import json
import logging
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import Any

from copydesk import spare_threads
from copydesk.accounts.actor import Decision
from copydesk.cancellation import Cancelled
from copydesk.errors import CopydeskError, Forbidden, InvalidInput
from copydesk.providers.chat import ToolCall
from copydesk.runs.run import Waiting
from copydesk.tools.client import ClientTool
from copydesk.tools.tool import Tool, ToolContext
from copydesk.values import check_json
from copydesk.wording import suggestion

MAX_RESULT_CHARACTERS = 1_000_000
log = logging.getLogger(__name__)


class Stuck(CopydeskError):
    """The tool may still be writing to the draft, so nothing of this step can be trusted."""

    code = "tool_timeout"


class Toolbox:
    """The tools that were offered. `decide` is asked again whenever one is called."""

    def __init__(
        self, tools: Sequence[Tool | ClientTool], decide: Callable[[Tool | ClientTool], Decision]
    ) -> None:
        self.specs = [tool.spec for tool in tools]
        # An imported agent's instructions may use an alias.
        aliases = {
            alias.casefold(): tool for tool in tools if isinstance(tool, Tool) for alias in tool.aliases
        }
        self._tools = aliases | {tool.id.casefold(): tool for tool in tools}
        self._decide = decide

    def is_for_client(self, call: ToolCall) -> bool:
        return isinstance(self._tools.get(call.name.casefold()), ClientTool)

    def permitted(self, name: str) -> Tool | ClientTool:
        tool = self._tools.get(name.casefold())
        if tool is None:
            names = [spec.name for spec in self.specs]
            raise Forbidden(f"You have no tool {name[:100]!r}. {suggestion(name[:100], names)}")
        decision = self._decide(tool)
        if not decision.allowed:
            raise Forbidden(f"You may no longer use {tool.id}. {decision.reason}")
        return tool


def run_tool(tool: Tool, arguments: Mapping[str, Any], context: ToolContext) -> str:
    """Return its result as text. Whatever goes wrong in it is raised as a `CopydeskError`."""
    try:
        text = _as_text(_invoke(tool, arguments, context))
    except (CopydeskError, Cancelled, Waiting, KeyboardInterrupt):
        raise
    except BaseException as error:
        log.exception("The tool %s failed.", tool.id)
        raise CopydeskError(f"{type(error).__name__}: {error}", code="error") from error
    if len(text) > MAX_RESULT_CHARACTERS:
        raise CopydeskError(f"The result is longer than {MAX_RESULT_CHARACTERS:,} characters.")
    return text


def check_arguments(tool: Tool, arguments: Mapping[str, Any]) -> None:
    """Raise what calling the tool would, so that nobody is asked to approve a call that cannot work."""
    tool._checked(arguments)


def read_arguments(call: ToolCall) -> dict[str, Any]:
    try:
        arguments = json.loads(call.arguments.strip() or "{}", strict=False)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"The arguments are not complete JSON ({error}), so nothing was done.") from error
    if not isinstance(arguments, dict | None):
        raise InvalidInput("The arguments must be a JSON object.")
    check_json(arguments, "An argument")
    return arguments or {}


def _invoke(tool: Tool, arguments: Mapping[str, Any], context: ToolContext) -> Any:
    """On a thread of its own, because a stuck function cannot be stopped, only left behind."""
    result: Future[Any] = Future()
    finished = threading.Event()

    def call() -> None:
        try:
            result.set_result(tool.invoke(arguments, context))
        except BaseException as error:
            result.set_exception(error)
        finished.set()

    with context.cancellation.interrupting(finished.set):
        spare_threads.begin(f"tool-{tool.id}", call)
        if not finished.wait(tool.timeout):
            raise Stuck(
                f"The tool {tool.id} did not finish within {tool.timeout:g} s. Its outcome is unknown."
            )
    context.cancellation.check()
    return result.result()


def _as_text(result: Any) -> str:
    if result is None:
        return "Done."
    return result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
