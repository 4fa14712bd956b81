"""From what a profile calls a model to a GGUF file on this machine."""

import contextlib
import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

from copydesk import ModelCall, ModelError

DEFAULT = "unsloth/Qwen3.5-4B-GGUF:Q4_K_M"
FALLBACK = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*(:[\w.-]+)?", re.ASCII)
_CONVERTED_FOLDER = re.compile(r"-[0-9a-f]{12}\Z")


def find_weights(model_id: str, cache: Path, call: ModelCall) -> Path:
    """Return the model's file, downloading or converting it into `cache` the first time."""
    try:
        return _default(cache, call) if model_id == "default" else _named(model_id, cache, call)
    except OSError as error:
        raise ModelError(
            f"The model {model_id} could not be set up: {error}."
            f" Check that its files can be read, and that {cache} can be written and has room.",
            code="unavailable",
        ) from error


def downloaded(cache: Path) -> list[str]:
    """Name the hub's models that are in `cache`, by undoing `_hub_file`. No repository's name holds `--`."""
    stems = (file.stem for file in cache.glob("*.gguf") if not _CONVERTED_FOLDER.search(file.stem))
    names = (stem.replace("--", "/", 1).replace("--", ":", 1) for stem in stems)
    return [name for name in names if _HUB_NAME.fullmatch(name)]


def _named(model_id: str, cache: Path, call: ModelCall) -> Path:
    path = Path(model_id).expanduser()
    if path.is_file():
        return path.absolute()
    if model_id and path.is_dir():
        return _from_folder(path.resolve(), cache, call)
    if _HUB_NAME.fullmatch(model_id) and path.suffix != ".gguf":
        return _from_hub(model_id, cache, call)
    raise ModelError(
        f"There is no model at {model_id}. Name a GGUF file, a folder of safetensors,"
        " a Hugging Face repository as owner/name or owner/name:QUANT, or default.",
        code="unavailable",
    )


def _default(cache: Path, call: ModelCall) -> Path:
    if _hub_file(DEFAULT, cache).exists():
        return _hub_file(DEFAULT, cache)
    cause = "that one could not be downloaded earlier"
    if not _hub_file(FALLBACK, cache).exists():
        from copydesk_plugins.embedded.hub import HubError

        try:
            return _from_hub(DEFAULT, cache, call)
        except HubError as error:
            cause = error.cause
    call.warn(
        f"Using {FALLBACK}, which is weaker than the default model, because {cause}."
        f" To try the default again, set a profile's model to {DEFAULT}."
    )
    return _from_hub(FALLBACK, cache, call)


def _hub_file(name: str, cache: Path) -> Path:
    return cache / f"{re.sub('[/:]', '--', name)}.gguf"


def _from_hub(name: str, cache: Path, call: ModelCall) -> Path:
    def fetch(scratch: Path) -> Path:
        from copydesk_plugins.embedded.hub import fetch_model

        return fetch_model(name, scratch, call)

    return made_once(_hub_file(name, cache), fetch, call)


def _from_folder(folder: Path, cache: Path, call: ModelCall) -> Path:
    def make(scratch: Path) -> Path:
        from copydesk_plugins.embedded.conversion import convert

        return convert(folder, scratch, str(folder), call)

    if not any(folder.glob("*.safetensors")):
        raise ModelError(
            f"The folder {folder} holds no safetensors. For a GGUF model, name the file itself.",
            code="unavailable",
        )
    files = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(folder.iterdir())]
    version = hashlib.sha256(ascii(files).encode()).hexdigest()[:12]
    return made_once(cache / f"{folder.name}-{version}.gguf", make, call)


def made_once(target: Path, make: Callable[[Path], Path], call: ModelCall) -> Path:
    """Have `make` build the file in a scratch folder, unless it exists. It appears whole or not at all."""
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    with _locked(target, call):
        if not target.exists():
            scratch = target.with_suffix(".partial")
            scratch.mkdir(exist_ok=True)  # What an interrupted attempt downloaded is used again.
            make(scratch).replace(target)
            shutil.rmtree(scratch, ignore_errors=True)
    return target


@contextlib.contextmanager
def _locked(target: Path, call: ModelCall) -> Iterator[None]:
    lock = filelock.FileLock(target.with_suffix(".lock"))
    while not lock.is_locked:
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            call.progress(f"Waiting for another run to set up {target.stem}", 0, None)
            call.cancellation.sleep(0.5)
    try:
        yield
    finally:
        lock.release()
