"""A voice message as text, through the site's speech engine. All of it blocks."""

from copydesk import Cancellation, ChannelContext, Hearing, InvalidInput, Unavailable
from copydesk_plugins.telegram import wording
from copydesk_plugins.telegram.settings import TelegramSettings

MAX_SECONDS = 5 * 60


class Ear:
    def __init__(self, context: ChannelContext[TelegramSettings]) -> None:
        self._context = context

    def require(self) -> None:
        try:
            self._context.speech()
        except Unavailable as error:
            raise Unavailable(wording.NO_VOICE) from error

    def words_in(self, recording: bytes, turn: Cancellation) -> str:
        speech = self._context.speech()
        heard = speech.hear(Hearing(sound=speech.decode(recording, MAX_SECONDS, turn), cancellation=turn))
        if not heard.text.strip():
            raise InvalidInput(wording.NOTHING_HEARD)
        return heard.text
