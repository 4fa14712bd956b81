"""Fetches models from the Hugging Face hub. It runs in a child process."""

import shutil
from collections.abc import Callable
from pathlib import Path

import filelock
import httpx2
import huggingface_hub
from huggingface_hub import errors

from copydesk import Unavailable

_VOICES = "rhasspy/piper-voices"


def path_of(voice: str) -> str:
    locale, name, quality = voice.split("-")
    return f"{locale.partition('_')[0]}/{locale}/{name}/{quality}/{voice}.onnx"


def fetch_voice(voice: str, target: Path) -> None:
    def make(scratch: Path, whole: Path) -> None:
        settings, model = (_download(_VOICES, path_of(voice) + end, scratch) for end in (".json", ""))
        settings.replace(whole / "voice.json")
        model.replace(whole / "voice.onnx")

    _make_once(f"The voice {voice}", target, make)


def fetch_whisper(name: str, target: Path) -> None:
    """`name` is a repository, or a folder with the same files."""
    from copydesk_plugins.speech.conversion import FILES, convert

    def make(scratch: Path, whole: Path) -> None:
        if Path(name).is_absolute():
            return convert(Path(name), whole)
        for file in FILES:
            _download(name, file, scratch)
        return convert(scratch, whole)

    _make_once(f"The speech model {name}", target, make)


def _download(repository: str, file: str, folder: Path) -> Path:
    return Path(huggingface_hub.hf_hub_download(repository, file, local_dir=folder))


def _make_once(what: str, target: Path, make: Callable[[Path, Path], None]) -> None:
    """The folder appears whole or not at all, however many servers share the cache."""
    scratch = target.with_name(f"{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(target.with_name(f"{target.name}.lock")):
            if not target.exists():
                shutil.rmtree(scratch / "whole", ignore_errors=True)  # Earlier downloads are used again.
                (scratch / "whole").mkdir(parents=True)
                make(scratch, scratch / "whole")
                (scratch / "whole").replace(target)
                shutil.rmtree(scratch, ignore_errors=True)
    except (httpx2.HTTPError, errors.HfHubHTTPError, errors.LocalEntryNotFoundError) as error:
        raise Unavailable(f"{what} could not be downloaded: {_hubs_fault(error)}") from error
    except OSError as error:
        raise Unavailable(
            f"{what} could not be set up: {error}."
            f" Check that its files can be read, and that {target.parent} can be written and has room."
        ) from error
    except (LookupError, TypeError, ValueError) as error:
        raise Unavailable(
            f"{what} is not one that Copydesk can read ({error!r:.200}). Choose another."
        ) from error


def _hubs_fault(error: Exception) -> str:
    for cause in (error, error.__cause__):  # The client wraps some refusals as it does a lost connection.
        if isinstance(cause, errors.HfHubHTTPError):
            status = cause.response.status_code
            return f"the hub refused it (HTTP {status}). Choose another, or set HF_TOKEN if it is private."
    return "the hub could not be reached. Check the network, and try again."
