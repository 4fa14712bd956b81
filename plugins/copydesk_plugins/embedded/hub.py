"""Fetches a model from the Hugging Face hub."""

import contextlib
import re
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

import httpx2
import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import tqdm

from copydesk import ModelCall, ModelError
from copydesk_plugins.embedded.checkpoint import REQUIRED_FILES, TEMPLATE_FILE
from copydesk_plugins.embedded.conversion import check_convertible, convert
from copydesk_plugins.embedded.encoder_files import DESCRIPTIONS, WEIGHTS

_USUAL_QUANT = "Q4_K_M"
_SPLIT_FILE = re.compile(r"-\d{5}-of-\d{5}\.gguf$")
_LISTING_SECONDS = 10


class HubError(ModelError):
    """The hub refused, or could not be reached."""

    def __init__(self, repository: str, cause: str, cure: str) -> None:
        super().__init__(f"The model {repository} is not available: {cause}. {cure}", code="unavailable")
        self.cause = cause


def fetch_model(name: str, folder: Path, call: ModelCall) -> Path:
    """Download `owner/name[:QUANT]` into `folder`, and return it as a GGUF file."""
    repository, _, quant = name.partition(":")
    files = _files_of(repository)
    # A projector (mmproj) adds sight to a model, and is no model itself.
    ready_made = [file for file in files if file.endswith(".gguf") and "mmproj" not in file.lower()]
    if ready_made or quant:
        return _download(repository, _choose(repository, ready_made, quant), folder, call)
    weights = [file for file in files if file.endswith(".safetensors") and "/" not in file]
    if not weights:
        raise HubError(repository, "it holds neither GGUF files nor safetensors", "Name another repository.")
    for file in sorted({*REQUIRED_FILES, TEMPLATE_FILE}.intersection(files)):
        _download(repository, file, folder, ModelCall(cancellation=call.cancellation))
    check_convertible(folder, repository)
    for file in weights:
        _download(repository, file, folder, call)
    return convert(folder, folder, repository, call)


def fetch_encoder(repository: str, folder: Path, call: ModelCall) -> Path:
    """Download a sentence model or a cross-encoder into `folder`."""
    files = _files_of(repository)
    weights = next((file for file in WEIGHTS if file in files), None)
    if weights is None or "tokenizer.json" not in files:
        cause = f"it needs tokenizer.json and one of {', '.join(WEIGHTS)}"
        raise HubError(repository, cause, "Name another repository.")
    for file in files:
        if file in DESCRIPTIONS or file.startswith(weights):  # A large one goes on in model.onnx_data.
            _download(repository, file, folder, call)
    return folder


def _files_of(repository: str) -> list[str]:
    with _explaining_faults(repository):
        listing = huggingface_hub.HfApi().model_info(repository, timeout=_LISTING_SECONDS)
    return [file.rfilename for file in listing.siblings or ()]


def _choose(repository: str, files: Sequence[str], quant: str) -> str:
    whole = [file for file in files if not _SPLIT_FILE.search(file)]
    if len(whole) == 1 and not quant:
        return whole[0]
    wanted = quant or _USUAL_QUANT
    pattern = re.compile(rf"(^|[-_./]){re.escape(wanted)}\.gguf$", re.IGNORECASE)
    if matches := [file for file in whole if pattern.search(file)]:
        return min(matches, key=len)
    cure = (
        f"Put the end of one of these names after a colon, without .gguf: {', '.join(whole[:30])}."
        if whole
        else "Name a repository that has one. If a model is split, download it and name its first file."
    )
    raise HubError(repository, f"it has no single GGUF file for {wanted}", cure)


def _download(repository: str, file: str, folder: Path, call: ModelCall) -> Path:
    """Download on another thread, because the hub's client has no way to be interrupted."""
    meters: list[_Meter] = []
    outcome: Future[str] = Future()

    class Meter(_Meter):
        def update(self, n: float | None = 1) -> None:
            call.cancellation.check()
            self.n += n or 0
            meters[:] = [max([self, *meters], key=lambda meter: meter.n)]  # Xet transfers keep two.

    def work() -> None:
        try:
            outcome.set_result(
                huggingface_hub.hf_hub_download(repository, file, local_dir=folder, tqdm_class=Meter)
            )
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name="model download", daemon=True).start()
    finished = False
    while not finished:
        finished = bool(wait([outcome], timeout=0.25).done)
        call.cancellation.check()
        for meter in meters[:]:
            call.progress(f"Downloading {repository}", int(meter.n), meter.total)
    with _explaining_faults(repository):
        return Path(outcome.result())


class _Meter(tqdm):
    """A progress bar that counts and draws nothing."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options | {"disable": True})  # type: ignore[no-untyped-call]


@contextlib.contextmanager
def _explaining_faults(repository: str) -> Iterator[None]:
    try:
        yield
    except errors.HfHubHTTPError as error:
        raise HubError(
            repository,
            f"the hub refused {repository} (HTTP {error.response.status_code})",
            "Check the name, and set HF_TOKEN if the model is private or gated.",
        ) from error
    except errors.HFValidationError as error:
        raise HubError(repository, "that cannot be a repository's name", "Check the name.") from error
    except (httpx2.HTTPError, errors.OfflineModeIsEnabled, errors.LocalEntryNotFoundError) as error:
        raise HubError(
            repository,
            "the hub could not be reached",
            "Check the network, or name a model on this machine.",
        ) from error
