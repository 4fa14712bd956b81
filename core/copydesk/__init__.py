"""Copydesk's public Python API. Whatever is not named in `__all__` may change in any release."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from copydesk.activity.occupation import Occupation, Talk
    from copydesk.activity.service import Activity
    from copydesk.agents.output import parse_output
    from copydesk.agents.surfaces import Surface
    from copydesk.anonymising.name_model import NameModel
    from copydesk.belongings.network import Network
    from copydesk.belongings.secrets import Secrets
    from copydesk.cancellation import Cancellation, Cancelled
    from copydesk.changesets.draft import Draft
    from copydesk.channels.callers import Caller, GivenFile, Reply
    from copydesk.channels.channel import Channel, ChannelCommand
    from copydesk.channels.context import ChannelContext
    from copydesk.channels.desk import ChannelDesk
    from copydesk.channels.pin import PinGate
    from copydesk.content.entities import unescape_html
    from copydesk.content.formats import FileFormat
    from copydesk.content.items import Item, ItemVersion
    from copydesk.content.languages import language_tag
    from copydesk.content.markup import Markup
    from copydesk.content.prose import prose_of
    from copydesk.decoding import DecodedText, decode_text
    from copydesk.definitions.declaration import DefinitionKind, refers_to
    from copydesk.definitions.reader import Defined, DefinitionReader
    from copydesk.errors import (
        Conflict,
        CopydeskError,
        DatabaseDown,
        Forbidden,
        InvalidInput,
        ModelError,
        NotFound,
        Unavailable,
    )
    from copydesk.evals.grader import Grade, Grader, Submission
    from copydesk.evals.transcript import Edit, Intervention, ToolUse
    from copydesk.guardrails.evaluator import Evaluator, Finding, Inspection
    from copydesk.links.link import Link
    from copydesk.local_server import LocalServer
    from copydesk.media.converters import Converter, DocumentPage
    from copydesk.plain import from_json, to_json
    from copydesk.plugins.hooks import hookimpl
    from copydesk.plugins.pages import Api, FixedRoutes, McpTools, MenuEntry, Pages, Subcommand
    from copydesk.providers.attempt import PastCall
    from copydesk.providers.chat import (
        ChatReply,
        ChatRequest,
        Image,
        Message,
        ModelCall,
        ToolCall,
        ToolSpec,
        Usage,
        estimate_tokens,
    )
    from copydesk.providers.embedding import EmbeddingModel, EmbeddingReply, RankingModel
    from copydesk.providers.langchain_chat import LangChainChat
    from copydesk.providers.model import Model
    from copydesk.providers.openai_reply import OpenAIReplyReader
    from copydesk.providers.openai_wire import openai_request
    from copydesk.providers.provider import ChatModel, ConnectionSetup, ModelSetup, Provider
    from copydesk.records.records import Records
    from copydesk.runs.exposure import Outside
    from copydesk.runs.flow import Flow
    from copydesk.runs.orders import Order
    from copydesk.runs.outcomes import Outcome
    from copydesk.runs.run import Waiting
    from copydesk.runs.step import Skip, Step
    from copydesk.runs.workflow import Job, Workflow
    from copydesk.schedules.schedule import Firing, SavedSchedule, Schedule
    from copydesk.schedules.service import Schedules
    from copydesk.schemas import MemberAlias, Secret
    from copydesk.search.hits import Hit
    from copydesk.search.vectors import Neighbour, Passage, SearchBackend, SearchSetup, VectorStore
    from copydesk.sources.source import Entry, Push, Source, SourceSetup, SourceType, Unread
    from copydesk.speech.engine import (
        Heard,
        Hearing,
        Phrase,
        Sound,
        Speaking,
        Speech,
        SpeechEngine,
        SpeechSetup,
        Voice,
    )
    from copydesk.subagents.members import Member
    from copydesk.tools.tool import Tool, ToolContext, tool
    from copydesk.workbench.bench import Workbench
    from copydesk.workbench.definitions import Catalog
    from copydesk.workbench.pages import PageReader, PrivatePages, Share
    from copydesk.workbench.runs import OwnRuns
    from copydesk.workspaces.disk import WorkspaceFile
    from copydesk.workspaces.history import FileVersion
    from copydesk.workspaces.watching import Watcher
    from copydesk.workspaces.workspace import Workspace

__all__ = [
    "Activity",
    "Api",
    "Caller",
    "Cancellation",
    "Cancelled",
    "Catalog",
    "Channel",
    "ChannelCommand",
    "ChannelContext",
    "ChannelDesk",
    "ChatModel",
    "ChatReply",
    "ChatRequest",
    "Conflict",
    "ConnectionSetup",
    "Converter",
    "CopydeskError",
    "DatabaseDown",
    "DecodedText",
    "Defined",
    "DefinitionKind",
    "DefinitionReader",
    "DocumentPage",
    "Draft",
    "Edit",
    "EmbeddingModel",
    "EmbeddingReply",
    "Entry",
    "Evaluator",
    "FileFormat",
    "FileVersion",
    "Finding",
    "Firing",
    "FixedRoutes",
    "Flow",
    "Forbidden",
    "GivenFile",
    "Grade",
    "Grader",
    "Heard",
    "Hearing",
    "Hit",
    "Image",
    "Inspection",
    "Intervention",
    "InvalidInput",
    "Item",
    "ItemVersion",
    "Job",
    "LangChainChat",
    "Link",
    "LocalServer",
    "Markup",
    "McpTools",
    "Member",
    "MemberAlias",
    "MenuEntry",
    "Message",
    "Model",
    "ModelCall",
    "ModelError",
    "ModelSetup",
    "NameModel",
    "Neighbour",
    "Network",
    "NotFound",
    "Occupation",
    "OpenAIReplyReader",
    "Order",
    "Outcome",
    "Outside",
    "OwnRuns",
    "PageReader",
    "Pages",
    "Passage",
    "PastCall",
    "Phrase",
    "PinGate",
    "PrivatePages",
    "Provider",
    "Push",
    "RankingModel",
    "Records",
    "Reply",
    "SavedSchedule",
    "Schedule",
    "Schedules",
    "SearchBackend",
    "SearchSetup",
    "Secret",
    "Secrets",
    "Share",
    "Skip",
    "Sound",
    "Source",
    "SourceSetup",
    "SourceType",
    "Speaking",
    "Speech",
    "SpeechEngine",
    "SpeechSetup",
    "Step",
    "Subcommand",
    "Submission",
    "Surface",
    "Talk",
    "Tool",
    "ToolCall",
    "ToolContext",
    "ToolSpec",
    "ToolUse",
    "Unavailable",
    "Unread",
    "Usage",
    "VectorStore",
    "Voice",
    "Waiting",
    "Watcher",
    "Workbench",
    "Workflow",
    "Workspace",
    "WorkspaceFile",
    "decode_text",
    "estimate_tokens",
    "from_json",
    "hookimpl",
    "language_tag",
    "openai_request",
    "parse_output",
    "prose_of",
    "refers_to",
    "to_json",
    "tool",
    "unescape_html",
]

_HOMES = {
    "activity.occupation": "Occupation Talk",
    "activity.service": "Activity",
    "agents.output": "parse_output",
    "agents.surfaces": "Surface",
    "anonymising.name_model": "NameModel",
    "belongings.network": "Network",
    "belongings.secrets": "Secrets",
    "cancellation": "Cancellation Cancelled",
    "changesets.draft": "Draft",
    "channels.callers": "Caller GivenFile Reply",
    "channels.channel": "Channel ChannelCommand",
    "channels.context": "ChannelContext",
    "channels.desk": "ChannelDesk",
    "channels.pin": "PinGate",
    "content.entities": "unescape_html",
    "content.formats": "FileFormat",
    "content.items": "Item ItemVersion",
    "content.languages": "language_tag",
    "content.markup": "Markup",
    "content.prose": "prose_of",
    "decoding": "DecodedText decode_text",
    "definitions.declaration": "DefinitionKind refers_to",
    "definitions.reader": "Defined DefinitionReader",
    "errors": "Conflict CopydeskError DatabaseDown Forbidden InvalidInput ModelError NotFound Unavailable",
    "evals.grader": "Grade Grader Submission",
    "evals.transcript": "Edit Intervention ToolUse",
    "guardrails.evaluator": "Evaluator Finding Inspection",
    "links.link": "Link",
    "local_server": "LocalServer",
    "media.converters": "Converter DocumentPage",
    "plain": "from_json to_json",
    "plugins.hooks": "hookimpl",
    "plugins.pages": "Api FixedRoutes McpTools MenuEntry Pages Subcommand",
    "providers.attempt": "PastCall",
    "providers.chat": "ChatReply ChatRequest Image Message ModelCall ToolCall ToolSpec Usage estimate_tokens",
    "providers.embedding": "EmbeddingModel EmbeddingReply RankingModel",
    "providers.langchain_chat": "LangChainChat",
    "providers.model": "Model",
    "providers.openai_reply": "OpenAIReplyReader",
    "providers.openai_wire": "openai_request",
    "providers.provider": "ChatModel ConnectionSetup ModelSetup Provider",
    "records.records": "Records",
    "runs.exposure": "Outside",
    "runs.flow": "Flow",
    "runs.orders": "Order",
    "runs.outcomes": "Outcome",
    "runs.run": "Waiting",
    "runs.step": "Skip Step",
    "runs.workflow": "Job Workflow",
    "schedules.schedule": "Firing SavedSchedule Schedule",
    "schedules.service": "Schedules",
    "schemas": "MemberAlias Secret",
    "search.hits": "Hit",
    "search.vectors": "Neighbour Passage SearchBackend SearchSetup VectorStore",
    "sources.source": "Entry Push Source SourceSetup SourceType Unread",
    "speech.engine": "Heard Hearing Phrase Sound Speaking Speech SpeechEngine SpeechSetup Voice",
    "subagents.members": "Member",
    "tools.tool": "Tool ToolContext tool",
    "workbench.bench": "Workbench",
    "workbench.definitions": "Catalog",
    "workbench.pages": "PageReader PrivatePages Share",
    "workbench.runs": "OwnRuns",
    "workspaces.disk": "WorkspaceFile",
    "workspaces.history": "FileVersion",
    "workspaces.watching": "Watcher",
    "workspaces.workspace": "Workspace",
}
_MODULES = {name: module for module, names in _HOMES.items() for name in names.split()}

if not TYPE_CHECKING:  # Or a misspelt name would pass.

    def __getattr__(name: str) -> Any:
        """On first use, so that the server's master, which needs only the settings, stays small."""
        if name not in _MODULES:
            raise AttributeError(f"module 'copydesk' has no attribute {name!r}")
        value = globals()[name] = getattr(importlib.import_module(f"copydesk.{_MODULES[name]}"), name)
        return value
