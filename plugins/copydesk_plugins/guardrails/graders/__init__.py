"""What a test can check. They live here because they share the evaluators' ways of searching."""

from copydesk_plugins.guardrails.graders.deeds import EDITS, GUARDRAIL, TOOL_CALL
from copydesk_plugins.guardrails.graders.judge import LLM_JUDGE
from copydesk_plugins.guardrails.graders.structure import JSON_SCHEMA
from copydesk_plugins.guardrails.graders.texts import CONTAINS, EXACT_MATCH, REGEX

GRADERS = [EXACT_MATCH, CONTAINS, REGEX, JSON_SCHEMA, TOOL_CALL, EDITS, GUARDRAIL, LLM_JUDGE]
