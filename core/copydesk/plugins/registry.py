"""Everything that the loaded plugins offer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

from copydesk.agents.surfaces import SURFACES, Surface

if TYPE_CHECKING:
    from copydesk.channels.channel import Channel
    from copydesk.content.formats import FileFormat
    from copydesk.definitions.definition import Kind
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


@dataclass
class Registry:
    """Each table is named as its hook is, and keyed by ids in lower case."""

    tools: dict[str, "Tool"] = field(default_factory=dict)
    providers: dict[str, "Provider[Any]"] = field(default_factory=dict)
    workflows: dict[str, "Workflow"] = field(default_factory=dict)
    agents: dict[str, dict[str, Any]] = field(default_factory=dict)
    surfaces: dict[str, Surface] = field(
        default_factory=lambda: {surface.id: surface for surface in SURFACES}
    )
    evaluators: dict[str, "Evaluator"] = field(default_factory=dict)
    graders: dict[str, "Grader"] = field(default_factory=dict)
    kinds: dict[str, "Kind[Any]"] = field(default_factory=dict)
    """Ours, then those of plugins."""
    formats: dict[str, "FileFormat"] = field(default_factory=dict)
    sources: dict[str, "SourceType[Any]"] = field(default_factory=dict)
    converters: dict[str, "Converter"] = field(default_factory=dict)
    search_backends: dict[str, "SearchBackend"] = field(default_factory=dict)
    pages: dict[str, "Pages"] = field(default_factory=dict)
    apis: dict[str, "Api"] = field(default_factory=dict)
    routes: dict[str, "FixedRoutes"] = field(default_factory=dict)
    mcp_tools: dict[str, "McpTools"] = field(default_factory=dict)
    commands: dict[str, "Subcommand"] = field(default_factory=dict)
    watchers: dict[str, "Watcher"] = field(default_factory=dict)
    channels: dict[str, "Channel[Any]"] = field(default_factory=dict)
    speech: dict[str, "SpeechEngine"] = field(default_factory=dict)
    databases: dict[str, "DatabaseBackend"] = field(default_factory=dict)
    migrations: dict[str, "Migrations"] = field(default_factory=dict)
    plugins: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    """What each loaded plugin added to each table."""
    problems: list[str] = field(default_factory=list)
    """Why each broken plugin was skipped."""
    restarts: dict[str, str] = field(default_factory=dict)
    """For each dropped-in plugin that has changed, what of it waits for a restart."""
    replaceable_tools: dict[str, "Tool"] = field(default_factory=dict)
    """Those of ours that give way to a site's own, so that a new one in a release breaks no plugin."""
    earlier_tools: list[tuple[datetime, dict[str, "Tool"]]] = field(default_factory=list)
    """The tools as they were until each change of a dropped-in plugin, oldest first."""
    catch_up: Callable[[], None] = lambda: None
    """Pick up the tools of dropped-in plugins that have changed."""

    def tools_at(self, moment: datetime) -> dict[str, "Tool"]:
        latest = self.tools  # First, since a change adds to the earlier ones before it replaces these.
        return next((tools for until, tools in self.earlier_tools if moment < until), latest)
