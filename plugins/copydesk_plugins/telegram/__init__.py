"""The Telegram channel. Telethon is loaded only once it is switched on."""

import importlib.util

from copydesk import Channel, ChannelContext, Unavailable, hookimpl
from copydesk_plugins.telegram.commands import COMMANDS
from copydesk_plugins.telegram.settings import ACCOUNT_FIELDS, TelegramSettings


def _serve(context: "ChannelContext[TelegramSettings]") -> None:
    if importlib.util.find_spec("telethon") is None:
        raise Unavailable("Telegram needs the extra `telegram`: pip install 'copydesk[telegram]'")
    from copydesk_plugins.telegram.service import serve

    serve(context)


@hookimpl
def register_channels() -> list[Channel[TelegramSettings]]:
    return [
        Channel(
            id="telegram",
            name="Telegram",
            settings=TelegramSettings,
            serve=_serve,
            restarts_for=ACCOUNT_FIELDS,
            commands=COMMANDS,
        )
    ]
