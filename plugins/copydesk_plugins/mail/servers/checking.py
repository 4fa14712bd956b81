"""Trying a mailbox's settings, without reading or sending anything."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from copydesk import Cancellation, CopydeskError, Workbench
from copydesk_plugins.mail.account import Login, account_of
from copydesk_plugins.mail.servers.connection import Dialler
from copydesk_plugins.mail.servers.imap import imap_session
from copydesk_plugins.mail.servers.smtp import smtp_session
from copydesk_plugins.mail.settings import Check, Checks

SECONDS = 15


def check(bench: Workbench) -> Checks:
    account, dialler = account_of(bench), Dialler(bench.network, Cancellation(), SECONDS)

    def tried(session: Callable[[Dialler, Login], AbstractContextManager[object]], login: Login) -> Check:
        try:
            with session(dialler, login):
                return Check(True, f"{login} {'accepts the sign-in' if login.username else 'answers'}.")
        except CopydeskError as error:
            return Check(False, error.message)

    return Checks(tried(imap_session, account.imap), tried(smtp_session, account.smtp))
