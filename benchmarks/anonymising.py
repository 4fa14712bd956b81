"""How much anonymisation finds, how much it hides needlessly, and what it costs.

    python benchmarks/anonymising.py --names en_ewt-ud-test.iob2 --identifiers synth_dataset_v2.json

The first file is from github.com/UniversalNER/UNER_English-EWT, and the second from the `data` folder of
github.com/microsoft/presidio-research. Without either, it only times the rules on awkward text.
"""

import argparse
import collections
import json
import os
import re
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args
from uuid import uuid4

from copydesk import ModelCall
from copydesk.anonymising.placeholders import Kind
from copydesk.anonymising.settings import Anonymisation
from copydesk.anonymising.veil import Veil
from copydesk.config import Config
from copydesk.site import Site

PLACEHOLDER = re.compile(rf"(?:{'|'.join(get_args(Kind))})_\d{{6}}")
KINDS = (
    "PERSON",
    "EMAIL_ADDRESS",
    "PHONE_NUMBER",
    "CREDIT_CARD",
    "IBAN_CODE",
    "US_SSN",
    "US_DRIVER_LICENSE",
    "IP_ADDRESS",
    "STREET_ADDRESS",
)
AWKWARD = (
    "a",
    "A",
    "1",
    "1 ",
    "0-",
    "a.",
    "a@",
    "a:",
    "\\",
    "Dr ",
    "DE89 ",
    "4111 ",
    "password:",
    "eyJ",
    "sk-",
    "%20",
    "NAME_",
    "1 Elm ",
    "Via ",
    "A-",
    "born ",
)


@dataclass
class Document:
    text: str = ""
    labelled: list[tuple[int, int, str]] = field(default_factory=list)


def treebank(file: Path) -> Iterator[Document]:
    """Each word of a name counts by itself, initials apart."""
    for block in file.read_text().split("# newdoc")[1:]:
        document, position = Document(), 0
        for line in block.splitlines():
            if line.startswith("# text = "):
                position = len(document.text)
                document.text += line.removeprefix("# text = ") + "\n"
            elif line[:1].isdigit():
                _, word, label = line.split("\t")[:3]
                if (start := document.text.find(word, position)) >= 0:
                    position = start + len(word)
                    if label.endswith("PER") and sum(map(str.isalpha, word)) > 1:
                        document.labelled.append((start, position, "PERSON"))
        yield document


def synthetic(file: Path) -> Iterator[Document]:
    for each in json.loads(file.read_text()):
        document = Document(each["full_text"])
        for span in (span for span in each["spans"] if span["entity_type"] in KINDS):
            start, kind = span["start_position"], span["entity_type"]
            for part in re.finditer(r"\w\w+" if kind == "PERSON" else ".+", span["entity_value"]):
                document.labelled.append((start + part.start(), start + part.end(), kind))
        yield document


def hidden_places(veil: Veil, text: str) -> dict[int, str]:
    veil.study(text)
    shown, values = veil.hide(text), veil.placeholders.values
    places, growth = {}, 0
    for found in PLACEHOLDER.finditer(shown):
        if value := values.get(found[0]):
            start = found.start() - growth
            places |= dict.fromkeys(range(start, start + len(value)), found[0])
            growth += len(found[0]) - len(value)
    return places


def score(title: str, documents: list[Document], new_veil: Callable[[], Veil], site: Site) -> None:
    """Something is found if none of its letters and digits can be seen. Of an address, a part will do."""
    start = sum(os.times()[:4])
    results = [hidden_places(new_veil(), document.text) for document in documents]
    site.anonymiser.close()  # The time of the model's process is counted once it has ended.
    seconds = sum(os.times()[:4]) - start
    found, labelled = collections.Counter[str](), collections.Counter[str]()
    words = needless = 0
    addresses = set[str]()
    for document, places in zip(documents, results, strict=True):
        text, private = document.text, set[int]()
        for begin, end, kind in document.labelled:
            labelled[kind] += 1
            hidden = [places.get(at, "") for at in range(begin, end) if text[at].isalnum()]
            is_address = kind == "STREET_ADDRESS"
            found[kind] += any(each.startswith("ADDRESS") for each in hidden) if is_address else all(hidden)
            private.update(range(begin, end))
        words += len(text.split())
        starts = (word.start() for word in re.finditer(r"\w+", text))
        needless += sum(places.get(at, "").startswith("NAME") and at not in private for at in starts)
        addresses.update(each for each in places.values() if each.startswith(("ADDRESS", "DOB")))
    print(f"{title}: {words:,} words, {seconds / words * 1e6:,.0f} ms of CPU for 1,000")
    print(f"  {needless / words * 1000:.1f} in 1,000 are hidden as names and not labelled so")
    print(f"  {len(addresses):,} different addresses and dates of birth are hidden")
    for kind, total in labelled.most_common():
        print(f"  {kind:18}{found[kind] / total:7.1%} of {total:,}")


def time_awkward_text(new_veil: Callable[[], Veil]) -> None:
    print("Awkward text: seconds for 50,000 and 200,000 characters")
    for unit in AWKWARD:
        times = []
        for size in (50_000, 200_000):
            start = time.process_time()
            hidden_places(new_veil(), unit * (size // len(unit)))
            times.append(time.process_time() - start)
        print(f"  {unit!r:14}{times[0]:6.2f}{times[1]:6.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", type=Path)
    parser.add_argument("--identifiers", type=Path)
    parser.add_argument("--model", default="default", help="As COPYDESK_NAME_MODEL takes it, or rules.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        config = Config(home=Path(home), embeddings="off", name_model=given.model)
        with Site(config, create=True) as site:
            uses_model = given.model != "rules" and (given.names or given.identifiers)
            call, wishes = ModelCall(), Anonymisation(find_names="model" if uses_model else "rules")
            veils = site.anonymiser.veils(wishes, uuid4(), call)
            if given.names:
                score("Web text", list(treebank(given.names)), lambda: veils(call), site)
            if given.identifiers:
                score("Synthetic sentences", list(synthetic(given.identifiers)), lambda: veils(call), site)
            if not (given.names or given.identifiers):
                time_awkward_text(lambda: veils(call))


if __name__ == "__main__":
    main()
