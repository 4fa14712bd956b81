"""The forms of a plan and of a task's reply."""

from collections.abc import Sequence
from typing import Any

Schema = dict[str, Any]

PLAN_FORM = """\
Answer with one JSON object:
- "reasoning": a sentence or two on how you split the work.
- "tasks": a list. Each has an "id" (t1, t2 and so on), a "description" that tells its agent what to do, \
the "agent"'s name, and "deps": the ids of the earlier tasks whose results it needs. The first task has \
none. Tasks that need nothing from each other run at the same time. A large task may hold "subtasks".
- "team", if needed: "notes" for every agent, and "prompts" that replace an agent's system prompt.
Only plan. Do not do the tasks."""

# Held to JSON, a small model fills `output` with a piece of its prompt. So plain words are the rule.
REPLY_FORM = """\
You work in a team. Do your own task only, and answer with the finished work itself, in full.
Only if your task asks for files, or other agents must be told something, answer with JSON instead: \
{"output", "artifact": {"files": [{"path", "content"}]}, "messages": [{"topic", "text"}], \
"subscribe": [topic]}. Files hold text. The topic "all" reaches everyone, and an agent's name reaches that \
agent."""

_TEXT: Schema = {"type": "string"}


def _object(required: Schema, **optional: Schema) -> Schema:
    properties = required | optional
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def _list(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def plan_schema(names: Sequence[str]) -> Schema:
    agent = {"type": "string", "enum": list(names)}
    fields = {"id": _TEXT, "description": _TEXT, "agent": agent, "deps": _list(_TEXT)}
    tasks = _list(_object(fields, subtasks=_list(_object(fields)))) | {"minItems": 1}
    prompts = _list(_object({"agent": agent, "system_prompt": _TEXT}))
    return _object({"reasoning": _TEXT, "tasks": tasks}, team=_object({}, notes=_TEXT, prompts=prompts))
