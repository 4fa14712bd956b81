"""How a log's lines read, as text or as JSON, and what is kept out of them."""

import json
import logging
import re
import traceback
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote, urlsplit

from copydesk.config import SETTINGS, Config
from copydesk.monitoring.asking import current_request
from copydesk.monitoring.crashes import chain_of
from copydesk.runs.current import current_run

MASK = "********"
MAX_CHARACTERS = 20_000
_MIN_SECRET_CHARACTERS = 8  # Masking a shorter one would spoil ordinary words.
_SECRETS = r"\bcd_[\w-]{20,}|(?<=Bearer )[\w.~+/=-]{8,}|(?<=://)[^\s/@]+(?=@)|\b(?:sk-|whsec_)[\w+/=-]{16,}"
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
_PLAIN = re.compile(r"[\w./:<>@-]+", re.ASCII)


class Lines(logging.Formatter):
    def __init__(self, config: Config, *, quotes_errors: bool) -> None:
        """An exception's message may quote anything, so only `quotes_errors` shows it."""
        super().__init__()
        self._is_json = config.log_format == "json"
        self._quotes_errors = quotes_errors
        self._secrets = re.compile("|".join([*map(re.escape, _configured_secrets(config)), _SECRETS]))

    def format(self, record: logging.LogRecord) -> str:
        moment = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
        message, facts = self._masked(record.getMessage())[:MAX_CHARACTERS], _facts(record)
        error = record.exc_info[1] if record.exc_info else None
        stack = self._masked(self._traceback(error))[-MAX_CHARACTERS:] if error else ""
        if self._is_json:
            head = {"time": moment, "level": record.levelname.lower(), "logger": record.name}
            return json.dumps(head | {"message": message} | facts | ({"exception": stack} if stack else {}))
        pairs = "".join(f" {name}={_as_text(value)}" for name, value in facts.items())
        lines = [f"{moment} {record.levelname} {record.name}: {message}{pairs}"]
        lines += [f"  {line}" for line in stack.splitlines()]  # Nothing in it can pass for a line of its own.
        return "\n".join(_CONTROLS.sub(lambda found: ascii(found[0])[1:-1], line) for line in lines)

    def _masked(self, text: str) -> str:
        return self._secrets.sub(MASK, text)

    def _traceback(self, error: BaseException) -> str:
        if self._quotes_errors:
            return "".join(traceback.format_exception(error))
        return "".join(
            f"Traceback (most recent call last):\n{''.join(traceback.format_tb(each.__traceback__))}"
            f"{type(each).__qualname__} (its message is in copydesk.log)\n"
            for each in chain_of(error)
        )


def _facts(record: logging.LogRecord) -> dict[str, Any]:
    facts: dict[str, Any] = {}
    if run_id := current_run.get():
        facts["run_id"] = str(run_id)
    if asking := current_request.get():
        facts["request_id"] = asking.id
        if actor := asking.actor():
            facts |= {"user": actor.user.username, "user_id": str(actor.id)}
    facts |= getattr(record, "facts", {})
    return {name: value for name, value in facts.items() if value is not None} | {"pid": record.process}


def _as_text(value: Any) -> str:
    return str(value) if _PLAIN.fullmatch(str(value)) else json.dumps(str(value), ensure_ascii=False)


def _configured_secrets(config: Config) -> list[str]:
    values = [getattr(config, name) for name, setting in SETTINGS.items() if not setting.repr]
    secrets = {each for each in values if isinstance(each, str) and each != config.database_url}
    secrets |= {header.partition("=")[2] for header in config.otlp_headers}
    try:
        secrets.add(unquote(urlsplit(config.database_url).password or ""))
    except ValueError:
        secrets.add(config.database_url)
    return sorted((each for each in secrets if len(each) >= _MIN_SECRET_CHARACTERS), key=len, reverse=True)
