"""The tools as a model sees them. They import the rest on first use, to keep the start quick."""

from typing import Any

from copydesk import ToolContext, tool

_ALIASES = ("mail", "EMailTool")
_SECONDS = 300  # Beyond the deadlines of all the connections and conversions that a call may need.


@tool(scope="mail-read", scope_aliases=_ALIASES, timeout=_SECONDS)
def search_mail(
    context: ToolContext,
    folder: str = "INBOX",
    words: str = "",
    sender: str = "",
    subject: str = "",
    since: str = "",
    before: str = "",
    unread: bool = False,
    page: int = 1,
) -> dict[str, Any]:
    """List or search the user's mail, newest first. Dates are YYYY-MM-DD. Folder "?" lists the folders."""
    from copydesk_plugins.mail.reading.searching import Search, search

    wanted = Search(words=words, sender=sender, subject=subject, since=since, before=before, unread=unread)
    return search(context, folder, wanted, page)


@tool(scope="mail-read", scope_aliases=_ALIASES, timeout=_SECONDS)
def read_mail(context: ToolContext, id: str, attachment: str = "", save: bool = False, page: int = 1) -> str:
    """Read a message by its id from search_mail, or name an attachment to read its text.
    save instead puts that attachment, or all, in the workspace.
    """
    from copydesk_plugins.mail.reading.reading import read

    return read(context, id, attachment, save, page)


def _preview(context: ToolContext, **arguments: Any) -> str:
    from copydesk_plugins.mail.sending.sending import Request, preview

    return preview(context, Request(**arguments))


@tool(scope="mail-send", scope_aliases=_ALIASES, destructive=True, preview=_preview, timeout=_SECONDS)
def send_mail(
    context: ToolContext,
    to: list[str],
    subject: str,
    body: str,
    cc: list[str] = [],  # noqa: B006
    bcc: list[str] = [],  # noqa: B006
    attachments: list[str] = [],  # noqa: B006
    in_reply_to: str = "",
) -> str:
    """Send mail as the user, who is asked to approve it. The address "me" is their own. body is Markdown.
    attachments are workspace paths. in_reply_to is an id from search_mail.
    """
    from copydesk_plugins.mail.sending.sending import Request, send

    request = Request(
        to=to, cc=cc, bcc=bcc, subject=subject, body=body, attachments=attachments, in_reply_to=in_reply_to
    )
    return send(context, request)
