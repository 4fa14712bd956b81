"""Every kind of definition. Each comes after those it can refer to, but for a guardrail's judging profile."""

from typing import Any

from copydesk.agents.agent import AGENT
from copydesk.content.types import CONTENT_TYPE
from copydesk.contexts.context import CONTEXT
from copydesk.definitions.definition import Kind
from copydesk.evals.definition import TEST
from copydesk.guardrails.guardrail import GUARDRAIL
from copydesk.mounts.definition import MCP_SERVER
from copydesk.policy import POLICY
from copydesk.prompts.prompt import PROMPT
from copydesk.providers.connections import CONNECTION
from copydesk.providers.profiles import PROFILE, SETTINGS
from copydesk.sources.definition import SOURCE
from copydesk.webhooks.webhook import WEBHOOK

KINDS: tuple[Kind[Any], ...] = (
    CONNECTION,
    CONTEXT,
    GUARDRAIL,
    PROFILE,
    SETTINGS,
    POLICY,
    PROMPT,
    MCP_SERVER,
    AGENT,
    TEST,
    CONTENT_TYPE,
    SOURCE,
    WEBHOOK,
)
