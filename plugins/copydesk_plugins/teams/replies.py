"""What an agent answers when it has done a task."""

import json
import re
from collections.abc import Iterator, Sequence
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
MAX_CHATTER = 200
"""So many characters around a reply's JSON may be dropped, as in "Here it is". More may be the work."""

_KEYS = {"output", "artifact", "artifacts", "files", "messages", "subscribe", "team", "reasoning"}
# Providers take out a `<think>` block, but not one that the chat template opened.
_THOUGHT = re.compile(r"\A(?:\s*<(think|thinking)>.*?</\1>|(?:(?!<think>).)*?\n</think>\n)", re.DOTALL)
_BROKEN_ESCAPE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\u0000|\\ud[89a-f][\da-f]{2}", re.IGNORECASE)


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
    text = _THOUGHT.sub("", storable(text)).strip()
    fields = _envelope(text)
    output = _spelled(fields.get("output")).strip()
    around = text.partition("{")[0] + text.rpartition("}")[2]
    is_plain = not fields or len(around) > max(len(output), MAX_CHATTER)
    files = [*_files_in(first(fields, "artifact", "artifacts"))] or [*_files_in(fields.get("files"))]
    if len(files) > MAX_FILES:
        raise ModelError(f"A task may produce {MAX_FILES} files. Split it up.", code="invalid")
    posts = [_post(each) for each in list_of(fields.get("messages"))[:MAX_MESSAGES]]
    reply = Reply(
        output=text if is_plain else output,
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


def storable(text: str) -> str:
    """Without NUL and halves of characters, which no database or file takes."""
    return text.replace("\0", "\ufffd").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _envelope(text: str) -> dict[str, Any]:
    mended = _BROKEN_ESCAPE.sub(lambda found: found[1] or "\ufffd", text)
    try:
        fields = fields_of(parse_output(mended, {"type": "object"}))
    except ModelError:
        return {}
    # Such as a program's settings, with an `output` of their own.
    is_the_work = fields.keys() - _KEYS and not isinstance(fields.get("output") or "", str)
    return {} if is_the_work or fields.keys().isdisjoint(("output", "artifact", "artifacts")) else fields


def _files_in(value: Any) -> Iterator[tuple[str, Any]]:
    """Their paths and contents."""
    for each in list_of(value):
        fields = fields_of(each)
        if "files" in fields:
            yield from _files_in(fields["files"])
        elif (content := first(fields, "content", "contents", "text")) is not None:
            if (path := text_of(first(fields, "path", "name", "filename", "filepath", "file"))) or content:
                yield path, content
        elif fields and any("." in name for name in each):
            yield from each.items()


def _post(value: Any) -> Post:
    fields = fields_of(value) or {"text": value}
    text = text_of(first(fields, "text", "content", "message"))
    return Post(topic=topic_of(fields.get("topic")) or EVERYONE, text=text[:MAX_TEXT_LENGTH])


def _spelled(value: Any) -> str:
    """Asked for a JSON file, a model often gives the value itself."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, indent=2)
