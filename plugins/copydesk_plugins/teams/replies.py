"""What an agent answers when it has done a task."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from copydesk import ModelError, parse_output
from copydesk_plugins.teams.file_names import safe_path
from copydesk_plugins.teams.loose import fields_of, first, list_of, text_of
from copydesk_plugins.teams.plans.plan import MAX_TEXT_LENGTH, Prompt, Seat
from copydesk_plugins.teams.plans.reading import read_briefing, topic_of, topics_in

EVERYONE = "all"
"""The topic that every agent hears. Each also hears the one that is its own name."""
MAX_FILES = 50
MAX_MESSAGES = 20


@dataclass(frozen=True, kw_only=True)
class File:
    path: str
    content: str


@dataclass(frozen=True, kw_only=True)
class Post:
    topic: str
    text: str


@dataclass(frozen=True, kw_only=True)
class Reply:
    output: str
    reasoning: str = ""
    files: list[File] = field(default_factory=list)
    messages: list[Post] = field(default_factory=list)
    subscribe: list[str] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What had to be changed in it."""


def read_reply(text: str, seats: Sequence[Seat]) -> Reply:
    """A reply that is not in the format is its own output. Raises `ModelError` if it holds nothing."""
    fields = _envelope(text)
    artifact = fields.get("artifact")
    given = list_of(first(fields_of(artifact), "files") or fields.get("files") or artifact)
    files = [(text_of(first(each, "path", "name")), each.get("content")) for each in map(fields_of, given)]
    files = [(path, content) for path, content in files if content is not None and (path or content)]
    if len(files) > MAX_FILES:
        raise ModelError(f"A task may produce {MAX_FILES} files. Split it up.", code="invalid")
    posts = [_post(each) for each in list_of(fields.get("messages"))[:MAX_MESSAGES]]
    reply = Reply(
        output=_spelled(fields.get("output")).strip() if fields else text.strip(),
        reasoning=text_of(fields.get("reasoning")),
        files=[File(path=safe_path(path), content=_spelled(content)) for path, content in files],
        messages=[post for post in posts if post.text],
        subscribe=topics_in(fields.get("subscribe")),
        prompts=read_briefing(fields.get("team"), seats).prompts,
        notes=[
            f'The file "{path:.200}" was saved as "{safe_path(path)}".'
            for path, _ in files
            if safe_path(path) != path.removeprefix("./")
        ],
    )
    if not (reply.output or reply.files or reply.messages or reply.prompts):
        raise ModelError("The agent's reply was empty. Retry the task, or use another model.", code="empty")
    return reply


def _envelope(text: str) -> dict[str, Any]:
    try:
        fields = fields_of(parse_output(text, {"type": "object"}))
    except ModelError:
        return {}
    return fields if "output" in fields or "artifact" in fields else {}


def _post(value: Any) -> Post:
    fields = fields_of(value) or {"text": value}
    text = text_of(first(fields, "text", "content", "message"))
    return Post(topic=topic_of(fields.get("topic")) or EVERYONE, text=text[:MAX_TEXT_LENGTH])


def _spelled(value: Any) -> str:
    """Asked for a JSON file, a model often gives the value itself."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, indent=2)
