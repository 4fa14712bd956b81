"""The JSON routes at `/api/mail`."""

from copydesk_plugins.mail.settings import Checks, NewSettings, Settings
from copydesk_web import kit

routes = kit.Routes("mailbox", description="The caller's own mailbox.", scopes=["content"])


@routes.on("GET", "/account", gives=Settings)
def read() -> Settings:
    """Read the mailbox's settings, without the passwords."""
    from copydesk_plugins.mail import account

    return account.settings_of(kit.workbench())


@routes.on("PUT", "/account", body=NewSettings, gives=Settings)
def save(body: NewSettings) -> Settings:
    """Set the mailbox up. Any change but that of the name needs the passwords again."""
    from copydesk_plugins.mail import account

    return account.save(kit.workbench(), body)


@routes.on("DELETE", "/account")
def remove() -> None:
    """Forget the settings and the passwords. The mail stays on its server."""
    from copydesk_plugins.mail import account

    account.remove(kit.workbench())


@routes.on("POST", "/account/test", gives=Checks)
def test() -> Checks:
    """Sign in to both servers. Nothing is read or sent."""
    from copydesk_plugins.mail.servers.checking import check

    return check(kit.workbench())
