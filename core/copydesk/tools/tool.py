"""Functions that a model may call."""

import functools
import inspect
import re
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from copydesk.belongings.belongings import Belongings
from copydesk.cancellation import Cancellation
from copydesk.changesets.draft import Draft
from copydesk.definitions.reader import DefinitionReader
from copydesk.errors import InvalidInput
from copydesk.providers.chat import ToolSpec

if TYPE_CHECKING:
    from pydantic import BaseModel

    from copydesk.belongings.holder import Holder
    from copydesk.belongings.lockers import Lockers
    from copydesk.contexts.context import Resource
    from copydesk.records.records import Records
    from copydesk.runs.exposure import Outside
    from copydesk.schedules.service import Schedules
    from copydesk.workbench.bench import Workbench

Availability = Literal["core", "on", "off"]

_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")  # What OpenAI's API accepts as a function's name.


def _nobody_to_give_to(name: str, data: bytes) -> None:
    raise InvalidInput("A file cannot be given here. Return its text instead.")


@dataclass(frozen=True, kw_only=True)
class ToolContext(Belongings):
    """What a tool gets in the parameter that it annotates with this class. The model never sees it."""

    content: Draft
    definitions: DefinitionReader
    cancellation: Cancellation
    note: Callable[[str], None]
    """Tells the reviewer something about this step."""
    give_file: Callable[[str, bytes], None] = _nobody_to_give_to
    """Hands the user a file, by its name and bytes. They get a link to it."""
    input_was_cut: bool = False
    """Whether the model saw only part of what it read, because of its window or a guardrail."""
    outside: "Outside"
    schedules: "Schedules"
    agent: str = ""
    """The alias of the agent that calls it. Empty for an MCP client."""
    _resources: Mapping[str, "Resource"] = field(default_factory=dict)
    _workbench: "Workbench | None" = None
    _lockers: "Lockers"
    _holder: "Holder"

    def records(self, collection: str) -> "Records":
        """The user's, as in a step. They are written at once."""
        return self._lockers.records(self._holder, collection)

    def begin_effect(self) -> None:
        """Call it just before an effect that needs no approval, but must not happen twice.

        From here on, no crash or retry repeats the call. In an eval it ends here, as if it had worked.
        Changing the workspace calls it for you.
        """
        self._holder.begin_effect()

    def _held(self) -> "tuple[Lockers, Holder]":
        return self._lockers, self._holder


@dataclass(frozen=True, kw_only=True)
class Tool:
    """Made by `@tool`. Calling it calls the function."""

    id: str
    scope: str
    function: Callable[..., Any]
    description: str
    system: bool = False
    destructive: bool = False
    preview: Callable[..., str] | None = None
    availability: Availability = "on"
    timeout: float = 120
    aliases: tuple[str, ...] = ()
    scope_aliases: tuple[str, ...] = ()
    mcp: Literal["read", "write"] | None = None
    arguments: "type[BaseModel] | None" = None
    """What it takes, where the function's signature does not say."""

    def __post_init__(self) -> None:
        if not _ID.fullmatch(self.id):
            raise ValueError(f"A tool's name needs 1 to 64 ASCII letters, digits, _ or -, unlike {self.id!r}")
        if self.availability not in typing.get_args(Availability):
            raise ValueError(f'The availability of {self.id} must be "core", "on" or "off"')
        if self.mcp not in (None, "read", "write"):
            raise ValueError(f'The mcp of {self.id} must be "read" or "write", not {self.mcp!r}')
        if self.mcp and self.destructive and not self._workbench_parameters:
            raise ValueError(f"{self.id} needs approval, which no MCP client can give. Remove its mcp")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.function(*args, **kwargs)

    @functools.cached_property
    def spec(self) -> ToolSpec:
        from copydesk.tools.signatures import json_schema

        return ToolSpec(self.id, self.description, json_schema(self._model))

    def invoke(self, arguments: Mapping[str, Any], context: ToolContext) -> Any:
        """Check a model's arguments against the signature, and call the function."""
        result = self.function(
            **self._checked(arguments),
            **dict.fromkeys(self._context_parameters, context),
            **dict.fromkeys(self._workbench_parameters, context._workbench),
        )
        if inspect.iscoroutine(result):
            import asyncio

            return asyncio.run(result)
        return result

    def _checked(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        from pydantic import ValidationError

        from copydesk.tools.leniency import loosely_validated
        from copydesk.tools.signatures import wrong_arguments

        names = list(self._model.model_fields)
        if unknown := [name for name in arguments if name not in names]:
            raise InvalidInput(
                f"{self.id} has no argument {unknown[0]!r}. It takes: {', '.join(names) or 'none'}."
            )
        try:
            return dict(loosely_validated(self._model, arguments))
        except ValidationError as error:
            raise wrong_arguments(self.id, error) from error

    @functools.cached_property
    def _context_parameters(self) -> list[str]:
        return self._parameters_of(ToolContext)

    @functools.cached_property
    def _workbench_parameters(self) -> list[str]:
        from copydesk.workbench.bench import Workbench  # It imports the runs, which import this module.

        return self._parameters_of(Workbench)

    def _parameters_of(self, kind: type) -> list[str]:
        return [name for name, hint in typing.get_type_hints(self.function).items() if hint is kind]

    @functools.cached_property
    def _model(self) -> "type[BaseModel]":
        from copydesk.tools.signatures import arguments_model

        hidden = [*self._context_parameters, *self._workbench_parameters]
        return self.arguments or arguments_model(self.function, hidden)


def takes_workbench(tool: Tool) -> bool:
    """Then it acts at once, on what is its user's own, and no agent may have it."""
    return bool(tool._workbench_parameters)


def tool(
    *,
    scope: str = "general",
    system: bool = False,
    destructive: bool = False,
    preview: Callable[..., str] | None = None,
    availability: Availability = "on",
    timeout: float = 120,
    aliases: Sequence[str] = (),
    scope_aliases: Sequence[str] = (),
    mcp: Literal["read", "write"] | None = None,
) -> Callable[[Callable[..., Any]], Tool]:
    """Make a function a tool. Its name is the id, and its signature and docstring are the schema.

        @tool(scope="style")
        def count_words(text: str) -> int:
            \"""Count the words in a text.\"""
            return len(text.split())

    Every agent has a `system` tool. A `destructive` one does what cannot be undone, and needs approval.
    Its `preview` takes the same arguments and has no effect. It raises if the call cannot work, or else tells
    the approver what it would do. If that has changed by the time they answer, they are asked again.
    `availability` is what holds until the site's policy says otherwise. A "core" tool is on, and stays
    with an agent that has it when a request names other tools.
    `aliases` and `scope_aliases` are other ids and scopes under which agents may be granted or denied it.
    With `mcp`, MCP clients may call it directly: any user if it says "read", and editors if "write".
    One of `McpTools` may take a `Workbench`. If that one is `destructive`, clients are told so.
    """

    def decorate(function: Callable[..., Any]) -> Tool:
        summary = re.split(r"\n\s*(?:Args|Returns|Raises):\n", inspect.getdoc(function) or "")[0]
        return Tool(
            id=function.__name__,
            scope=scope,
            function=function,
            description=" ".join(summary.split()),
            system=system,
            destructive=destructive,
            preview=preview,
            availability=availability,
            timeout=timeout,
            aliases=tuple(aliases),
            scope_aliases=tuple(scope_aliases),
            mcp=mcp,
        )

    return decorate


def from_langchain(foreign: Any) -> Tool:
    """Adopt a LangChain tool. Its `metadata` may name a `scope`."""

    def invoke(**arguments: Any) -> Any:
        return foreign.invoke(arguments)

    return Tool(
        id=foreign.name,
        scope=(foreign.metadata or {}).get("scope", "general"),
        function=invoke,
        description=foreign.description,
        arguments=foreign.get_input_schema(),
    )
