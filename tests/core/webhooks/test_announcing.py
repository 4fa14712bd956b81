"""Defining a webhook, and what it is told."""

import contextlib
from datetime import UTC, datetime, timedelta

import pytest

from copydesk import InvalidInput
from copydesk.cancellation import Cancellation
from copydesk.content import publishing
from copydesk.values import now
from copydesk.webhooks.signing import new_secret, signed_headers
from copydesk.webhooks.webhook import WEBHOOK
from support.receiver import SECRET
from support.site import write_tree
from support.sources import Elsewhere


def hook(site, receiver, alias="hook", **fields):
    return site.define("webhook", alias, settings={"url": receiver.url, "secret": SECRET}, **fields)


def send(site):
    assert site.core.webhooks.catch_up(Cancellation())


def test_the_signature_is_that_of_the_standards_test_vector():
    moment, body = datetime.fromtimestamp(1614265330, UTC), b'{"test": 2432232314}'
    key, message_id = "MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "msg_p5jXN8AQM9LWM0D4loKWxJek"
    for secret in f"whsec_{key}", key, f"whsec_{key}\n":
        assert signed_headers(secret, message_id, moment, body) == {
            "webhook-id": message_id,
            "webhook-timestamp": "1614265330",
            "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
        }


def test_every_kind_of_change_is_announced_in_order_and_signed(any_site, receiver, tmp_path, monkeypatch):
    site, core, admin = any_site, any_site.core, any_site.admin
    hook(site, receiver)
    page = site.add_page("/café", title="Confidential")
    site.edit("/café", title="Still confidential")
    staged = site.stage(lambda content: content.set_field("/café", "title", "Confidential again"))
    site.sets.apply(admin, staged)
    site.sets.undo(admin, staged)
    core.publishing.publish(admin, [page.id], now() + timedelta(hours=1))
    monkeypatch.setattr(publishing, "now", lambda: now() + timedelta(hours=2))
    core.publishing.publish_due(admin)
    core.publishing.unpublish(admin, [page.id])
    core.bin.put(admin, page.id)
    core.bin.restore(admin, page.id)
    core.folders.import_from(admin, write_tree(tmp_path / "pages", {"a.md": "A.", "b.md": "B."}))
    far = Elsewhere(site, root="/far")
    far.put("c", body="C.")
    far.pulled()
    send(site)
    deeds = ["schedule", "publish", "unpublish", "delete", "restore"]
    events = ["content.create", "content.edit", "changeset.apply", "changeset.undo"]
    assert receiver.told() == [
        *((event, "/café") for event in events + [f"content.{deed}" for deed in deeds]),
        ("content.import", "/a", "/b"),
        ("content.pull", "/far/c"),
    ]
    assert receiver.calls[2].json["data"] == {
        "changeSetId": str(staged),
        "part": 1,
        "parts": 1,
        "items": [
            {
                "id": str(page.id),
                "path": "/café",
                "movedFrom": None,
                "type": "page",
                "version": 3,
                "publishedVersion": None,
                "status": "draft",
            }
        ],
    }
    statuses = [call.json["data"]["items"][0]["status"] for call in receiver.calls[4:8]]
    assert statuses == ["scheduled", "published", "draft", "deleted"]
    assert all(call.is_signed_with(SECRET) and b"onfidential" not in call.body for call in receiver.calls)
    assert len({call.id for call in receiver.calls}) == len(receiver.calls)


def test_a_webhook_hears_only_of_its_events_and_subtrees_and_of_pages_that_leave_them(any_site, receiver):
    site = any_site
    hook(site, receiver, events=["Content.Create", "changeset.apply"], paths=["news/"])
    hook(site, receiver, "off", isActive=False)
    for path in "/news/a", "/newsletter":
        site.add_page(path)
    site.edit("/news/a", title="A")
    site.sets.apply(site.admin, site.stage(lambda content: content.move("/news/a", "/archive/a")))
    site.sets.apply(site.admin, site.stage(lambda content: content.set_field("/archive/a", "title", "B")))
    send(site)
    assert receiver.told() == [("content.create", "/news/a"), ("changeset.apply", "/archive/a")]
    assert receiver.calls[1].json["data"]["items"][0]["movedFrom"] == "/news/a"
    assert site.core.webhooks.log(site.admin, "off").total == 0


def test_other_spaces_staged_edits_and_failed_changes_are_not_announced(site, receiver):
    page = site.add_page("/a")
    hook(site, receiver)
    site.core.content.create(site.admin, "/diary", {}, "private")
    knowledge = Elsewhere(site, "knowledge")
    knowledge.put("k", body="Known.")
    assert knowledge.pulled().created
    site.stage(lambda content: content.set_field("/a", "title", "Staged"))
    with contextlib.suppress(InvalidInput), site.core.database.write() as uow:
        publishing.announce(uow, publishing.Event(action="content.publish", actor=site.admin, pages=[page]))
        raise InvalidInput("A later step fails.")
    assert site.core.webhooks.log(site.admin, "hook").total == 0


def test_a_large_change_comes_in_parts(site, receiver, tmp_path):
    hook(site, receiver)
    site.core.folders.import_from(
        site.admin, write_tree(tmp_path / "p", {f"{n:03}.md": "." for n in range(250)})
    )
    send(site)
    data = [call.json["data"] for call in receiver.calls]
    assert [(d["part"], d["parts"], len(d["items"])) for d in data] == [(1, 3, 100), (2, 3, 100), (3, 3, 50)]
    assert [item["path"] for d in data for item in d["items"]] == [f"/{n:03}" for n in range(250)]
    assert max(len(call.body) for call in receiver.calls) < 20_000


def test_the_secret_is_sealed_kept_by_its_mask_and_dropped_with_the_url(site, receiver):
    hook(site, receiver)
    assert site.change("webhook", "hook", name="Renamed").document()["settings"]["secret"] == "********"
    assert not site.core.webhooks.test(site.admin, "hook").reason
    assert receiver.calls[0].is_signed_with(SECRET)
    stored = b"".join(file.read_bytes() for file in site.core.config.home.glob("copydesk.db*"))
    assert b"Renamed" in stored
    assert SECRET[6:].encode() not in stored

    site.change("webhook", "hook", settings={"url": f"{receiver.url}2", "secret": "********"})
    assert "has no secret" in site.core.webhooks.test(site.admin, "hook").reason
    assert len(receiver.calls) == 1


def test_the_url_and_the_secret_may_be_references(site, receiver, monkeypatch):
    site.define("webhook", "hook", settings={"url": "$Build:Url", "secret": "$Build:Key"})
    assert "COPYDESK_SECRET_BUILD_URL" in site.core.webhooks.test(site.admin, "hook").reason
    monkeypatch.setenv("COPYDESK_SECRET_BUILD_URL", f"{receiver.url}?token=t")
    monkeypatch.setenv("COPYDESK_SECRET_BUILD_KEY", "too short")
    assert "24 to 64 bytes" in site.core.webhooks.test(site.admin, "hook").reason
    monkeypatch.setenv("COPYDESK_SECRET_BUILD_KEY", secret := new_secret())
    assert site.core.webhooks.test(site.admin, "hook").status == "sent"
    (call,) = receiver.calls
    assert (call.path, call.is_signed_with(secret)) == ("/hook?token=t", True)


def test_a_wrong_definition_names_its_fault(site):
    sound = {"url": "http://127.0.0.1/hook", "secret": SECRET}
    urls = [
        "",
        "127.0.0.1/a",
        "ftp://127.0.0.1",
        "http://",
        "http://127.0.0.1:x",
        "http://[",
        "http://127.0.0.1/\n",
    ]
    for key, fields in [
        *(("settings.url", {"settings": sound | {"url": url}}) for url in [*urls, "http://u:p@127.0.0.1"]),
        *(("settings.secret", {"settings": sound | {"secret": s}}) for s in (None, "", "hunter2", "é" * 40)),
        ("events.0", {"settings": sound, "events": ["content.published"]}),
        ("event", {"settings": sound, "event": ["content.publish"]}),
        ("paths", {"settings": sound, "paths": ["/news/*"]}),
        ("settings", {}),
    ]:
        with pytest.raises(InvalidInput) as refusal:
            site.define("webhook", "hook", **fields)
        assert list(refusal.value.errors) == [key], fields
    assert site.core.definitions.listing(site.admin, WEBHOOK).total == 0


def test_what_a_pull_publishes_and_withdraws_is_announced_as_such(site, receiver):
    hook(site, receiver)
    far = Elsewhere(site)
    for status in "published", "draft":
        far.put("a", status=status)
        far.pulled()
    send(site)
    assert [call.json["data"]["items"][0]["status"] for call in receiver.calls] == ["published", "draft"]
