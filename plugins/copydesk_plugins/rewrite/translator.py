"""Translating each page, into a variant of its own fields or into a copy."""

import contextlib
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Annotated, Any

from marshmallow import ValidationError
from marshmallow.validate import Length, Regexp

from copydesk import Flow, InvalidInput, Item, Job, ModelError, Skip, Step, Usage, Workflow
from copydesk_plugins.rewrite.copies import Relinker, copied_fields
from copydesk_plugins.rewrite.doubts import aside, summary
from copydesk_plugins.rewrite.fields import (
    USUAL_FIELDS,
    Field,
    FieldNames,
    SectionTokens,
    declaration,
    page_at,
    prose_fields,
)
from copydesk_plugins.rewrite.languages import name_of, tag_of
from copydesk_plugins.rewrite.task import Task

_PATH = Regexp(r"(?:(?:/[^/.\\*\0-\x1f][^/\\*\0-\x1f]*)+/?)?\Z", error="Write a path such as /de.")
SENTENCE_WORDS = 6
"""What is shorter may well be the same in both languages."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    instructions: Annotated[
        str, Length(max=20_000), "Tone, forms of address and a glossary. The profile's contexts add to them."
    ] = ""
    fields: FieldNames = field(default_factory=lambda: list(USUAL_FIELDS))
    section_tokens: SectionTokens = 800


@dataclass(frozen=True, kw_only=True)
class Inputs:
    language: Annotated[
        str, Length(1, 40), "The language to translate into: a name, or a tag such as de or pt-BR."
    ]
    copy_under: Annotated[
        str,
        Length(max=200),
        _PATH,
        "Where to put translated copies, such as /de. If empty, each page gets a language variant.",
    ] = ""
    instead_of: Annotated[
        str,
        Length(max=200),
        _PATH,
        "The start of a path that copies leave out: with /en, /en/about becomes /de/about.",
    ] = ""
    overwrite: Annotated[bool, "Translate again what has a translation already."] = False

    def __post_init__(self) -> None:
        try:
            tag_of(self.language)
        except InvalidInput as error:
            raise ValidationError(error.message, "language") from error
        if self.instead_of and not self.copy_under:
            raise ValidationError("Say where the copies go, or leave this empty.", "insteadOf")

    @property
    def tag(self) -> str:
        return tag_of(self.language)

    def copy_path(self, path: str) -> str:
        root = self.instead_of.rstrip("/")
        return self.copy_under.rstrip("/") + (
            path.removeprefix(root) if f"{path}/".startswith(f"{root}/") else path
        )


def _task(job: Job) -> Task:
    language = name_of(job.inputs.tag)
    return Task(
        brief=f"You are a translator. Translate all of the user's text into {language}."
        + f" {job.settings.instructions}".rstrip(),
        result=f"the translation into {language}",
        remark=job.prompt,
        section_tokens=job.settings.section_tokens,
        lengths=(0.3, 3),
        token_growth=3,
        usual_growth=1.4,
        doubts=[summary] if job.inputs.tag.partition("-")[0] == "en" else [summary, aside],
    )


def _translate_all(flow: Flow) -> None:
    job = Job(settings=flow.settings, inputs=flow.inputs, prompt=flow.prompt)
    paths = flow.pages()
    if job.inputs.copy_under:
        covered = set(paths)
        flow.map("pages", paths, lambda step, path: _into_copy(step, path, job, covered), spreads=True)
    else:
        flow.map("pages", paths, lambda step, path: _into_variant(step, path, job), spreads=True)


def _into_variant(step: Step, path: str, job: Job) -> str:
    page, content_type = page_at(step, path)
    tag, fields = job.inputs.tag, []
    if tag not in (languages := content_type.get("languages", [tag])):
        raise InvalidInput(f"The type {page.type!r} has no variant {tag!r}. It has: {', '.join(languages)}.")
    for each in _untranslated(page, job, content_type):
        declared = declaration(content_type, each.name)
        if declared and not declared.get("variesByLanguage"):
            step.note(f"Not translated: {each.name}, which its type keeps the same in every language.")
        else:
            fields.append(each)
    if not fields:
        has_variant = any(name.endswith(f"@{tag}") for name in page.fields)
        raise Skip("It is translated already." if has_variant else "The page has no text to translate.")
    values = _translated(step, fields, job)
    for name, value in values.items():
        step.content.set_field(path, f"{name}@{tag}", value)
    return f"Translated {', '.join(values)}."


def _into_copy(step: Step, path: str, job: Job, covered: Set[str]) -> str:
    page, content_type = page_at(step, path)
    target, fields = job.inputs.copy_path(path), _untranslated(page, job, content_type)
    copy = step.content.find(target)
    if copy and not job.inputs.overwrite:
        raise Skip(f"There is a page at {target} already.")
    if not fields:
        raise Skip("The page has no text to translate.")
    translated = _translated(step, fields, job)
    relinker = Relinker(lambda linked: _copy_of(step, linked, job.inputs, covered))
    values = {each.name: relinker.relinked(translated[each.name], each) for each in fields}
    if copy:
        for name, value in values.items():
            step.content.set_field(target, name, value)
    else:
        step.content.create(target, copied_fields(page, job.inputs.tag) | values, page.type)
    for note in relinker.notes(target):
        step.note(note)
    return f"Translated into {target}."


def _copy_of(step: Step, path: str, inputs: Inputs, covered: Set[str]) -> str | None:
    with contextlib.suppress(InvalidInput):  # Not everything that a link names can be a path.
        if path in covered or step.content.find(inputs.copy_path(path)):
            return inputs.copy_path(path)
        if (page := step.content.find(path)) and page.type != "media":
            return path
    return None


def _untranslated(page: Item, job: Job, content_type: Mapping[str, Any]) -> list[Field]:
    fields, inputs = prose_fields(page, job.settings.fields, content_type), job.inputs
    if inputs.copy_under:
        return [] if page.type == "media" else fields
    return [
        each
        for each in fields
        if inputs.overwrite or not str(page.fields.get(f"{each.name}@{inputs.tag}") or "").strip()
    ]


def _translated(step: Step, fields: list[Field], job: Job) -> dict[str, str]:
    from copydesk_plugins.rewrite.rewriter import Rewriter

    rewriter = Rewriter(step, _task(job), fields)
    if failure := next(rewriter.failures(), None):
        raise ModelError(
            f"The page was not translated, because {failure.place} failed twice. {failure.fault}"
            " Try again, or use a stronger model.",
            code="invalid",
        )
    for document in rewriter.documents:
        same = [
            each
            for each in document.prose
            if not each.is_changed and len(each.shown.split()) >= SENTENCE_WORDS
        ]
        if same:
            step.note(
                f"Passages of {document.field.name} that came back untranslated: {len(same)} of"
                f" {len(document.prose)}. The first is on line {document.line_at(same[0].passage.start)}."
            )
    return rewriter.values()


def _estimate(job: Job, page: Item) -> Usage:
    return _task(job).estimate(_untranslated(page, job, {}), job.window)


TRANSLATE = Workflow(
    id="translate",
    name="Translate",
    description="Translates each page into a variant or a copy, and keeps its code, links and layout.",
    run=_translate_all,
    settings=Settings,
    inputs=Inputs,
    scopes=("content-read", "content-write"),
    selectors=lambda job: [f"not:under:{job.inputs.copy_under}"] if job.inputs.copy_under else [],
    suits=lambda job, page: bool(_untranslated(page, job, {})),
    estimate=_estimate,
)
