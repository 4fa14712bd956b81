"""Times input that could stall a worker. Usage: python benchmarks/worst_cases.py"""

import contextlib
import gc
import sys
import threading
from functools import partial
from pathlib import Path

import platformdirs

from copydesk import Cancelled, ChatRequest, InvalidInput, Message, ModelCall, ModelSetup
from copydesk_plugins.embedded import EmbeddedModel, Settings
from copydesk_plugins.markdown import register_formats
from copydesk_plugins.rename.terms import rename_fields
from measuring import report, seconds

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from support.awkward_text import BOMBS, OPENERS

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = ["Count.", "word " * 3900]  # One is cancelled while the model writes, one while it reads.
ENDLESS = {"type": "array", "items": {"type": "integer"}, "minItems": 1500}


def rename_growth(opener: str) -> float:
    """How many times longer ten times the text takes: 10 if the work is linear, 100 if quadratic."""

    def best_time(length: int) -> float:
        fields = {"body": f"Kite Pro\n\n{opener * (length // len(opener))} Kite Pro"}
        gc.collect()
        return min(seconds(partial(rename_fields, fields, "Kite Pro", "Swift")) for _ in range(3))

    return best_time(50_000) / best_time(5_000)


def refusal_time(text: str) -> float:
    def refuse() -> None:
        with contextlib.suppress(InvalidInput):
            markdown.read(text.encode())
            raise AssertionError("the file was accepted")

    markdown, _ = register_formats()
    return seconds(refuse)


def wait_after_cancelling(prompt: str) -> float:
    """The embedded model takes turns, so the next answer shows whether the cancelled work stopped."""
    cache = platformdirs.user_cache_path("copydesk")
    model = EmbeddedModel(ModelSetup(settings=Settings(), connection="c", model_id=SMALL_MODEL, cache=cache))
    model.prepare(ModelCall())
    call = ModelCall()
    threading.Timer(0.7, call.cancellation.request).start()
    with contextlib.suppress(Cancelled):
        model.chat(ChatRequest(messages=[Message("user", prompt)], schema=ENDLESS), call)
    greeting = ChatRequest(messages=[Message("user", "Hello")], max_tokens=1)
    return seconds(lambda: model.chat(greeting, ModelCall()))


if __name__ == "__main__":
    met = [
        report("Renaming in ten times the text", [max(map(rename_growth, OPENERS))], "x", 30),
        report("Refusing a front-matter bomb", [max(map(refusal_time, BOMBS.values()))], "s", 2),
        report("Next answer after a cancel", [max(map(wait_after_cancelling, PROMPTS))], "s", 3),
    ]
    sys.exit(not all(met))
