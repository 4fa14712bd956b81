import pytest


def add_profile(site, pages, alias):
    shared = pages.stored("profile", "default")
    return site.define(
        "profile", alias, **{key: shared[key] for key in ("capability", "connectionId", "model")}
    )


@pytest.mark.parametrize("role", ["editor", "member"])
def test_a_preset_is_saved_applied_edited_and_deleted(site, pages_for, role):
    site.set_policy(personalEndpoints=["http://127.0.0.1:9/v1"])
    sam = site.add_user("sam", role)
    pages, settings = pages_for("sam"), {"endpoint": "http://127.0.0.1:9/v1"}
    own = site.define("connection", "mine", sam, personal=True, providerId="openai", settings=settings)
    typed = {"name": "Brisk", "connectionId": own, "model.modelId": "small"}
    address = pages.send("profile/new?personal=1&capability=Chat", typed).location.removeprefix(
        "/definitions/"
    )
    preset = address.rpartition("/")[2]
    assert "Make it your default" in pages.get(address).text
    assert pages.send(address, {"settings.temperature": "0.2"}).status_code == 303
    assert pages.stored("profile", preset)["settings"]["temperature"] == 0.2

    assert "Brisk (small), your own" in pages.client.get("/account").text
    assert pages.client.post("/account/profile", data={"profile": preset}).status_code == 303
    assert pages.client.get("/api/v1/me").json["defaultProfileId"] == preset
    assert pages.client.post("/account/profile", data={"profile": "gone"}).status_code == 404
    refused = pages.client.post(f"/definitions/{address}/delete", follow_redirects=True)
    assert "Choose another on the account page" in refused.text
    pages.client.post("/account/profile", data={"profile": ""})
    assert pages.client.post(f"/definitions/{address}/delete").status_code == 303
    assert pages.get(address).status_code == 404


def test_fallbacks_are_put_in_order(site, pages):
    first, second = add_profile(site, pages, "first"), add_profile(site, pages, "second")
    site.change("profile", "default", settings={"fallbackProfileIds": [first, second]})
    moved = pages.send("profile/default", {"_reshape": "up:settings.fallbackProfileIds.1"})
    assert pages.send("profile/default", page=moved).status_code == 303
    assert pages.stored("profile", "default")["settings"]["fallbackProfileIds"] == [second, first]


def test_a_fallback_is_added_in_a_browser(site, pages, visit):
    spare = add_profile(site, pages, "spare")
    page = visit("/definitions/profile/default")
    page.get_by_role("button", name="Add to fallbacks").click()
    page.locator('select[name="settings.fallbackProfileIds.0"]').select_option(spare)
    with page.expect_navigation():
        page.get_by_role("button", name="Save", exact=True).click()
    assert pages.stored("profile", "default")["settings"]["fallbackProfileIds"] == [spare]


def test_a_connection_takes_limits(pages):
    pages.send("connection/scripted", {"limits": "on", "limits.requestsPerMinute": "30"})
    assert pages.stored("connection", "scripted")["limits"]["requestsPerMinute"] == 30


def test_a_connections_form_says_where_its_providers_key_comes_from(pages_for):
    form = pages_for("admin").get("connection/new?providerId=anthropic").text
    assert "From the Claude Console. Stored encrypted" in form
    assert "Local servers" not in form
