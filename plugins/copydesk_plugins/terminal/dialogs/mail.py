"""The user's mailbox."""

from collections.abc import Iterator, Sequence

from copydesk import CopydeskError
from copydesk_plugins.terminal.dialogs.form import Field, Form, Values, number
from copydesk_plugins.terminal.dialogs.subject import Deed, Subject
from copydesk_plugins.terminal.language import tr
from copydesk_plugins.terminal.server import Json

ACCOUNT = "/api/mail/account"
_PROTOCOLS = ("imap", "smtp")


class Mail(Subject):
    def deeds(self) -> Sequence[tuple[str, Deed]]:
        return [(tr("Edit"), self.edit), (tr("Test"), self.test), (tr("Remove"), self.delete)]

    async def load(self) -> None:
        try:
            accounts = [await self.app.server.get(ACCOUNT)]
        except CopydeskError as error:
            if error.code != "not_found":
                raise
            accounts = []
        rows = [(each["address"], f"{each['imap']['host']} · {each['smtp']['host']}") for each in accounts]
        self.show(tr("Agents can read this mailbox, and send from it once you approve."), accounts, rows)

    async def edit(self) -> None:
        if await self.app.dialog(Form(tr("Mail"), list(_fields(self.chosen or {})), self._save)):
            self.dialog.tell(tr("Saved."), "success")

    async def test(self) -> None:
        self.dialog.tell(tr("Testing…"), "aside")
        checks = await self.app.server.post(f"{ACCOUNT}/test")
        lines = "\n".join(f"{each.upper()}: {checks[each]['message']}" for each in _PROTOCOLS)
        self.dialog.tell(lines, "success" if all(checks[each]["ok"] for each in _PROTOCOLS) else "failure")

    async def delete(self) -> None:
        if (account := self.chosen) and await self.may_remove(account["address"]):
            await self.app.server.send("DELETE", ACCOUNT)

    async def _save(self, values: Values) -> None:
        account: Json = {key: text for key, text in values.items() if "." not in key}
        account |= {key: values[key] or None for key in ("password", "smtpPassword")}
        for protocol in _PROTOCOLS:
            account[protocol] = {
                "host": values[f"{protocol}.host"],
                "security": values[f"{protocol}.security"],
                "port": number(values[f"{protocol}.port"], f"{protocol.upper()}: {tr('Port')}"),
            }
        await self.app.server.send("PUT", ACCOUNT, json=account)


def _fields(account: Json) -> Iterator[Field]:
    optional = tr("optional")
    yield Field("address", tr("Address"), account.get("address"), "ann@example.org")
    yield Field("password", tr("Password"), is_secret=True)
    for protocol in _PROTOCOLS:
        server, name = account.get(protocol, {}), protocol.upper()
        securities = {"tls": "TLS", "starttls": "STARTTLS", "none": tr("None")}
        yield Field(
            f"{protocol}.host", f"{name}: {tr('Server')}", server.get("host"), f"{protocol}.example.org"
        )
        yield Field(
            f"{protocol}.security", f"{name}: {tr('Security')}", server.get("security"), choices=securities
        )
        yield Field(f"{protocol}.port", f"{name}: {tr('Port')}", server.get("port"), optional)
    yield Field("name", tr("Name"), account.get("name"), optional)
    yield Field("username", tr("User name"), account.get("username"), optional)
    sign_ins = {"same": tr("As for IMAP"), "own": tr("As below"), "none": tr("None")}
    yield Field("smtpSignIn", f"SMTP: {tr('Sign-in')}", account.get("smtpSignIn"), choices=sign_ins)
    yield Field("smtpUsername", f"SMTP: {tr('User name')}", account.get("smtpUsername"), optional)
    yield Field("smtpPassword", f"SMTP: {tr('Password')}", hint=optional, is_secret=True)
