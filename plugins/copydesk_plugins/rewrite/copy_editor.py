"""Editing each page's prose to a style guide."""

from dataclasses import dataclass, field
from typing import Annotated

from marshmallow.validate import Length

from copydesk import Conflict, Flow, InvalidInput, Item, Job, Skip, Step, Usage, Workflow
from copydesk_plugins.rewrite.doubts import aside, replacement
from copydesk_plugins.rewrite.fields import USUAL_FIELDS, FieldNames, SectionTokens, page_at, prose_fields
from copydesk_plugins.rewrite.task import Task

STYLE_GUIDE = """\
- Correct spelling, grammar and punctuation.
- Prefer plain words and the active voice.
- Cut words that add nothing, and split sentences that are hard to follow.
- Keep the author's tone, language and variety of spelling.
- Leave names, quotations and terms of art as they are."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    style_guide: Annotated[
        str, Length(1, 20_000), "The rules to edit by. The profile's contexts add to them."
    ] = STYLE_GUIDE
    fields: FieldNames = field(default_factory=lambda: list(USUAL_FIELDS))
    section_tokens: SectionTokens = 800


def _task(settings: Settings, remark: str) -> Task:
    return Task(
        brief=f"You are a copy editor. Edit the user's text to this style guide:\n{settings.style_guide}\n\n"
        "Keep its meaning and its facts. Repeat unchanged whatever needs no edit.",
        result="the edited text",
        remark=remark,
        section_tokens=settings.section_tokens,
        lengths=(0.25, 2.5) if remark.strip() else (0.5, 1.5),  # A reviewer may ask for less or for more.
        token_growth=2,
        usual_growth=1,
        doubts=[aside] if remark.strip() else [aside, replacement],
        example=("Read <98>teh guide</98>, or ask <99/>.", "Read <98>the guide</98>, or ask <99/>."),
    )


def _edit_all(flow: Flow) -> None:
    flow.map(
        "pages", flow.pages(), lambda step, path: _edit(step, path, flow.settings, flow.prompt), spreads=True
    )


def _edit(step: Step, path: str, settings: Settings, remark: str) -> str:
    from copydesk_plugins.rewrite.rewriter import Rewriter

    page, content_type = page_at(step, path)
    rewriter = Rewriter(step, _task(settings, remark), prose_fields(page, settings.fields, content_type))
    if not any(document.prose for document in rewriter.parts):
        raise Skip("The page has no text.")
    failures = list(rewriter.failures())
    for failure in failures:
        step.note(f"Left as it was, after two tries: {failure.place}. {failure.fault}")
    edited, has_new_headings = [], any(document.has_new_headings for document in rewriter.documents)
    for name, value in rewriter.values(_linked_anchors(step, path) if has_new_headings else ()).items():
        if value != page.fields[name]:
            try:
                step.content.set_field(path, name, value)
                edited.append(name)
            except InvalidInput as error:  # Such as a title that has grown too long.
                step.note(f"Left as it was: {name}. {error.message}")
    summary = f"Edited {', '.join(edited)}." if edited else "No edits."
    return f"{summary} Sections that could not be edited: {len(failures)}." if failures else summary


def _linked_anchors(step: Step, path: str) -> list[str]:
    try:
        return [link.target.partition("#")[2] for link in step.content.links_to(path) if "#" in link.target]
    except Conflict:
        step.note("A heading was reworded while links were being indexed. Check those that lead to it.")
        return []


def _estimate(job: Job, page: Item) -> Usage:
    return _task(job.settings, job.prompt).estimate(prose_fields(page, job.settings.fields, {}), job.window)


COPY_EDIT = Workflow(
    id="copy-edit",
    name="Copy edit",
    description="Edits each page's prose to a style guide, and leaves its code, links and layout alone.",
    run=_edit_all,
    settings=Settings,
    scopes=("content-read", "content-write"),
    estimate=_estimate,
)
