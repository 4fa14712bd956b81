"""What an admin can tell the channel, besides what all channels take."""

from collections.abc import Callable

from copydesk import ChannelCommand, ChannelDesk, NotFound
from copydesk_plugins.telegram.allow_list import Listed, without

SIGN_IN, LOGIN_CODE, SIGN_OUT = "sign-in", "login-code", "sign-out"


def _allow(desk: ChannelDesk, entry: str) -> str:
    given = Listed.parse(entry)
    new = Listed(given.who, given.user and desk.username(given.user))
    desk.amend("allowedUsers", lambda entries: [*without(entries, new.who), str(new)])
    said = [f"{new.who} may talk, as {new.user or 'a guest'}."]
    if not (new.user or desk.settings()["user"]):
        said.append("Set `user` too: it says for whom guests act.")
    if new.who.startswith("@"):
        said.append("A username can change hands, so prefer the id, which /start tells them.")
    return " ".join(said)


def _disallow(desk: ChannelDesk, entry: str) -> str:
    who = Listed.parse(entry).who

    def shortened(entries: list[str]) -> list[str]:
        if (rest := without(entries, who)) == entries:
            raise NotFound(f"{who} is not listed. Those who gave the PIN are listed by id: see `config`.")
        return rest

    desk.amend("allowedUsers", shortened)
    warning = " If they know the PIN, change it, or they can enrol again." if desk.settings()["pin"] else ""
    return f"{who} is off the list.{warning}"


def _ordering(name: str) -> Callable[[ChannelDesk, str], str]:
    return lambda desk, value: str(desk.order(name, value)["text"])


COMMANDS = (
    ChannelCommand(
        name=LOGIN_CODE,
        summary="Give the code that Telegram has sent, or the two-step password.",
        argument="CODE",
        is_secret=True,
        run=_ordering(LOGIN_CODE),
    ),
    ChannelCommand(name=SIGN_IN, summary="Sign in anew, with a new code.", run=_ordering(SIGN_IN)),
    ChannelCommand(name=SIGN_OUT, summary="End the session with Telegram.", run=_ordering(SIGN_OUT)),
    ChannelCommand(name="allow", summary="Let an id or @username talk.", argument="WHO[=USER]", run=_allow),
    ChannelCommand(name="disallow", summary="Take one off the list.", argument="WHO", run=_disallow),
)
