"""Going down a profile's fallbacks until one of them answers."""

from collections.abc import Callable
from typing import TypeVar

from copydesk.errors import ModelError
from copydesk.providers.chat import ModelCall
from copydesk.providers.correcting import Unreadable
from copydesk.providers.link import ModelLink
from copydesk.providers.meter import Meter
from copydesk.providers.outages import trouble_in
from copydesk.providers.throttle import Crowded

T = TypeVar("T")


class Route:
    """A profile's link and those of its fallbacks, as one step goes along them."""

    def __init__(self, first: ModelLink, call: ModelCall, meter: Meter) -> None:
        self._first = first
        self._links = [first, *first.fallbacks]
        self._call = call
        self._meter = meter

    def likeliest(self) -> ModelLink:
        """The one that the next call will go to, prepared."""
        for link in self._links[:-1]:
            if not self._first.outages.trouble(link.key, would_try=False):
                try:
                    link.prepared(self._call)
                    return link
                except ModelError as error:
                    if not trouble_in(error):
                        raise
        self._links[-1].prepared(self._call)
        return self._links[-1]

    def follow(self, attempt: Callable[[ModelLink, bool], T], is_too_late: Callable[[], bool]) -> T:
        """`attempt` is told whether it is the last hope. A model that is resting goes to the back."""
        if len(self._links) == 1:
            return attempt(self._first, True)
        outages, ahead = self._first.outages, list(self._links)
        troubles: dict[ModelLink, str] = {}
        while True:
            link = ahead.pop(0)
            if ahead and link not in troubles and (resting := outages.trouble(link.key, would_try=True)):
                troubles[link] = resting
                ahead.append(link)
                continue
            try:
                result = attempt(link, not ahead)
            except ModelError as error:
                trouble = trouble_in(error)
                if trouble and not isinstance(error, Crowded):
                    outages.report(link.key, trouble, error.retry_after)
                if error.code == "too_long" and link is not self._first:
                    trouble = "had too small a window"
                if not (trouble and ahead) or is_too_late():
                    if troubles.keys() <= {link} or isinstance(error, Unreadable):
                        raise
                    story = f"{_told(troubles, link)}, and {link.profile.alias!r} failed too. {error.message}"
                    raise ModelError(story, code=error.code, retry_after=error.retry_after) from error
                troubles[link] = trouble
                self._meter.emit("retry", code=error.code, message=error.message, seconds=0)
                continue
            outages.end(link.key)
            if link is not self._first:
                warning = f"{_told(troubles, link)}, so {link.profile.alias!r} answered instead."
                self._meter.note(warning)
                self._call.warn(warning)  # A sweep's notes stay with its items.
            return result


def _told(troubles: dict[ModelLink, str], but: ModelLink) -> str:
    told = (f"{link.profile.alias!r} {trouble}" for link, trouble in troubles.items() if link is not but)
    return f"The profile {', '.join(told)}"
