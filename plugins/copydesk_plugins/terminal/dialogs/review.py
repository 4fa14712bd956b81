"""Reading a change set word by word, and deciding on it."""

from collections.abc import Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Button, OptionList, Static

from copydesk import CopydeskError
from copydesk_plugins.terminal.dialogs import diffs
from copydesk_plugins.terminal.dialogs.dialog import Confirm, Dialog, button
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import EVERYTHING, Json
from copydesk_plugins.terminal.text import plain

_ACTIONS = {"pending": ("leave_out", "reject", "apply"), "applied": ("leave_out", "undo")}


class Review(Dialog[Json]):
    """Gives the change set once it has been applied, rejected or undone."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,d", "leave_out"),
        Binding("a", "apply"),
        Binding("r", "reject"),
        Binding("u", "undo"),
        Binding("pageup", "scroll_diff(-1)", priority=True),
        Binding("pagedown", "scroll_diff(1)", priority=True),
    ]

    def __init__(self, change_set: Json) -> None:
        super().__init__(change_set["title"])
        self._set = change_set
        self._route = f"change-sets/{change_set['id']}"
        self._changes: list[Json] = []
        self._conflicts: list[Json] = []
        self._staying: set[str] = set()
        """The changes that an undo leaves in effect."""
        self._state, self._list, self._words = Static(), OptionList(id="changes"), Static()
        self._diff = VerticalScroll(self._words, id="diff", can_focus=False)

    def body(self) -> ComposeResult:
        return self._state, self._list, self._diff

    def buttons(self) -> Iterable[Button]:
        yield button(f"{tr('Leave out or keep')} (d)", "leave_out")
        yield button(f"{tr('Reject')} (r)", "reject")
        yield button(f"{tr('Apply')} (a)", "apply", is_main=True)
        yield button(f"{tr('Undo')} (u)", "undo", is_main=True)

    def on_mount(self) -> None:
        self._show_state()
        self.attempt(self._load)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        is_decision = any(action in actions for actions in _ACTIONS.values())
        return not is_decision or action in _ACTIONS.get(self._set["status"], ())

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        self.run_worker(self._show_diff(self._changes[event.option_index]), group="diff", exclusive=True)

    def action_scroll_diff(self, direction: int) -> None:
        (self._diff.scroll_page_up if direction < 0 else self._diff.scroll_page_down)(animate=False)

    def action_leave_out(self) -> None:
        if (index := self._list.highlighted) is not None:
            change_id = self._changes[index]["id"]
            self.attempt(lambda: self._toggle(change_id))

    def action_apply(self) -> None:
        # With the revision, changes that arrived after this was shown are refused.
        self.attempt(lambda: self._decide("apply", {"revision": self._set["revision"]}))

    def action_undo(self) -> None:
        self.attempt(lambda: self._decide("undo", {"leaveOut": sorted(self._staying)}))

    def action_reject(self) -> None:
        async def reject() -> None:
            if await self.app.dialog(Confirm(tr("Reject"), tr("Reject all these changes for good?"))):
                await self._decide("reject", {})

        self.attempt(reject)

    async def _toggle(self, change_id: str) -> None:
        if self._set["status"] == "applied":
            self._staying ^= {change_id}
        else:
            is_kept = any(each["id"] == change_id and each["status"] != "leftOut" for each in self._changes)
            await self.app.server.send(
                "PATCH", f"{self._route}/changes/{change_id}", json={"leftOut": is_kept}
            )
        await self._load()

    async def _decide(self, decision: str, body: Json) -> None:
        try:
            self.finish(await self.app.server.post(f"{self._route}/{decision}", body))
        except CopydeskError:
            await self._load()
            clashing = {each["changeId"] for each in self._conflicts} - self._staying
            for index, change in enumerate(self._changes):
                if change["id"] in clashing:
                    self._list.highlighted = index
                    break
            raise

    async def _load(self) -> None:
        server = self.app.server
        change_set = await server.get(self._route)
        changes = (await server.get(f"{self._route}/changes", **EVERYTHING))["items"]
        is_open = change_set["status"] in _ACTIONS
        self._conflicts = await server.get(f"{self._route}/conflicts") if is_open else []
        self._set, self._changes = change_set, changes
        clashing, highlighted = {each["changeId"] for each in self._conflicts}, self._list.highlighted
        self._list.set_options(
            diffs.row_of(
                change,
                is_left_out=change["status"] == "leftOut" or change["id"] in self._staying,
                has_conflict=change["id"] in clashing,
            )
            for change in changes
        )
        self._list.highlighted = (highlighted or 0) if changes else None
        self._show_state()

    def _show_state(self) -> None:
        self._state.update(plain(diffs.state_of(self._set), "$text-muted"))
        for each in self.query(Button):
            each.display = self.check_action(str(each.id), ())

    async def _show_diff(self, change: Json) -> None:
        reasons = [each["reason"] for each in self._conflicts if each["changeId"] == change["id"]]
        if reasons:
            reasons.append(tr("Leave this change out, or resolve it in the backoffice (/web)."))
        try:
            words = diffs.word_diff(await self.app.server.get(f"{self._route}/changes/{change['id']}/diff"))
        except CopydeskError as error:
            words = plain(error.message, "$error")
        conflict = [plain("\n".join(reasons), "$error")] if reasons else []
        self._words.update(Content("\n\n").join([*conflict, words]))
        self._diff.scroll_home(animate=False)
