"""Writing one short field for each page, in a way that a small model can manage."""

from dataclasses import dataclass
from typing import Annotated

from marshmallow.validate import Length, NoneOf, Range

from copydesk import (
    Flow,
    Item,
    Job,
    Message,
    ModelError,
    Skip,
    Step,
    Usage,
    Workflow,
    estimate_tokens,
    prose_of,
)
from copydesk_plugins.fill_field.replies import tidy, whole_sentences

CHARACTERS_PER_WORD = 8  # Generous, because models overshoot the number of words that they are given.
SHORTENINGS = 2
SMALL_WINDOW = 8192


@dataclass(frozen=True, kw_only=True)
class Settings:
    field: Annotated[str, Length(1, 200), NoneOf(["body"], error="The body cannot be filled from itself.")]
    instructions: Annotated[str, Length(1, 10_000), "What to write."]
    max_length: Annotated[int, Range(10, 2000), "In characters."] = 160
    page_tokens: Annotated[int, Range(50, 1_000_000), "The most of a page that the model reads."] = 800
    overwrite: Annotated[bool, "Whether pages that have the field get a new value."] = False


def _fill_all(flow: Flow) -> None:
    flow.map(
        "pages", flow.pages(), lambda step, path: _fill(step, path, flow.settings, flow.prompt), spreads=True
    )


def _fill(step: Step, path: str, settings: Settings, wishes: str) -> str:
    page = step.content.find(path)
    if page is None:
        raise Skip("The page has been moved or deleted since the run began.")
    if not settings.overwrite and str(page.fields.get(settings.field) or "").strip():
        raise Skip(f"Someone has written its {settings.field} since the run began.")
    text = prose_of(page)
    if not text:
        raise Skip("The page has no text.")
    model, room = step.model, settings.page_tokens
    # A large window may belong to a model that thinks first, and needs its tokens for that.
    reply_tokens = settings.max_length // 2 + 64 if model.window and model.window <= SMALL_WINDOW else None
    if model.window:
        around = model.count_tokens(_question(page, "", settings, wishes).text) + 64
        room = min(room, model.window - around - (reply_tokens or model.window // 4))
    shown = model.cut(text, room)
    if not shown:
        raise ModelError(
            "The instructions leave no room for the page in the model's window.", code="too_long"
        )
    if shown != text:
        step.note(
            f"The page was cut: the model read the first {len(shown):,} of its {len(text):,} characters."
        )

    question = _question(page, shown, settings, wishes)
    for tries in range(SHORTENINGS + 1):
        value = tidy(model.chat([question], max_tokens=reply_tokens, temperature=0.2).text, settings.field)
        if not value:
            raise ModelError("The model's reply was empty. Try again, or use another model.", code="empty")
        if fitting := whole_sentences(value, settings.max_length):
            step.content.set_field(path, settings.field, fitting)
            return fitting
        words = max(2, settings.max_length // CHARACTERS_PER_WORD * 2 // (tries + 3))
        question = Message(
            "user", f"{value}\n\nShorten this to at most {words} words. Reply with only the result."
        )
    raise ModelError(
        f"The model kept writing more than {settings.max_length} characters. Raise the agent's maxLength.",
        code="invalid",
    )


def _question(page: Item, text: str, settings: Settings, wishes: str) -> Message:
    words = max(2, settings.max_length // CHARACTERS_PER_WORD)
    task = " ".join(part for part in (settings.instructions, wishes.strip()) if part)
    return Message(
        "user",
        f"Page title: {page.title or page.path}\n\nPage text:\n{text}\n\n"
        f"{task} Use at most {words} words. Reply with only the {settings.field}.",
    )


def _estimate(job: Job, page: Item) -> Usage:
    text = page.fields.get("body", "").strip() or prose_of(page)  # To parse each page of a sample is slow.
    if not text:
        return Usage()
    around = estimate_tokens(_question(page, "", job.settings, job.prompt).text)
    return Usage(around + min(estimate_tokens(text), job.settings.page_tokens), job.settings.max_length // 4)


FILL_FIELD = Workflow(
    id="fill-field",
    name="Fill a field",
    description="Writes one short text field for each page, from the page's own text.",
    run=_fill_all,
    settings=Settings,
    scopes=("content-read", "content-write"),
    selectors=lambda job: [] if job.settings.overwrite else [f"missing:{job.settings.field}"],
    estimate=_estimate,
)
