"""The failures of slow work, other than a turn, with the statuses that OpenAI's clients know."""

import contextlib
from collections.abc import Iterator

from flask import abort

from copydesk.cancellation import Cancellation
from copydesk.errors import CopydeskError, ModelError
from copydesk.media.converters import MISSING_EXTRA
from copydesk.runs.run import Failure
from copydesk_web.api.waiting import attended
from copydesk_web.chat_api.errors import Refusal, from_failure

NOT_SET_UP = (MISSING_EXTRA, "embeddings_unavailable")


@contextlib.contextmanager
def waited_for() -> Iterator[Cancellation]:
    try:
        with attended() as cancellation:
            yield cancellation
    except CopydeskError as error:
        if error.code in NOT_SET_UP:
            raise Refusal(501, error.code, error.message) from error
        if isinstance(error, ModelError) or error.code in ("budget", "cancelled"):
            seconds = error.retry_after if isinstance(error, ModelError) else None
            abort(from_failure(Failure(error.code, error.message), has_acted=False, retry_after=seconds))
        raise
