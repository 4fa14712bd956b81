"""What an empty transcript says."""

from textual.content import Content

from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Server
from copydesk_plugins.terminal.text import clicking, muted, plain


def welcome(server: Server) -> Content:
    starts = {
        "/agent": tr("Choose the agent"),
        "/changes": tr("List the change sets"),
        "/setup": tr("Set up providers, mail and documents"),
        "/help": tr("List the commands"),
    }
    return Content("\n").join(
        [
            plain(tr("What shall we work on?"), "bold"),
            muted(tr("An agent's edits wait for your review, and can be undone.")),
            "",
            *(
                Content.assemble(
                    "  ",
                    plain(line).stylize(clicking("command", line)),
                    " " * (11 - len(line)),
                    muted(summary),
                )
                for line, summary in starts.items()
            ),
            "",
            muted(f"{server.home} · {server.origin}"),
        ]
    )
