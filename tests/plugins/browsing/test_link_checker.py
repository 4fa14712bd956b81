import socket
import threading
from uuid import UUID

import pytest
import trustme

from copydesk import Cancellation
from copydesk_plugins.browsing.addresses import Address
from copydesk_plugins.browsing.checking import asking


@pytest.fixture
def check(site):
    def run(*targets, **settings):
        site.add_page("/links", title="Links", body="\n".join(f"[link]({each})" for each in targets))
        site.add_agent("checker", workflowId="check-outside-links", settings={"pauseSeconds": 0, **settings})
        ended = site.run("checker")
        assert ended["status"] == "completed", ended
        return {finding["quote"]: finding for finding in ended["output"]["findings"]}

    return run


def test_the_stock_agent_lists_findings_as_the_reporter_does(site, shop):
    gone = f"{shop.url}/gone"
    site.add_page(
        "/a", title="A", body=f"Hello.\n\n[x]({gone}) [y](/b) [z](mailto:a@shop.test) [again]({gone})"
    )
    site.add_page("/b", title="B", body=f'<a href="{gone}#part">x</a>')

    run = site.run("link-checker")

    listed = site.core.runs.findings(site.admin, UUID(run["id"])).items
    assert [(each.page, each.quote) for each in listed] == [("/a", gone), ("/b", f"{gone}#part")]
    assert listed[0].finding == "Broken: The server answers 404 Not Found. (body, line 3)"
    assert (run["output"]["links"], run["output"]["broken"], run["changeSetId"]) == (2, 2, None)
    assert [method for method, _, _ in shop.requests] == ["HEAD", "GET"]
    assert not site.model.requests


def test_broken_moved_and_unsure_are_told_apart(web, shop, check):
    def secure(certificate):
        return web.serve(certificate=certificate).add("/")

    web.names["flaky.test"] = [socket.gaierror(socket.EAI_AGAIN, "Try again")]
    inner, fine = web.serve("127.0.0.1", listed=False), shop.add("/fine")
    shop.add("/")
    expected = {
        fine: None,
        secure(web.authority.issue_cert("shop.test")): None,
        shop.add("/no-head", lambda asked: asked.reply(status=405 if asked.command == "HEAD" else 200)): None,
        shop.add("/for-now", status=302, location=fine): None,
        shop.add("/410", status=410): "broken",
        shop.add("/to-nothing", status=301, location="/nothing"): "broken",
        "https://nowhere.test/": "broken",
        secure(web.authority.issue_cert("other.test")): "broken",
        shop.add("/old", status=301, location=fine): "moved",
        secure(trustme.CA().issue_cert("shop.test")): "unsure",
        shop.add("/a/article", status=301, location="/"): "unsure",
        shop.add("/403", status=403): "unsure",
        shop.add("/429", status=429): "unsure",
        shop.add("/503", status=503): "unsure",
        shop.add("/loop", status=302, location="/loop"): "unsure",
        shop.add("/inward", status=302, location=inner.url): "unsure",
        inner.url: "unsure",
        "https://flaky.test/": "unsure",
    }

    found = check(*expected)

    assert {link: found.get(link, {}).get("status") for link in expected} == expected
    assert (shop.paths.count("/fine"), shop.paths.count("/429"), inner.connections) == (1, 1, 0)


def test_the_suggestion_is_the_last_permanent_address(shop, check):
    shop.add("/sign-in")
    shop.add("/newest", status=302, location="/sign-in")
    shop.add("/newer", status=308, location="/newest")
    old = shop.add("/old", status=301, location="/newer") + "#part"
    assert check(old)[old]["suggestion"] == f"Link to {shop.url}/newest#part"


def test_an_address_is_asked_as_a_reader_would_follow_it(shop, check):
    page = shop.add("/a_b")
    written = [f"{page}?c=1&amp;d=2&copy=3", f'{{% link "{page}?e" %}}', page.replace("_", r"\_")]
    assert not check(*written, f"{shop.url}/{{{{ page.slug }}}}")
    assert sorted(shop.paths) == ["/a_b", "/a_b?c=1&d=2&copy=3", "/a_b?e"]


def test_ignored_addresses_are_not_asked(shop, check):
    assert not check(f"{shop.url}/a", ignore=["http://shop.test:*"])
    assert not shop.connections


def test_a_host_that_asks_for_fewer_requests_is_left_alone(shop, check):
    found = check(*(shop.add(f"/{n}", status=429) for n in range(10)))
    assert [finding["status"] for finding in found.values()] == ["unsure"] * 10
    assert len(shop.requests) == asking.PATIENCE


def test_a_silent_host_is_unsure(shop, check, monkeypatch):
    monkeypatch.setattr(asking, "SECONDS", 0.2)
    silent = shop.add("/", lambda asked: asked.rfile.read(1))
    assert check(silent)[silent]["finding"].startswith("Unsure: It took more than")


def test_hosts_are_asked_side_by_side_across_pages(site, web, check):
    both = threading.Barrier(2, timeout=10)
    first, second = (
        web.serve(name).add("/", lambda asked: (both.wait(), asked.reply())) for name in ("a.test", "b.test")
    )
    site.add_page("/other", title="Other", body=f"<{second}>")
    assert not check(first)


def test_a_host_gets_a_pause_between_requests(shop):
    class Watch(Cancellation):
        def sleep(self, seconds):
            pauses.append(seconds)

    pauses = []
    asker = asking.Asker(lambda host, port, _: socket.create_connection((host, port)), Watch(), 1000)
    for path in "/a", "/b":
        asker.answer(Address.of(shop.add(path)))
    assert [pause > 0 for pause in pauses] == [False, True]
