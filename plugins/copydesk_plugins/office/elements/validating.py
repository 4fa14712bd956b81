"""All that is wrong with a file."""

from collections.abc import Iterator

from ..templates.fields import PLACEHOLDER
from ..wording import counted
from .element import Batch, Element, TooLarge
from .formats import opened
from .integrity import package_problems
from .paths import resolve


def validation(file: str, data: bytes, path: str) -> list[str]:
    def in_package() -> list[str]:
        return [f"{part}: {problem}" for part, problem in package_problems(data)]

    try:
        in_content = list(problems_in(resolve(opened(file, data, Batch()), path)))
    except TooLarge:
        raise
    except Exception:  # The libraries raise all kinds at a damaged package.
        if not (problems := in_package()):
            raise
        problems.append("Its content cannot all be read, so it was not all checked.")
    else:
        problems = in_package() + in_content
    return [f"{counted(len(problems), 'problem')}:", *problems] if problems else ["No problems."]


def problems_in(top: Element) -> Iterator[str]:
    for element in top.walk():
        for problem in element.problems():
            yield f"{element.path}: {problem}"
        if fields := dict.fromkeys(match[0] for match in PLACEHOLDER.finditer(element.text)):
            yield f"{element.path}: {', '.join(fields)} is not filled in."
