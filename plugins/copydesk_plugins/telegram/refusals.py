"""What to tell an admin when signing in does not go on."""

from datetime import UTC, datetime

from telethon import errors

from copydesk_plugins.telegram.line import REVOKED

SIGNED_OUT = "It is signed out. Run `sign-in` to sign in again."
ENDED = "Telegram has ended the session. Run `sign-in` to sign in again."
UNANSWERED = "Telegram did not say whether it has sent a code. Run `sign-in` for another."
UNREACHED = "Telegram cannot be reached. Check the network and the firewall."

_CURES = {
    errors.ApiIdInvalidError: "Telegram refuses this apiId and apiHash. Copy them from my.telegram.org.",
    errors.ApiIdPublishedFloodError: "This apiId has been published. Get your own at my.telegram.org.",
    errors.PhoneNumberInvalidError: "Telegram refuses this phoneNumber. Give it with its country's code.",
    errors.PhoneNumberUnoccupiedError: "This phoneNumber has no account. Sign up in Telegram's app first.",
    errors.PhoneNumberBannedError: "Telegram has banned this phoneNumber. Use another, or a bot.",
    errors.PhoneCodeExpiredError: "The code has expired. Run `sign-in` for another.",
    errors.AccessTokenInvalidError: "Telegram does not know this botToken. Copy it from @BotFather.",
    errors.AccessTokenExpiredError: "This botToken has been revoked. Get another from @BotFather.",
}


def explained(error: Exception) -> str:
    if isinstance(error, REVOKED):
        return ENDED
    usual = f"Telegram has refused ({type(error).__name__}). Check the settings, then run `sign-in`."
    return _CURES.get(type(error), usual)


def waiting(until: float) -> str:
    end = datetime.fromtimestamp(until, UTC)
    return f"Telegram has had too many attempts, and takes no more until {end:%F %T} UTC."
