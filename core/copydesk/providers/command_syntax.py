"""Reading a text command. Any quoting is forgiven, but a value whose end is in doubt is never used."""

import contextlib
import json
import re
from collections.abc import Mapping
from typing import Any

from copydesk.agents.loose_json import (
    BEGINNING,
    CLOSERS,
    CutOff,
    Malformed,
    Unclosed,
    read_value,
    string_end,
    unescaped,
)
from copydesk.agents.thoughts import THOUGHT_BEGINS, THOUGHT_ENDS
from copydesk.errors import ModelError

Schema = Mapping[str, Any]

_NAME = r"(?:--)?([A-Za-z_][\w-]{0,100}+)[ \t]{0,3}=[ \t]{0,3}"
_LINE = re.compile(r"^[ \t]*+(?:[$>] |(?i:command|run|action): )?(`?)([\w.-]++)(\(|:(?= ))?", re.MULTILINE)
_ARGUMENT = re.compile(rf"[\s,\\]*+{_NAME}")
_END = r"[ \t)`.;]*+(?:\r?\n|\Z)"
_LINE_ENDS = re.compile(_END)
_AFTER_VALUE = re.compile(rf"{_END}|[\s,\\]++{_NAME}")
_UNNAMED = re.compile(r"""[ \t,]*+(?:(?=["'“])|(/[^\s,)`]*+))""")
_AFTER_UNNAMED = re.compile(rf"{_AFTER_VALUE.pattern}|[ \t,]++[\"'“]")
_FEW_WORDS = re.compile(r"[^\W_]++_\w++(?: [\w-]++){1,5}\s*")  # A whole reply, and no sentence.
_PROSE_FOLLOWS = re.compile(r"\s*+(?!```|\Z)")
_THOUGHT = re.compile(rf"\s*(?:{THOUGHT_BEGINS.pattern}).*?(?:{THOUGHT_ENDS.pattern}|\Z)", re.DOTALL)


def spelled_command(name: str, arguments: Mapping[str, Any]) -> str:
    return " ".join(
        [name, *(f"{key}={json.dumps(each, ensure_ascii=False)}" for key, each in arguments.items())]
    )


def usage(name: str, parameters: Schema) -> str:
    required = parameters.get("required", ())
    return spelled_command(name, {key: "..." for key in parameters.get("properties", {}) if key in required})


def find_command(
    text: str, tools: Mapping[str, Schema], *, has_ended: bool
) -> tuple[str, dict[str, Any]] | None:
    """The first line that is one. `has_ended` says that the model is known to have stopped by itself."""
    thought = _THOUGHT.match(text)
    text = text[thought.end() if thought else 0 :].lstrip()
    names = {name.casefold(): name for name in tools}
    for line in _LINE.finditer(text):
        name = names.get(line[2].casefold())
        # A misspelt tool is passed on, so that the model is told of the right one.
        is_misspelt = line.start() == 0 and "_" in line[2] and _ARGUMENT.match(text, line.end())
        if name or is_misspelt:
            reader = _Reader(text, line, tools.get(name or "", {}))
            try:
                if (arguments := reader.arguments()) is not None:
                    if not has_ended and "\n" not in text[reader.at :]:
                        raise CutOff
                    return name or line[2], arguments
            except CutOff:
                raise ModelError("The model's command stops before its end.", code="truncated") from None
            except (Malformed, RecursionError) as error:
                form = f" Its form is: {usage(name, tools[name])}" if name else ""
                raise ModelError(
                    f"The model's command cannot be read. {error}{form}", code="invalid"
                ) from None
    return None


class _Reader:
    def __init__(self, text: str, line: re.Match[str], parameters: Schema) -> None:
        self.at = line.end()
        self._text = text
        self._closer = ")" if line[3] == "(" else line[1]
        self._shapes: Schema = parameters.get("properties", {})
        self._required = parameters.get("required", ())

    def arguments(self) -> dict[str, Any] | None:
        """None if the line only speaks of the tool."""
        found = {} if _ARGUMENT.match(self._text, self.at) else self._unnamed()
        while found is not None and (argument := _ARGUMENT.match(self._text, self.at)):
            name, self.at = argument[1], argument.end()
            value = self._value(name)
            if found.setdefault(name, value) != value:
                raise Malformed(f"It gives {name} twice. Put each value in double quotes.")
        is_meant = bool(found) or (found is None and _FEW_WORDS.fullmatch(self._text))
        if is_meant and not _LINE_ENDS.match(self._text, self.at):
            raise Malformed("Give each argument as name=value, with the value in double quotes.")
        return found

    def _unnamed(self) -> dict[str, Any] | None:
        """A path and then quoted values fill the arguments in order. Bare words would be guesswork."""
        if _LINE_ENDS.match(self._text, self.at):
            return {}
        found: dict[str, Any] = {}
        for name in sorted(self._shapes, key=lambda name: name not in self._required):
            if not (value := _UNNAMED.match(self._text, self.at)) or (found and value[1]):
                break
            self.at = value.end()
            found[name] = value[1] or self._value(name, _AFTER_UNNAMED)
        return found or None

    def _value(self, name: str, followed_by: re.Pattern[str] = _AFTER_VALUE) -> Any:
        text, start, shape = self._text, self.at, self._shapes.get(name)
        shape = shape if isinstance(shape, Mapping) else {}
        if (triple := text[start : start + 3]) in ('"""', "'''"):
            if not (end := re.compile(f"{triple}(?!{triple[0]})").search(text, start + 3)):
                raise CutOff
            self.at = end.end()
            return text[start + 3 : end.start()].removeprefix("\n")
        if text[start : start + 1] in CLOSERS:
            try:
                self.at = string_end(text, start, followed_by) + 1
            except Unclosed:
                raise Malformed(f"It is unclear where {name} ends.") from None
            if re.match(r"\r?\n", text[self.at :]) and self._is_closed_again(text[start]):
                raise Malformed(f'It is unclear where {name} ends. Write a quote inside it as \\".')
            return unescaped(text[start + 1 : self.at - 1])
        if shape.get("type") != "string" and BEGINNING.match(text, start):
            value, self.at = read_value(text, start)
            return value
        return self._bare(name, shape)

    def _is_closed_again(self, quote: str) -> bool:
        """Whether the quote that ended a line may have been part of a value of several lines."""
        rest = self._text[self.at :]
        return quote == '"' and len(re.findall(r'(?<!\\)"', rest)) % 2 == 1

    def _bare(self, name: str, shape: Schema) -> Any:
        line = self._text[self.at :].partition("\n")[0]
        # Words such as x=1 may be part of the value, so only the tool's own arguments end it.
        others = (
            m for m in re.finditer(rf",?[ \t]{_NAME}", line) if m[1] in self._shapes or not self._shapes
        )
        following = next(others, None)
        word = line[: following.start()] if following else line.rstrip().removesuffix(self._closer)
        self.at += len(word)
        if not word and not self._text[self.at :].strip():
            raise CutOff
        rest, word = self.at + len(line) - len(word), word.strip()
        is_text = (
            shape.get("type", "string") == "string"
            and "enum" not in shape
            and not re.fullmatch(r"/\S*", word)
        )
        goes_on = _PROSE_FOLLOWS.match(self._text, rest) and not _ARGUMENT.match(self._text, rest)
        if is_text and goes_on and not following:
            raise Malformed(f"It is unclear where {name} ends. Put its value in double quotes.")
        if shape.get("type") == "array":
            return [each.strip() for each in word.split(",")]
        if word in ("true", "false", "null") or re.fullmatch(r"-?[\d.]{1,18}", word):
            with contextlib.suppress(ValueError):
                return word if shape.get("type") == "string" else json.loads(word)
        return word
