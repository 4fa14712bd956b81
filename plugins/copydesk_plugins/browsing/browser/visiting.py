"""Reading a page as the user's browser shows it."""

import base64
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from copydesk import CopydeskError, InvalidInput, ToolContext

from ..addresses import Address, completed
from ..readings import Reading, read_html, shown, unprompted
from ..shelf import Shelf
from ..transfer import status_text
from ..vouching import THE_WEB, with_fragment
from .process import drive, require_playwright
from .proxy import USER, Proxy
from .steps import BrowserStep, parsed_steps


def browse(context: ToolContext, url: str, written: Sequence[str], part: int, screenshot: str) -> str:
    address, steps, shelf = Address.of(url), parsed_steps(written), Shelf(context, "browser")
    if part != 1:  # The steps are not taken again.
        context.outside.guard(address=with_fragment(completed(url)))
        if kept := shelf.find(str(address)):
            return shown(context, kept, completed(url), part)
        raise InvalidInput(f"No part {part} of that page is kept. Open it with part=1.")
    if screenshot:
        screenshot += ".png" * (not screenshot.lower().endswith(".png"))
        context.workspace.find(screenshot)  # Refuses a bad path before anything is done.
    require_playwright()
    if steps:
        context.outside.guard()
        context.begin_effect()  # Steps may send a form.
    else:
        context.outside.guard(address=with_fragment(completed(url)))
    report, remarks = _visit(context, address, steps, wants_picture=bool(screenshot))
    reading = unprompted(_read(context, report), address, [step.text for step in steps])
    shelf.keep(str(address), reading)
    if screenshot:
        picture = base64.b64decode(report["picture"])
        saved = context.workspace.write(screenshot, picture, f"Screenshot of {reading.source}"[:200])
        remarks.append(f"The screenshot is saved as {saved.path}.")
    return shown(context, reading, completed(url), 1, remarks)


def _visit(
    context: ToolContext, address: Address, steps: list[BrowserStep], *, wants_picture: bool
) -> tuple[dict[str, Any], list[str]]:
    """The driver's report, and what the model should know beside the page."""
    with Proxy(context.network.connect) as proxy:
        way_out = {"server": proxy.url, "username": USER, "password": proxy.password}
        order = {"address": str(address), "steps": steps, "wants_picture": wants_picture, "proxy": way_out}
        try:
            report = drive(context.folder("browser"), order, context.cancellation)
        except CopydeskError as error:
            doubt = " Some steps may have been taken." * bool(steps)
            raise CopydeskError(f"The page was not read. {error.message}{doubt}", code=error.code) from error
    context.outside.read(THE_WEB)
    if report.get("unreached"):
        raise _why_unreached(proxy, report["status"], *report["unreached"])
    if "fault" in report:
        raise CopydeskError(report["fault"])
    remarks = []
    if "failed_step" in report:
        number, reason = report["failed_step"]
        remarks.append(f"Step {number} FAILED, and no later one was taken. {reason} This is the page then.")
    if report["status"] >= 400:
        remarks.append(f"The server answered {status_text(report['status'])}.")
    if refused := sum(error.code == "private_address" for error in proxy.failures.values()):
        remarks.append(f"Private addresses that the page asked for, and was refused: {refused}.")
    if proxy.bytes_left < 0:
        remarks.append("The page loads too much, so some of it is missing.")
    return report, remarks


def _why_unreached(proxy: Proxy, status: int, url: str, reason: str) -> CopydeskError:
    place = urlsplit(url)
    port = place.port or (443 if place.scheme == "https" else 80)
    if error := proxy.failures.get((place.hostname or "", port)):
        return CopydeskError(f"The page did not load. {error.message}", code=error.code)
    if reason.endswith("ERR_HTTP_RESPONSE_CODE_FAILURE") and status >= 400:  # An error without a body.
        return CopydeskError(f"{place.hostname} answered {status_text(status)}.")
    return CopydeskError(f"The page at {place.hostname} did not load: {reason.removeprefix('net::')}.")


def _read(context: ToolContext, report: dict[str, Any]) -> Reading:
    seen = report["seen"]
    if not report["address"].startswith(("http://", "https://")):
        raise CopydeskError("The browser ended up at something that is no web page.")
    if seen["type"] == "application/pdf":
        raise CopydeskError("It is a PDF. Read it with fetch_page.")
    reading = read_html(context, seen["html"], Address.of(report["address"]))
    controls = seen["controls"] and f"Controls that steps can name:\n{seen['controls'][:8000]}"
    return reading._replace(text="\n\n".join(filter(None, (reading.text, controls))))
