"""Writing settings out: the first `copydesk.toml`, and values as they may be shown."""

import contextlib
import dataclasses
import json
import re
from pathlib import Path
from typing import Any, get_args

from copydesk.config import FILE_NAME, SETTINGS, Config

MASK = "********"
_HEAD = """\
# Copydesk's settings. To change one, remove the # before its name, and restart.
# A COPYDESK_NAME variable beats this file, and --setting NAME=VALUE beats both.
# `copydesk settings` shows what is in effect. Copydesk never rewrites this file.
"""


def seed(home: Path) -> None:
    """Every line is a comment, so that a later release's defaults still apply."""
    paragraphs = [_HEAD]
    for name, setting in SETTINGS.items():
        default = "" if setting.default in (None, dataclasses.MISSING) else setting.default
        example = "~/.cache/copydesk" if name == "cache" else default
        paragraphs.append(f"## {get_args(setting.type)[1]}\n# {name} = {json.dumps(example)}\n")
    file = home / FILE_NAME
    with contextlib.suppress(FileExistsError):
        file.touch(0o600, exist_ok=False)  # Secrets may be put in it.
        file.write_text("\n".join(paragraphs), encoding="utf-8")


def shown(config: Config, name: str) -> Any:
    """As JSON, without its secrets."""
    value = getattr(config, name)
    if name.endswith(("_url", "_endpoint")) and "://" in value:
        return re.sub(r"(?s)\?.*", f"?{MASK}", re.sub("(?s)://.*@", f"://{MASK}@", value))
    if name in SETTINGS and not SETTINGS[name].repr:
        return MASK if value else ""
    return str(value) if isinstance(value, Path) else value
