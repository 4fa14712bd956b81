"""nDCG@10 on the Cranfield collection, for each way of searching.

The folder holds documents.jsonl (id, title, text) and queries.jsonl (text, and gains by document id).
"""

import argparse
import json
import math
import statistics
import sys
import tempfile
from pathlib import Path

from copydesk.cancellation import Cancellation
from copydesk.config import Config
from copydesk.providers.connections import CONNECTION
from copydesk.providers.profiles import PROFILE, SETTINGS, SETTINGS_ID
from copydesk.search import fallible
from copydesk.search.finder import Method
from copydesk.site import Site

TARGET = 0.41


def read_lines(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text().splitlines()]


def gain(gains: list[int]) -> float:
    return sum(value / math.log2(rank + 2) for rank, value in enumerate(gains[:10]))


def choose_model(site: Site, model: str) -> None:
    admin, definitions = site.accounts.local_admin(), site.definitions
    profile = {
        "alias": "meaning",
        "name": "Meaning",
        "capability": "Embedding",
        "connectionId": str(definitions.get(admin, CONNECTION, "embedded").id),
        "model": {"providerId": "embedded", "modelId": model},
    }
    chosen = {"defaultEmbeddingProfileId": str(definitions.create(admin, PROFILE, profile).id)}
    definitions.replace(
        admin, SETTINGS, SETTINGS_ID, definitions.get(admin, SETTINGS, SETTINGS_ID).document() | chosen
    )


def measure(site: Site, queries: list[dict], name: str, method: Method) -> float:
    admin, scores = site.accounts.local_admin(), []
    for query in queries:
        hits = site.search.within(admin.reach(), query["text"], 10, method)
        found = [query["gains"].get(hit.path[1:], 0) for hit in hits]
        scores.append(gain(found) / gain(sorted(query["gains"].values(), reverse=True)))
        if problem := site.search.status(admin).problem:
            sys.exit(problem)
    first, second, both = (statistics.mean(part) for part in (scores[::2], scores[1::2], scores))
    print(f"{name:34}{first:10.3f}{second:10.3f}{both:10.3f}", flush=True)
    return both


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", help="An embedded model other than the default.")
    parser.add_argument("--reranker", help="A cross-encoder to try as well, or default.")
    options = parser.parse_args()
    queries = read_lines(options.folder / "queries.jsonl")
    fallible.PATIENCE_SECONDS = 600  # A slow machine must not pass for a weak model.
    with tempfile.TemporaryDirectory() as home, Site(Config(home=Path(home)), create=True) as site:
        admin = site.accounts.local_admin()
        if options.model:
            choose_model(site, options.model)
        for each in read_lines(options.folder / "documents.jsonl"):
            site.content.create(admin, f"/{each['id']}", {"title": each["title"], "body": each["text"]})
        site.search.catch_up(Cancellation())
        print(f"{'nDCG@10':34}{'Half A':>10}{'Half B':>10}{'All':>10}")
        measure(site, queries, "Keywords", Method(vectors=False))
        measure(site, queries, "Vectors", Method(keywords=False, feedback=False))
        measure(site, queries, "Fused", Method(feedback=False))
        score = measure(site, queries, "Fused, with feedback (default)", Method())
        if options.reranker:
            measure(site, queries, "The same, reranked", Method(reranker=options.reranker))
    print(f"Target {TARGET}: {'met' if score >= TARGET else 'MISSED'}")
    return score >= TARGET


if __name__ == "__main__":
    sys.exit(not main())
