"""The workflow as the site lists it. Its code loads on first use."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from marshmallow.validate import Length, Range

from copydesk import Flow, Workflow


@dataclass(frozen=True, kw_only=True)
class Settings:
    ignore: Annotated[list[str], Length(max=200), "Addresses not to ask, such as https://twitter.com/*."] = (
        field(default_factory=list)
    )
    pause_seconds: Annotated[float, Range(0, 60), "Between two requests to one host."] = 0.5


def _check(flow: Flow) -> dict[str, Any]:
    from .sweep import check_pages

    return check_pages(flow)


CHECK_LINKS = Workflow(
    id="check-outside-links",
    name="Check outside links",
    description="Asks each address on another site once, and lists those that are broken or have moved.",
    run=_check,
    settings=Settings,
    scopes=("content-read", "web"),
    uses_model=False,
)
