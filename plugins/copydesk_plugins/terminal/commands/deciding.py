"""What waits for the user: change sets, approvals and questions."""

from typing import TYPE_CHECKING

from copydesk_plugins.terminal.dialogs.dialog import Picker
from copydesk_plugins.terminal.dialogs.diffs import state_of
from copydesk_plugins.terminal.dialogs.question import Question
from copydesk_plugins.terminal.dialogs.review import Review
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json
from copydesk_plugins.terminal.text import one_line

if TYPE_CHECKING:
    from copydesk_plugins.terminal.app import Terminal

LISTED_PENDING, LISTED_APPLIED = 500, 50


async def review(app: "Terminal", _: str) -> None:
    if set_id := app.conversation.change_set_id:
        await _open(app, await app.server.get(f"change-sets/{set_id}"))
    else:
        await changes(app, "")


async def changes(app: "Terminal", _: str) -> None:
    pending = await app.server.get("change-sets", status="pending", take=LISTED_PENDING)
    applied = await app.server.get("change-sets", status="applied", take=LISTED_APPLIED)
    sets = [*pending["items"], *applied["items"]]
    if not sets:
        app.transcript.note(tr("Nothing waits for review."), "aside")
        return
    rows = [(one_line(each["title"], 36), state_of(each)) for each in sets]
    if (index := await app.dialog(Picker(tr("Change sets"), rows))) is not None:
        await _open(app, sets[index])


async def answer(app: "Terminal", _: str) -> None:
    if app.conversation.waiting_run_id and (turn := app.work.turn):
        app.work.occupy(turn.go_on, turn)
        return
    runs = (await app.server.get("runs", status="waiting"))["items"]
    if not runs:
        app.transcript.note(tr("No run waits for an answer."), "aside")
        return
    rows = [(one_line(each["title"], 30), each["waiting"]["text"]) for each in runs]
    index = await app.dialog(Picker(tr("Answer a run that waits"), rows))
    if index is not None and await app.dialog(Question(runs[index])):
        is_budget = runs[index]["waiting"]["reason"] == "budget"
        outlook = (
            tr("The run goes on, unless a budget is still spent.") if is_budget else tr("The run goes on.")
        )
        app.transcript.note(outlook, "success")


async def _open(app: "Terminal", change_set: Json) -> None:
    if not (decided := await app.dialog(Review(change_set))):
        return
    is_applied, conversation = decided["status"] == "applied", app.conversation
    if conversation.change_set_id == decided["id"]:
        app.transcript.withdraw("/review")
        conversation.change_set_id = ""
    left_out = f" · {tr('left out')}: {decided['leftOut']}" if decided["leftOut"] else ""
    app.transcript.note(f"✓ {state_of(decided)}{left_out}", "success")
    if is_applied:
        app.transcript.note(tr("To undo it, choose it in /changes."), "aside")
