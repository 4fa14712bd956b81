"""Writing alt text: from the image where the model can see it, and otherwise from the words around it."""

import contextlib
import posixpath
import re
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import unquote

from marshmallow.validate import Length, Range

from copydesk import (
    Flow,
    Image,
    InvalidInput,
    Item,
    Job,
    Message,
    ModelError,
    Skip,
    Step,
    Usage,
    Workflow,
    estimate_tokens,
)
from copydesk_plugins.alt_text.spots import Spot, spots_in, with_alt_texts

AROUND = 400
"""The characters on each side of an image that the model reads."""
TOKENS_FOR_AN_IMAGE = 1000
_REFUSAL = re.compile(
    r"(?:I['’]m (?:sorry|unable|not able)|Sorry,|I (?:can(?:not|['’]t)|am unable)|As an AI)"
)
_LABEL = re.compile(
    r"\A(?:\W*alt[ -]?text\W*:|(?:sure|certainly|here(?: is|['’]s))\b[^\n:]*:)", re.IGNORECASE
)


@dataclass(frozen=True, kw_only=True)
class Settings:
    instructions: Annotated[str, Length(1, 10_000), "What to write."] = (
        "Write alt text for this image: one plain sentence that says what it shows, for someone who cannot"
        " see it. Do not begin with “image of”."
    )
    max_length: Annotated[int, Range(20, 1000), "In characters."] = 150
    send_addresses: Annotated[
        bool, "Whether the model's provider is asked to fetch images that are on other servers."
    ] = False
    guess: Annotated[
        bool, "Whether an image that the model cannot see is described from its name and the text around it."
    ] = True


@dataclass(frozen=True)
class _Writer:
    step: Step
    settings: Settings
    remark: str

    def describe(self, path: str) -> list[str]:
        page = self.step.content.find(path)
        if page is None or not _lacks_alt_text(page):
            raise Skip("It has no image without alt text any more.")
        written = self._for_media(page) if page.type == "media" else self._for_body(page)
        if not written:
            raise Skip("The model cannot see its images. Use one that sees, or upload them as media.")
        return written

    def _for_media(self, item: Item) -> list[str]:
        source = item.file.name if item.file else str(item.fields.get("url") or item.path)
        about = " ".join(str(item.fields.get(name) or "") for name in ("title", "caption", "description"))
        words = self._ask(source, self.step.image(item.path) or self._remote(source), about[: 2 * AROUND])
        if words:
            self.step.content.set_field(item.path, "alt", words)
        return [words] if words else []

    def _for_body(self, page: Item) -> list[str]:
        body = page.fields["body"]
        written = {spot: words for spot in spots_in(body) if (words := self._for_spot(page, spot))}
        self.step.content.set_field(page.path, "body", with_alt_texts(body, written))
        return list(written.values())

    def _for_spot(self, page: Item, spot: Spot) -> str:
        media, body = self._media_at(page.path, spot.source), page.fields["body"]
        if media and not self.remark and (own := " ".join(str(media.fields.get("alt") or "").split())):
            return own
        around = re.sub(r"<[^<>]*>", " ", body[max(spot.start - AROUND, 0) : spot.end + AROUND])
        image = self.step.image(media.path) if media else None
        return self._ask(
            spot.source, image or self._remote(spot.source), f"{page.title}\n{around}", page.title
        )

    def _media_at(self, page_path: str, source: str) -> Item | None:
        """Generators read a relative address from the file's folder, or from the page's own address."""
        wanted = unquote(re.split("[?#]", source)[0])
        for base in () if "//" in wanted else (posixpath.dirname(page_path), page_path):
            with contextlib.suppress(InvalidInput):
                found = self.step.content.find(posixpath.normpath(posixpath.join(base, wanted)))
                if found and found.type == "media":
                    return found
        return None

    def _remote(self, source: str) -> Image | None:
        return Image(source) if self.settings.send_addresses and source.startswith("https://") else None

    def _ask(self, source: str, image: Image | None, around: str, title: str = "") -> str:
        """Empty if it is left alone."""
        name, limit = (
            "an embedded image" if source.startswith("data:") else source[-200:],
            self.settings.max_length,
        )
        images = (image,) if image and self.step.model.sees_images else ()
        if not images and not self.settings.guess:
            self.step.note(f"The model did not see {name}. It is left.")
            return ""
        task = f"{self.settings.instructions} {self.remark}".strip()
        caution = "" if images else " You cannot see it, so say only what its name and the text make certain."
        text = f"Image file: {name}\n\nText around it:\n{around}\n\n{task}{caution}"
        for words in limit // 8, limit // 14:
            question = f"{text} Use at most {max(words, 2)} words. Reply with only the alt text."
            reply = self.step.model.chat([Message("user", question, images=images)], temperature=0.2).text
            if 0 < len(written := " ".join(_LABEL.sub("", reply.strip()).split()).strip('"“”*` ')) <= limit:
                return self._checked(written, name, title, is_guess=not images)
        raise ModelError(
            f"The model's alt text for {name} was empty or over {limit} characters.", code="invalid"
        )

    def _checked(self, written: str, name: str, title: str, *, is_guess: bool) -> str:
        """With nothing to go on, a model repeats the page's title, which would only hide the gap."""
        if _REFUSAL.match(written) or (is_guess and written.rstrip(".").casefold() == title.casefold()):
            self.step.note(f"The model could not tell what {name} shows. It is left.")
            return ""
        if is_guess:
            self.step.note(f"The model did not see {name}. Its alt text is a guess from the words around it.")
        return written


def _lacks_alt_text(page: Item) -> bool:
    if page.type != "media":
        return bool(spots_in(page.fields.get("body", "")))
    kind = page.file.media_type if page.file else str(page.fields.get("media_type"))
    return kind.startswith("image/") and not str(page.fields.get("alt") or "").strip()


def _describe_all(flow: Flow) -> None:
    flow.map(
        "pages",
        flow.pages(),
        lambda step, path: _Writer(step, flow.settings, flow.prompt).describe(path),
        spreads=True,
    )


def _estimate(job: Job, page: Item) -> Usage:
    images = 1 if page.type == "media" else len(spots_in(page.fields.get("body", "")))
    asked = estimate_tokens(job.settings.instructions) + TOKENS_FOR_AN_IMAGE
    return Usage(images * asked, images * job.settings.max_length // 4)


ALT_TEXT = Workflow(
    id="alt-text",
    name="Write alt text",
    description="Describes each image that has no alt text: media items, and images inside a page's body.",
    run=_describe_all,
    settings=Settings,
    scopes=("content-read", "content-write"),
    suits=lambda job, page: _lacks_alt_text(page),
    estimate=_estimate,
)
