"""Making text and conversations fit a model's window."""

import dataclasses
from collections.abc import Callable, Sequence

from copydesk import wording
from copydesk.providers.chat import IMAGE_TOKENS, Message

Counter = Callable[[str], int]

CUT_MARK = "\n[The rest is left out: it does not fit the model's window.]"
_TOKENS_AROUND_A_MESSAGE = 16
_LEAST_USEFUL_RESULT = 32


def spelled_out(message: Message) -> str:
    return message.text + "".join(call.name + call.arguments for call in message.tool_calls)


def cut_text(text: str, tokens: int, count: Counter) -> str:
    """The longest beginning found that fits, ending between words if it can."""
    kept = text[: max(tokens, 0) * 12]  # No prose has more characters to a token, and counting costs time.
    while kept and (size := count(kept)) > tokens:
        kept = kept[: int(len(kept) * tokens / size * 0.98)]
    if len(kept) == len(text):
        return text
    space = max(kept.rfind(" "), kept.rfind("\n"))
    return kept[:space] if space > len(kept) * 0.8 else kept


def fit_messages(messages: Sequence[Message], budget: int, count: Counter) -> list[Message] | None:
    """Drop the oldest turns, then shorten the latest tool results. None if even that is not enough.

    The system prompt and the latest question always stay, and a tool call stays or goes with its results.
    """
    turns: list[list[Message]] = []
    for message in messages:
        if message.role == "tool" and turns:
            turns[-1].append(message)
        else:
            turns.append([message])
    sizes = {number: _size(turn, count) for number, turn in enumerate(turns)}
    question = max((number for number, turn in enumerate(turns) if turn[0].role == "user"), default=0)
    excess, has_dropped = sum(sizes.values()) - budget, False
    for number, turn in enumerate(turns[:-1]):
        if turn[0].role == "system" or number == question:
            continue
        # Some providers and chat templates refuse a history that begins with a reply.
        is_stranded = has_dropped and number < question and turn[0].role != "user"
        if excess <= 0 and not is_stranded:
            break
        excess, has_dropped = excess - sizes.pop(number), True

    if excess > 0:
        call, *results = turns[-1]
        room = sum(count(result.text) for result in results) - excess
        share = room // len(results) - count(CUT_MARK) if results else 0
        if share < _LEAST_USEFUL_RESULT:
            return None
        turns[-1] = [call, *(_shortened(result, share, count) for result in results)]
    return [message for number in sizes for message in turns[number]]


def halved(messages: Sequence[Message], count: Counter) -> list[Message] | None:
    """With about half of what can be left out. None if nothing more can be."""
    question = next((each for each in reversed(messages) if each.role == "user"), None)
    staying = [each for each in messages if each.role == "system" or each is question]
    kept = fit_messages(messages, (_size(messages, count) + _size(staying, count)) // 2, count)
    return None if kept == messages else kept


def loss(sent: Sequence[Message], kept: Sequence[Message], count: Counter) -> str:
    """What `fit_messages` left out, in words."""
    untouched = set(map(id, sent)) & set(map(id, kept))
    before, after = (
        sum(count(spelled_out(each)) for each in messages if id(each) not in untouched)
        for messages in (sent, kept)
    )
    dropped, shortened = len(sent) - len(kept), len(kept) - sum(id(each) in untouched for each in kept)
    parts = [
        wording.count(dropped, "earlier message") if dropped else "",
        f"the end of {wording.count(shortened, 'tool result')}" if shortened else "",
    ]
    return f"{' and '.join(filter(None, parts))}, about {wording.count(max(before - after, 0), 'token')}"


def _size(messages: Sequence[Message], count: Counter) -> int:
    pictures = sum(len(message.images) for message in messages) * IMAGE_TOKENS
    return pictures + sum(count(spelled_out(message)) + _TOKENS_AROUND_A_MESSAGE for message in messages)


def _shortened(result: Message, tokens: int, count: Counter) -> Message:
    kept = cut_text(result.text, tokens, count)
    return result if kept == result.text else dataclasses.replace(result, text=kept + CUT_MARK)
