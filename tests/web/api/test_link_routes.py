def test_reports_and_a_move_with_its_offer(site, api):
    menu, home = site.add_page("/menu"), site.add_page("/home", body="[a](/menu) [b](https://example.org)")
    assert [link["leadsTo"] for link in api("GET", f"links/from/{home.id}")["items"]] == ["/menu", None]
    assert [link["path"] for link in api("GET", f"links/to/{menu.id}")["items"]] == ["/home"]

    moved = api("POST", f"content/{menu.id}/move", {"version": 1, "path": "/food"})
    assert moved["pages"] == [{"id": str(menu.id), "path": "/food", "version": 2}]
    counts = {"total": 1, "pending": 0, "ok": 0, "external": 1, "unknown": 0}
    assert api("GET", "links/broken") == counts | {"items": moved["broken"]}

    api("POST", f"content/{menu.id}/move", {"version": 1, "path": "/food", "redirect": True}, 409)
    assert (
        api("POST", f"content/{menu.id}/move", {"version": 2, "path": "/food", "redirect": True})["redirects"]
        == 1
    )
    assert api("GET", "links/broken")["total"] == 0


def test_a_page_outside_the_reach_has_no_links(site, client_for):
    page = site.add_page("/hr/pay", body="[a](/gone)")
    site.add_user("elsewhere", content_roots=["/news"])
    site.add_user("member", "member")
    for client in map(client_for, ["elsewhere", "member"]):
        assert [client.get(f"/api/v1/links/{way}/{page.id}").status_code for way in ("from", "to")] == [
            404,
            404,
        ]
        assert client.get("/api/v1/links/broken?under=/hr").json["total"] == 0
