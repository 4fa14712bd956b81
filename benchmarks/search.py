"""GET /search on 100,000 chunks, with the default model embedding each query.

Pages are drawn from a Zipf vocabulary, and their vectors are made up, since embedding them would take an
hour. COPYDESK_DATABASE_URL (an empty database), COPYDESK_SEARCH_URL and COPYDESK_SEARCH_KEY are honoured.
"""

import argparse
import itertools
import os
import random
import statistics
import sys
from unittest import mock
from urllib.parse import quote
from uuid import uuid4

import numpy as np
import psutil

from copydesk import Cancellation, EmbeddingReply, Item, ModelCall
from copydesk.config import load_config
from copydesk.content.history import add_versions
from copydesk.search import indexer
from copydesk.site import Site
from copydesk_plugins.embedded.encoder import EmbeddedEmbeddings
from measuring import new_site, seconds

TARGET_MS = 100
QUERIES = 200
SECTIONS = 20
VARIABLES = ("COPYDESK_DATABASE_URL", "COPYDESK_SEARCH_URL", "COPYDESK_SEARCH_KEY", "COPYDESK_CACHE")
COMMON = (
    "the of and to a in is that for it with as was on be by at this are or from but not have they which one"
    " you all we can has there been if more when will would who so no what about time people how new work"
)

chance = random.Random(1)
SYLLABLES = [
    start + vowel + end for start in "bcdfghklmnprstvw" for vowel in "aeiou" for end in ("", "n", "r")
]
WORDS = [
    *COMMON.split(),
    *dict.fromkeys("".join(chance.choices(SYLLABLES, k=chance.choice((2, 3)))) for _ in range(60_000)),
]
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(count: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=count))


def fill(site: Site, chunks: int, per_page: int) -> None:
    admin, numbers = site.accounts.local_admin(), np.random.default_rng(1)
    site.links.catch_up(Cancellation())  # Its first look queues every page that there is.
    for start in range(0, chunks // per_page, 1000):
        pages = [
            Item(
                id=uuid4(),
                space="site",
                path=f"/part{number % SECTIONS}/page{number}",
                fields={
                    "title": words(5),
                    "body": "\n\n".join(f"## {words(3)}\n\n{words(120)}." for _ in range(per_page)),
                },
            )
            for number in range(start, min(start + 1000, chunks // per_page))
        ]
        with site.database.write() as uow:
            saved = add_versions(uow, admin, pages, "content.create")
            uow.backlog.done("links", {page.id: page.version for page in saved})  # The server is to be idle.
    real, topics = EmbeddedEmbeddings.embed, []

    def made_up(
        model: EmbeddedEmbeddings, texts: list[str], call: ModelCall, *, as_queries: bool
    ) -> EmbeddingReply:
        """Scattered around real vectors, so that queries have near neighbours, as they do on a real site."""
        if len(texts) == 1:
            return real(model, texts, call, as_queries=as_queries)
        if not topics:
            vectors = np.array(real(model, [words(15) for _ in range(200)], call, as_queries=False).vectors)
            topics.extend(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
        return EmbeddingReply(
            vectors=chance.choices(topics, k=len(texts)) + numbers.normal(0, 0.03, (len(texts), 384))
        )

    with (
        mock.patch.multiple(
            EmbeddedEmbeddings, embed=made_up, count_tokens=lambda _, texts, call: [1] * len(texts)
        ),
        mock.patch.object(indexer, "BATCH_ITEMS", 500),
    ):
        site.search.catch_up(Cancellation())
    status = site.search.status(admin)
    assert status.indexed == chunks // per_page, status


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chunks", type=int, default=100_000)
    parser.add_argument("--per-page", type=int, default=1, help="One is the hardest for keywords.")
    options, are_met = parser.parse_args(), []
    with new_site(**{name: os.environ[name] for name in VARIABLES if name in os.environ}) as served:
        with Site(load_config(served.home, embeddings="on")) as site:
            fill(site, options.chunks, options.per_page)
        with served.serving() as server:
            served.api("POST", "groups", {"alias": "part", "name": "Part", "contentRoots": ["/part7"]})
            served.api("POST", "users", {"username": "editor", "role": "editor", "groups": ["part"]})
            print(f"{'First query':28}{seconds(lambda: served.api('GET', 'search?q=first')):7.2f} s")
            for user in "admin", "editor":
                served._headers["Authorization"] = f"Bearer {served.cli('token', 'create', user).strip()}"
                processes = psutil.Process(server.pid).children(recursive=True)
                before, times = sum(sum(each.cpu_times()[:2]) for each in processes), []
                for _ in range(QUERIES):
                    path, found = f"search?q={quote(words(chance.randint(3, 20)))}", []
                    times.append(
                        1000
                        * seconds(
                            lambda path=path, found=found: found.extend(served.api("GET", path)["items"])
                        )
                    )
                    assert len(found) == 10
                assert not (problem := served.api("GET", "search/status")["problem"]), problem
                busy = 1000 * (sum(sum(each.cpu_times()[:2]) for each in processes) - before) / QUERIES
                slow = statistics.quantiles(times, n=20)[-1]
                are_met.append(slow <= TARGET_MS)
                print(
                    f"{'Whole site' if user == 'admin' else 'A twentieth of it':28}{slow:7.1f} ms"
                    f" at p95 (median {statistics.median(times):.1f}, processor {busy:.1f}),"
                    f" target {TARGET_MS}: {'met' if are_met[-1] else 'MISSED'}"
                )
            print(f"{'Memory':28}{sum(each.memory_info().rss for each in processes) / 1e6:7.0f} MB")
    return all(are_met)


if __name__ == "__main__":
    sys.exit(not main())
