"""The look of each kind. A plugin's kind gets one from its name and its dataclass."""

import inspect
from typing import Any

from copydesk.definitions.definition import Kind
from copydesk_web.backoffice.definitions.agents.look import AGENT
from copydesk_web.backoffice.definitions.look import Look
from copydesk_web.backoffice.definitions.looks import checks, guidance, models, mounts, site
from copydesk_web.backoffice.forms.controls import label_of

LOOKS = {
    "agent": AGENT,
    "prompt": guidance.PROMPT,
    "context": guidance.CONTEXT,
    "guardrail": checks.GUARDRAIL,
    "test": checks.TEST,
    "connection": models.CONNECTION,
    "profile": models.PROFILE,
    "settings": models.SETTINGS,
    "mcp-server": mounts.MCP_SERVER,
    "content-type": site.CONTENT_TYPE,
    "source": site.SOURCE,
    "webhook": site.WEBHOOK,
    "policy": site.POLICY,
}


def look_of(kind: Kind[Any]) -> Look:
    if kind.name in LOOKS:
        return LOOKS[kind.name]
    label, summary = label_of(kind.name), (inspect.getdoc(kind.body) or "").partition("\n\n")[0]
    is_made_up = summary.startswith(f"{kind.body.__name__}(")  # As `dataclass` does for a class without one.
    about = "A kind of definition that a plugin adds." if is_made_up else summary
    return Look(noun=label.lower(), plural=f"{label}s", about=about)
