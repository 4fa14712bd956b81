import httpx2
import pytest

from copydesk.errors import CopydeskError
from copydesk_deploy.plan import Request
from copydesk_deploy.remote.client import RemoteDeploys
from copydesk_deploy.remote.environments import Environment


@pytest.mark.parametrize(
    ("answer", "words", "is_in_doubt"),
    [
        (httpx2.Response(403, json={"detail": "Too narrow."}), "refused: Too narrow.", False),
        (httpx2.Response(504, json={"detail": "Timed out."}), "failed: Timed out.", True),
        (httpx2.Response(200, text=""), "answered 200", True),
        (httpx2.Response(413, text="<html>"), "Raise its limit", False),
        (httpx2.Response(301, headers={"Location": "/elsewhere"}), "redirects to /elsewhere", False),
    ],
)
def test_an_apply_says_whether_it_may_have_happened(monkeypatch, answer, words, is_in_doubt):
    monkeypatch.setattr(httpx2, "request", lambda *_, **__: answer)
    with pytest.raises(CopydeskError, match=words) as raised:
        RemoteDeploys(Environment("live", "http://127.0.0.1:9", "token")).apply(Request(files={}))
    assert ("may have been carried out" in raised.value.message) == is_in_doubt
