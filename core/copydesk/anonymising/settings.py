"""What a profile or the site asks to have hidden from models."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

from marshmallow import ValidationError
from marshmallow.validate import Length

from copydesk.schemas import Restricts

Term = Annotated[str, Length(1, 200)]
Terms = Annotated[list[Term], Length(max=1000)]


@dataclass(frozen=True, kw_only=True)
class Anonymisation:
    always_hide: Annotated[Terms, Restricts, "Words and phrases, in any case."] = field(default_factory=list)
    never_hide: Annotated[Terms, "Names and identifiers that the model may see."] = field(
        default_factory=list
    )
    find_names: Annotated[
        Literal["model", "rules"], "Rules alone are much quicker, and miss most strangers' names."
    ] = "model"
    send_images: Annotated[
        bool, "Nothing in an image is hidden, so they are left out unless this is set."
    ] = False

    def __post_init__(self) -> None:
        if wordless := [term for term in self.always_hide if not any(map(str.isalnum, term))]:
            raise ValidationError(f"{wordless[0]!r} needs a letter or a digit.", "alwaysHide")


def strictest(wishes: Iterable[Anonymisation | None]) -> Anonymisation | None:
    """Hides whatever any of them hides, so that choosing a further profile can never show more."""
    given = [each for each in wishes if each]
    if len(given) < 2:
        return given[0] if given else None
    spared = set.intersection(*({term.casefold() for term in each.never_hide} for each in given))
    return Anonymisation(
        always_hide=list(dict.fromkeys(term for each in given for term in each.always_hide)),
        never_hide=[term for term in given[0].never_hide if term.casefold() in spared],
        find_names="model" if any(each.find_names == "model" for each in given) else "rules",
        send_images=all(each.send_images for each in given),
    )


def loosened(old: Anonymisation | None, new: Anonymisation | None) -> Iterator[str]:
    """For a deploy's plan. Terms are counted and not quoted, since plans end up in logs."""
    if old is None:
        return
    if new is None:
        yield "It no longer hides names and identifiers from the model."
        return
    if dropped := _lacking(old.always_hide, new.always_hide):
        yield f"It no longer hides {dropped} of its terms from the model."
    if spared := _lacking(new.never_hide, old.never_hide):
        yield f"It lets the model see {spared} more of the names and identifiers."
    if (old.find_names, new.find_names) == ("model", "rules"):
        yield "It finds names by rules alone, which miss more of them."
    if new.send_images and not old.send_images:
        yield "It sends images to the model, with nothing in them hidden."


def _lacking(terms: Sequence[str], among: Sequence[str]) -> int:
    return len({term.casefold() for term in terms} - {term.casefold() for term in among})
