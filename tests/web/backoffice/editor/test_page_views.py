import io
from datetime import UTC, datetime

import pytest

from copydesk.cancellation import Cancellation
from copydesk.media.service import Upload


@pytest.fixture
def admin(client_for):
    return client_for("admin")


def test_an_address_leads_to_its_page_or_folder(site, admin):
    page = site.add_page("/travel/booking", title="Booking", redirect_from=["/book/"])
    site.core.links.catch_up(Cancellation())
    for address in "/travel/booking", "travel/booking/", "/book/", "/travel/booking.html":
        assert admin.get(f"/content/at?path={address}").location == f"/content/{page.id}"
    assert admin.get("/content/at?path=/travel").location == "/content?under=/travel"
    missing = admin.get("/content/at?path=/old/booking")
    assert (missing.status_code, "/travel/booking" in missing.text) == (404, True)
    assert admin.get("/content/at?path=/../%00").status_code == 404


def test_a_new_page_gets_its_path_from_its_title(site, admin):
    def create(**data):
        return admin.post("/content/new?under=/news", data={"title": "Café's open day!"} | data)

    assert create().location == f"/content/{site.page('/news/cafes-open-day').id}"
    again = create()
    assert (again.status_code, "already a page" in again.text) == (400, True)
    assert create(path="/elsewhere").status_code == 303
    assert site.page("/elsewhere").title == "Café's open day!"


def test_a_new_page_asks_for_what_its_type_requires(site, admin, product_type):
    data = {"title": "Mug", "type": "product"}
    assert "&#39;price&#39; is required" in admin.post("/content/new", data=data).text
    admin.post("/content/new", data=data | {"field:price": "4"})
    assert (site.page("/mug").type, site.page("/mug").fields["price"]) == ("product", 4)


def test_the_preview_shows_only_the_sites_own_images(site, admin):
    image = site.core.media.upload(site.admin, Upload(name="map.png"), io.BytesIO(b"png"))
    site.core.links.catch_up(Cancellation())
    text = (
        '![a](/media/map.png) ![b](../media/map.png) ![c](https://x.test/c.png) [d]({% page "/d" %})<script>'
    )
    html = admin.post(f"/content/{site.add_page('/a').id}/preview", data={"text": text}).text
    assert html.count("<img") == html.count(f'src="/api/v1/content/{image.id}/file"') == 2
    assert 'href="/content/at?path=/d"' in html
    assert "<script" not in html
    assert f"/api/v1/content/{image.id}/file" in admin.get(f"/content/{image.id}").text


def test_history_says_how_and_compares_any_two(site, admin):
    page = site.add_page("/a", title="One")
    site.core.publishing.publish(site.admin, [page.id])
    set_id = site.stage(lambda content: content.set_field("/a", "title", "Two"))
    assert f"/change-sets/{set_id}" in admin.get(f"/content/{page.id}/links").text
    site.sets.apply(site.admin, set_id)
    site.edit("/a", title="Three")
    history = admin.get(f"/content/{page.id}/history").text
    for words in f"/change-sets/{set_id}", "Live", "Has unpublished changes":
        assert words in history
    assert "<del>One</del><ins>Three</ins>" in admin.get(f"/content/{page.id}/compare?from=3&to=1").text
    assert admin.get(f"/content/{page.id}/compare?from={10**30}").status_code == 404


def test_a_schedule_is_in_the_users_zone_and_calling_it_off_leaves_the_page_live(site, admin, open_editor):
    page = site.add_page("/a")
    open_editor(page).send({"body": "Live"}, "publish")
    site.edit("/a", body="Later")
    data = {"at": "2900-01-01T09:00", "_zone": "Asia/Tokyo", "version": 3}
    assert admin.post(f"/content/{page.id}/schedule", data=data | {"at": "2001-01-01"}).status_code == 400
    admin.post(f"/content/{page.id}/schedule", data=data)
    assert site.page("/a").scheduled_at == datetime(2900, 1, 1, tzinfo=UTC)
    admin.post(f"/content/{page.id}/call-off")
    assert (site.page("/a").published_version, site.page("/a").scheduled_at) == (2, None)
    admin.post(f"/content/{page.id}/unpublish")
    assert site.page("/a").status == "draft"


def test_a_move_keeps_links_working(site, admin):
    page = site.add_page("/a", body="[Gone](/nowhere)")
    site.add_page("/linking", body="[A](/a)")
    assert admin.post(f"/content/{page.id}/move", data={"path": "/linking"}).status_code == 409
    admin.post(f"/content/{page.id}/move", data={"path": "/b"})
    site.core.links.catch_up(Cancellation())
    links = admin.get(f"/content/{site.page('/b').id}/links").text
    assert "path=/linking" in links
    assert "<code>/nowhere</code>" in links


def test_a_page_is_retyped_binned_and_brought_back(site, admin, product_type):
    address = f"/content/{site.page('/about').id}"
    admin.post(f"{address}/type", data={"type": "product"})
    assert "This is in the bin" in admin.post(f"{address}/bin", follow_redirects=True).text
    admin.post(f"{address}/bring-back")
    assert site.page("/about").type == "product"


def test_references_are_suggested_by_type_and_reach(site, client_for, product):
    site.add_user("ned", content_roots=["/news"])
    html = client_for("admin").get("/content/suggestions?type=product&q=u").text
    assert html.strip() == '<option value="/mug">Mug</option>'
    assert client_for("ned").get("/content/suggestions?q=u").text.strip() == ""


def test_a_prompt_runs_on_a_variant_as_typed(site, admin, product):
    scope = {"allowRules": [{"propertyAliases": ["title"]}]}
    assert "No prompt is offered" in admin.get(f"/content/{product.id}").text
    site.define("prompt", "short", instructions="Shorten {{currentValue}}", scope=scope)
    assert admin.get(f"/content/{product.id}?language=de").text.count('data-prompt="short"') == 1
    site.model.script("Becher")
    data = {"version": 1, "prompt": "short", "slot": "field:title@de", "field:title@de": "Ein Becher"}
    assert 'value="Becher"' in admin.post(f"/content/{product.id}/suggest", data=data).text
    assert site.model.requests[0].messages[-1].text == "Shorten Ein Becher"
    assert admin.post(f"/content/{product.id}/suggest", data=data | {"slot": "field:body"}).status_code == 403
    assert site.page("/mug").version == 1


def test_others_neither_see_nor_change_what_they_may_not(site, app, client_for):
    page = site.add_page("/hr/pay", title="Wages", body="**Much**", redirect_from=["/pay"])
    page = site.edit("/hr/pay", draft=True)
    site.core.links.catch_up(Cancellation())
    site.add_user("vic", "viewer"), site.add_user("meg", "member"), site.add_user("ned", content_roots=["/n"])
    rules = [r for r in app.url_map.iter_rules() if r.endpoint.startswith("editor.") and r.arguments]
    data = {"version": 2, "field:title": "X", "path": "/n/x", "at": "2900-01-01", "type": "data"}
    for name in "vic", "meg", "ned":
        client = client_for(name)
        for rule in rules:
            address = rule.rule.replace("<uuid:item_id>", str(page.id)).replace("<int:number>", "1")
            if "POST" in rule.methods and (name, rule.endpoint) != ("vic", "editor.preview"):
                status = client.post(address, data=data | {"slot": "field:title"}).status_code
                assert status in (403, 404), (name, address)
            assert name == "vic" or "Wages" not in client.get(address).text
        assert client.get("/content/at?path=/pay").status_code == (302 if name == "vic" else 404)
    assert site.page("/hr/pay") == page
    shown = client_for("vic").get(f"/content/{page.id}").text
    assert ("<strong>Much</strong>" in shown, "page-form" in shown) == (True, False)


def test_only_admins_add_the_ready_made_prompts_and_only_once(site, open_editor):
    site.add_user("eve")
    page = site.add_page("/a", title="A lonng title")
    assert open_editor(page, "eve").send(deed="prompts:title") == 403
    site.define("prompt", "shorten", instructions="Our own")
    editor = open_editor(page)
    editor.send(deed="prompts:title")
    assert ("Added 3 prompts" in editor.html, "ready-made" in editor.html) == (True, False)
    site.model.script("A long title")
    editor.client.post(
        f"{editor.address}/suggest", data=editor.data | {"prompt": "fix-spelling", "slot": "field:title"}
    )
    assert site.model.requests[0].messages[-1].text.endswith("\n\nA lonng title")


def test_a_binned_page_is_not_called_live(site, admin):
    page = site.add_page("/a")
    site.core.publishing.publish(site.admin, [page.id])
    site.core.bin.put(site.admin, page.id)
    assert f'href="/content/{page.id}"' in admin.get("/bin").text
    for view in "", "/history":
        assert "Live" not in admin.get(f"/content/{page.id}{view}").text


@pytest.mark.parametrize("role", ["member", "editor"])
def test_a_private_page_stays_private_throughout(site, client_for, admin, role):
    site.add_user("meg", role)
    client = client_for("meg")
    assert 'href="/content?space=private"' in client.get("/content/new?space=private").text
    address = client.post("/content/new?space=private", data={"title": "Diary"}).location
    assert "under=/diary&amp;space=private" in client.get(address).text
    assert client.post(f"{address}/move", data={"path": "/old/diary"}).status_code == 303
    for view in "", "/history", "/history/1", "/compare", "/links", "/move", "/images":
        assert (client.get(address + view).status_code, admin.get(address + view).status_code) == (200, 404)
    assert site.pages() == {}
