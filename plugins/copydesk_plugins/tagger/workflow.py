"""Adding tags to each page, in a way that a small model can manage."""

import dataclasses
import json
import re
from dataclasses import dataclass
from typing import Annotated, Any

from marshmallow.validate import Length, NoneOf, Range

from copydesk import (
    Draft,
    Flow,
    Item,
    Job,
    Message,
    Model,
    ModelError,
    Skip,
    Step,
    Usage,
    Workflow,
    estimate_tokens,
    parse_output,
    prose_of,
)
from copydesk_plugins.tagger.vocabulary import (
    MAX_NEW_TAG_LENGTH,
    MAX_TAG_LENGTH,
    Vocabulary,
    distinct,
    tags_in_use,
)

SPARE_TOKENS = 64
TOKENS_PER_TAG = 4
TYPICAL_TAGS_IN_USE = 50


@dataclass(frozen=True, kw_only=True)
class Settings:
    field: Annotated[
        str, Length(1, 200), NoneOf(["body"], error="The body cannot hold tags."), "The list to add to."
    ] = "tags"
    vocabulary: Annotated[
        list[Annotated[str, Length(1, MAX_TAG_LENGTH)]],
        Length(max=1000),
        "The only tags allowed. If there are none, those that the site uses are preferred.",
    ] = dataclasses.field(default_factory=list)
    max_tags: Annotated[int, Range(1, 50), "The most that a page ends with. It never loses one."] = 5
    instructions: Annotated[str, Length(max=10_000), "What makes a good tag on this site."] = ""
    page_tokens: Annotated[int, Range(50, 1_000_000), "The most of a page that the model reads."] = 800


@dataclass(frozen=True, kw_only=True)
class Inputs:
    vocabulary: Annotated[
        str,
        Length(max=20_000),
        "The only tags allowed, separated by commas. Leave it empty for the agent's own list, or else the"
        " tags that the site uses.",
    ] = ""


def _tag_all(flow: Flow) -> None:
    settings: Settings = flow.settings
    paths, given = flow.pages(), _given(settings, flow.inputs)
    tags = given or flow.step("tags in use", lambda step: tags_in_use(step.content, settings.field))
    vocabulary, wishes = Vocabulary(tags, is_closed=bool(given)), f"{settings.instructions} {flow.prompt}"
    flow.map("pages", paths, lambda step, path: _tag(step, path, settings, vocabulary, wishes), spreads=True)


def _given(settings: Settings, inputs: Inputs) -> list[str]:
    return distinct(re.split(r"[,\n]", inputs.vocabulary)) or distinct(settings.vocabulary)


def _tag(step: Step, path: str, settings: Settings, vocabulary: Vocabulary, wishes: str) -> list[str]:
    page, field = step.content.find(path), settings.field
    if page is None:
        raise Skip("The page has been moved or deleted since the run began.")
    vocabulary = vocabulary.within(_declared_choices(step.content, page, field))
    if vocabulary.is_closed and not vocabulary.tags:
        raise Skip(f"Its field {field!r} allows none of the vocabulary.")
    held = page.fields.get(field) or []
    if not isinstance(held, list):
        raise Skip(f"Its field {field!r} is not a list, so it was left as it is.")
    if (room := settings.max_tags - len(held)) <= 0:
        raise Skip("It has enough tags already.")
    if not (text := _words_of(page, settings)):
        raise Skip("The page has no text.")

    # Offered a tag that the page has, a small model gives that one and no other.
    offered = Vocabulary(distinct(vocabulary.tags, beside=held), vocabulary.is_closed)
    if offered.is_closed and not offered.tags:
        raise Skip("It has every tag that is allowed.")
    task = _task(offered, held, room, wishes)
    chosen = _ask(step.model, text, task, settings, _reply_schema(offered, room))
    if refused := [tag for tag in chosen if vocabulary.spelling(tag) is None]:
        step.note(f"Left out, as not allowed: {', '.join(refused):.200}")
    if not (added := distinct(filter(None, map(vocabulary.spelling, chosen)), beside=held)[:room]):
        raise Skip("The model found no tag to add.")
    if not isinstance(page.fields.get(field, []), list):
        step.content.set_field(path, field, None)  # A blank text would keep the field a text.
    step.content.set_field(path, field, [*held, *added])
    return added


def _declared_choices(content: Draft, page: Item, field: str) -> list[str]:
    """Skips a page whose type has no place for tags, before a call is paid for."""
    for kind in content.content_types():
        if kind["type"].casefold() == page.type.casefold():
            declared = next((each for each in kind["fields"] if each["name"] == field), None)
            if declared and (
                declared["type"] == "tags" or (declared.get("choices") and declared.get("multiple"))
            ):
                return list(declared.get("choices", []))
            if declared or not kind.get("allowsOtherFields"):
                raise Skip(f"The type {page.type!r} has no list of tags named {field!r}.")
    return []


def _words_of(page: Item, settings: Settings) -> str:
    text = prose_of(page, settings.page_tokens * 40)
    return f"Page title: {page.title or page.path}\n\nPage text:\n{text}" if re.search(r"\w", text) else ""


def _task(vocabulary: Vocabulary, held: list[Any], room: int, wishes: str) -> str:
    listed = json.dumps(list(vocabulary.tags), ensure_ascii=False)
    if vocabulary.is_closed:
        source = f"Use only tags from this list: {listed}."
    elif vocabulary.tags:
        source = (
            f"Prefer the tags that the site already uses: {listed}. Make up a short one only if none fits."
        )
    else:
        source = "Each tag is a topic of one or two words."
    parts = (
        f"Choose up to {room} tags that say what this page is mainly about, the best first.",
        source,
        f"Do not repeat those that it has: {json.dumps(held, ensure_ascii=False)}." if held else "",
        wishes.strip(),
        'Reply in JSON, as {"tags": [...]}.',
    )
    return " ".join(filter(None, parts))


def _ask(model: Model, text: str, task: str, settings: Settings, schema: dict[str, Any]) -> list[str]:
    room = settings.page_tokens
    if model.window:
        room = min(room, model.window - model.window // 4 - model.count_tokens(task) - SPARE_TOKENS)
    if not (shown := model.cut(text, room)):
        raise ModelError(
            "The tags leave no room for the page in the model's window. Give a shorter vocabulary.",
            code="too_long",
        )
    # Not every provider enforces the schema, and one stray tag does not spoil the others.
    usable = _listing({"items": {"type": "string"}})
    reply = model.chat([Message("user", f"{shown}\n\n{task}")], schema=schema, enough=usable, temperature=0)
    return list(parse_output(reply.text, usable)["tags"])


def _reply_schema(vocabulary: Vocabulary, room: int) -> dict[str, Any]:
    rule = {"enum": list(vocabulary.tags)} if vocabulary.is_closed else {"maxLength": MAX_NEW_TAG_LENGTH}
    return _listing({"items": {"type": "string", **rule}, "maxItems": room}) | {"additionalProperties": False}


def _listing(rules: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": {"tags": {"type": "array", **rules}}, "required": ["tags"]}


def _unparsed(page: Item) -> str:
    """Near enough for a count or an estimate, and much quicker than its words."""
    return str(page.fields["body"]).strip() if "body" in page.fields else prose_of(page)


def _has_room(job: Job, page: Item) -> bool:
    """A field that is no list counts, so that the run can say why it was left."""
    held = page.fields.get(job.settings.field)
    is_full = isinstance(held, list) and len(held) >= job.settings.max_tags
    return not is_full and bool(_unparsed(page))


def _estimate(job: Job, page: Item) -> Usage:
    settings: Settings = job.settings
    text = _unparsed(page)
    given = _given(settings, job.inputs)
    task = _task(Vocabulary(given, bool(given)), [], settings.max_tags, settings.instructions + job.prompt)
    in_use = 0 if given else TYPICAL_TAGS_IN_USE * TOKENS_PER_TAG
    read = min(estimate_tokens(text), settings.page_tokens) + estimate_tokens(task) + in_use
    return Usage(read, (settings.max_tags + 1) * TOKENS_PER_TAG)


TAG = Workflow(
    id="tag",
    name="Tag pages",
    description="Adds tags to a list field, and keeps those that are there.",
    run=_tag_all,
    settings=Settings,
    inputs=Inputs,
    scopes=("content-read", "content-write"),
    suits=_has_room,
    estimate=_estimate,
)
