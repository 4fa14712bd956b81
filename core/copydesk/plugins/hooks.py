"""The hooks that plugins implement. Each is called once, when a site is opened."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Protocol

import pluggy

if TYPE_CHECKING:
    from copydesk.agents.surfaces import Surface
    from copydesk.channels.channel import Channel
    from copydesk.content.formats import FileFormat
    from copydesk.definitions.declaration import DefinitionKind
    from copydesk.evals.grader import Grader
    from copydesk.guardrails.evaluator import Evaluator
    from copydesk.media.converters import Converter
    from copydesk.plugins.pages import Api, FixedRoutes, McpTools, Pages, Subcommand
    from copydesk.providers.provider import Provider
    from copydesk.runs.workflow import Workflow
    from copydesk.search.vectors import SearchBackend
    from copydesk.sources.source import SourceType
    from copydesk.speech.engine import SpeechEngine
    from copydesk.storage import DatabaseBackend, Migrations
    from copydesk.tools.tool import Tool
    from copydesk.workspaces.watching import Watcher

hookimpl = pluggy.HookimplMarker("copydesk")
hookspec = pluggy.HookspecMarker("copydesk")


class Hooks(Protocol):
    @hookspec
    def register_tools(self) -> Iterable["Tool"]:
        """Add tools: functions marked with `@tool`, or LangChain tools."""

    @hookspec
    def register_providers(self) -> Iterable["Provider[Any]"]:
        """Add sources of models."""

    @hookspec
    def register_workflows(self) -> Iterable["Workflow"]:
        """Add code that orchestrated agents can run."""

    @hookspec
    def register_agents(self) -> Iterable[Mapping[str, Any]]:
        """Add agents for `copydesk init` to create, each as the API takes it."""

    @hookspec
    def register_surfaces(self) -> Iterable["Surface"]:
        """Add places where agents are offered."""

    @hookspec
    def register_evaluators(self) -> Iterable["Evaluator"]:
        """Add things that a guardrail's rules can look for."""

    @hookspec
    def register_graders(self) -> Iterable["Grader"]:
        """Add things that a test can check."""

    @hookspec
    def register_kinds(self) -> Iterable["DefinitionKind[Any]"]:
        """Add kinds of definition, for admins to manage and deploy."""

    @hookspec
    def register_formats(self) -> Iterable["FileFormat"]:
        """Add kinds of file that pages are imported from and exported to."""

    @hookspec
    def register_sources(self) -> Iterable["SourceType[Any]"]:
        """Add kinds of place that content is pulled from and pushed to."""

    @hookspec
    def register_converters(self) -> Iterable["Converter"]:
        """Add kinds of document whose text can be searched."""

    @hookspec
    def register_search_backends(self) -> Iterable["SearchBackend"]:
        """Add places to keep the vectors of search."""

    @hookspec
    def register_pages(self) -> Iterable["Pages"]:
        """Add pages and menu entries to the backoffice."""

    @hookspec
    def register_apis(self) -> Iterable["Api"]:
        """Add JSON routes."""

    @hookspec
    def register_routes(self) -> Iterable["FixedRoutes"]:
        """Add routes at addresses that others have fixed."""

    @hookspec
    def register_mcp_tools(self) -> Iterable["McpTools"]:
        """Add tools that MCP clients call for their user."""

    @hookspec
    def register_commands(self) -> Iterable["Subcommand"]:
        """Add commands to the command line."""

    @hookspec
    def register_watchers(self) -> Iterable["Watcher"]:
        """Add work to do when files in a user's workspace change."""

    @hookspec
    def register_channels(self) -> Iterable["Channel[Any]"]:
        """Add ways to reach agents that listen or sign in somewhere."""

    @hookspec
    def register_speech(self) -> Iterable["SpeechEngine"]:
        """Add an engine that speaks and listens."""

    @hookspec
    def register_databases(self) -> Iterable["DatabaseBackend"]:
        """Add database back ends. Not public: stores change between releases."""

    @hookspec
    def register_migrations(self) -> Iterable["Migrations"]:
        """Supply what brings a database up to date. Not public."""
