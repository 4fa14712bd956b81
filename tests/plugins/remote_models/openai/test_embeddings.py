import pytest

from copydesk.audit.queries import UsageQuery
from copydesk.search import embedder
from support.embeddings import MeaningSite
from support.model_server import ModelServer, embeddings


@pytest.fixture
def remote():
    with ModelServer() as server:
        yield server


@pytest.fixture
def site(tmp_path, remote, monkeypatch):
    monkeypatch.setattr(embedder, "FIRST_DELAY_SECONDS", 0)
    with MeaningSite(tmp_path / "home") as site:
        settings = {"endpoint": remote.url, "apiKey": "sesame-123"}
        connection = site.define("connection", "remote", providerId="openai", settings=settings)
        site.embed_with(
            connection, "openai", "small", settings={"dimensions": 512}, price={"input": 1000, "output": 0}
        )
        site.add_page("/garage", body="cars")
        site.add_page("/kennel", body="dog")
        yield site


def add_manual(site):
    site.add_page("/manual", body="".join(f"# h{number}\n\ntopic{number}\n\n" for number in range(90)))


def test_passages_go_in_batches_come_back_by_index_and_are_billed(site, remote):
    add_manual(site)
    assert (site.paths("automobile"), site.paths("hound")) == (["/garage"], ["/kennel"])
    assert {(request["model"], request["dimensions"]) for request in remote.requests} == {("small", 512)}
    assert (max(len(request["input"]) for request in remote.requests), set(remote.keys)) == (
        32,
        {"Bearer sesame-123"},
    )
    site.index()
    tokens = sum(len(text.split()) for request in remote.requests for text in request["input"])
    with site.core.database.read() as uow:
        sums = uow.usage.sums(UsageQuery())
    assert (sums.request_count, sums.input_tokens, sums.cost) == (len(remote.requests), tokens, tokens / 1000)


@pytest.mark.parametrize(("times", "failed"), [(2, 0), (1000, 1)])
def test_a_502_is_tried_again_and_then_fails_one_document(site, remote, times, failed):
    add_manual(site)
    faults = iter(range(times))
    remote.embed = lambda request: (
        502 if "h45\ntopic45" in request["input"] and next(faults, None) is not None else embeddings(request)
    )
    status = site.index()
    assert (status.failed, status.indexed, status.problem) == (failed, 3 - failed, None)
    assert all("HTTP 502" in each.reason for each in site.core.search.failures(site.admin).items)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (401, "The key is wrong"),
        (404, "Does it have the model small?"),
        ({"error": {"message": "sesame-123 is spent"}}, "[key] is spent"),
        ({"data": []}, "not one embedding for each text"),
        ([1], "not one embedding for each text"),
        ({"data": [{"embedding": "AAAA"}]}, "no usable vector"),
        ({"data": [{"embedding": [0, 0]}]}, "no usable vector"),
        ({"data": [{"embedding": [1, None]}]}, "no usable vector"),
        ({"data": [{"embedding": [1, 2]}]}, "gives 2 dimensions, not 512"),
    ],
)
def test_a_bad_answer_is_explained_and_keywords_go_on(site, remote, answer, words):
    remote.embed = lambda request: answer
    status = site.index()
    assert words in status.problem
    assert (status.pending, site.paths("cars"), len(remote.requests)) == (0, ["/garage"], 1)
