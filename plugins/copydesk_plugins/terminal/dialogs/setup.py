"""The set-up dialog, with a tab for each subject."""

from textual.app import ComposeResult
from textual.widgets import TabbedContent

from copydesk_plugins.terminal.dialogs.dialog import Dialog
from copydesk_plugins.terminal.dialogs.documents import Documents
from copydesk_plugins.terminal.dialogs.mail import Mail
from copydesk_plugins.terminal.dialogs.providers import Providers
from copydesk_plugins.terminal.dialogs.subject import Subject
from copydesk_plugins.terminal.language import tr


class Setup(Dialog[None]):
    def __init__(self) -> None:
        super().__init__(tr("Set-up"))

    def body(self) -> ComposeResult:
        with TabbedContent():
            yield Providers(self, tr("Providers"), "providers")
            yield Mail(self, tr("Mail"), "mail")
            yield Documents(self, tr("Documents"), "documents")

    def on_tabbed_content_tab_activated(self, event: TabbedContent.TabActivated) -> None:
        if isinstance(event.pane, Subject):
            self.attempt(event.pane.load)
