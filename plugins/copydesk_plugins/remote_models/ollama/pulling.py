"""Having Ollama download a model. It stops when we hang up, and goes on from there if asked again."""

import contextlib
from collections.abc import Iterable
from typing import Any

from copydesk import ModelCall, ModelError, ModelSetup
from copydesk_plugins.remote_models.ollama.catalogue import known_facts
from copydesk_plugins.remote_models.ollama.server import Ollama, foreign
from copydesk_plugins.remote_models.ollama.settings import Settings

_CURES = {"interrupted": " Pull it again, to go on from where it stopped."}
_STAGES = {"pulling": "Finding the model", "verifying": "Checking the download"}


def pull_model(setup: ModelSetup[Settings], call: ModelCall) -> None:
    server = Ollama(setup)
    request = {"model": setup.model_id, "insecure": setup.settings.insecure_pulls}
    with (
        server.explaining(call.cancellation, _CURES),
        contextlib.closing(server.stream("api/pull", request, call.cancellation)) as reports,
    ):
        _follow(reports, call)
    known_facts.forget()  # The name may now stand for a newer model.


def _follow(reports: Iterable[dict[str, Any]], call: ModelCall) -> None:
    """Ollama reports on each of a model's files, and we on their sum."""
    files: dict[str, tuple[int, int]] = {}
    for report in reports:
        match report:
            case {"status": "success"}:
                return
            case {"digest": str(digest), "total": int(size)}:
                completed = report.get("completed")
                files[digest] = completed if isinstance(completed, int) else 0, size
                done, total = map(sum, zip(*files.values(), strict=True))
                call.progress("Downloading", done, total)
            case {"digest": _}:  # Its size is not known yet.
                pass
            case {"status": str(status)}:
                call.progress(_STAGES.get(status.partition(" ")[0], "Finishing"), 0, None)
            case _:
                raise foreign()
    raise ModelError("The download broke off before its end.", code="interrupted", retryable=True)
