from playwright.sync_api import expect

from support.browser import button, link, serious_faults
from support.mcp_shop import Shop


def test_an_admin_mounts_a_server_tests_it_and_grants_a_tool(site, visit, api):
    with Shop(token="s3cret") as shop:
        page = visit("/definitions/mcp-server")
        link(page, "New MCP server").first.click()
        page.get_by_label("Name").fill("Shop")
        page.get_by_label("Address").fill(shop.url)
        page.get_by_label("Token").fill("s3cret")
        button(page, "Create MCP server").click()
        button(page, "Test server").click()
        expect(page.locator("#probe")).to_contain_text("It works, and offers 5 tools.", timeout=60_000)
        expect(page.locator("#probe")).to_contain_text("Order <b>one</b> item.")
        assert serious_faults(page) == []
        link(page, "Choose which run without asking").click()
        expect(page.get_by_role("checkbox", name="price")).not_to_be_checked()
        page.get_by_role("checkbox", name="price").check()
        with page.expect_navigation():
            button(page, "Save").click()
        tested = api("POST", "mcp-servers/shop/test")
    assert [each["name"] for each in tested["tools"] if not each["needsApproval"]] == ["price"]
    assert "s3cret" not in page.content()

    page = visit("/definitions/agent/assistant")
    expect(page.get_by_role("checkbox", name="Stock list (shop)")).not_to_be_checked()
    page.get_by_role("checkbox", name="Order (shop) Needs approval").check()
    with page.expect_navigation():
        button(page, "Save").click()
    access = {each["id"]: each["allowed"] for each in api("GET", "agents/assistant/access")["tools"]}
    assert (access["mcp__shop__order"], access["mcp__shop__price"]) == (True, False)
    assert "mcp:shop" in str(api("GET", "tools/scopes"))


def test_a_fault_in_the_programs_file_is_shown_in_the_form(site, visit):
    site.define("mcp-server", "notes", settings={"program": "notes"})
    (site.core.config.home / "mcp.toml").write_text("[notes")
    page = visit("/definitions/mcp-server/notes")
    expect(page.locator("main")).to_contain_text("mcp.toml cannot be read")
    expect(page.get_by_label("Or a program on this machine")).to_have_value("notes")


def test_a_clients_edits_are_reviewed_like_an_agents(site, visit, client_for):
    site.add_page("/fair", title="Fair", body="Teh fair.")
    params = {"name": "replace_text", "arguments": {"path": "/fair", "old": "Teh", "new": "The"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    staged = client_for("admin").post("/mcp", json=request).json["result"]["structuredContent"]
    page = visit(f"/runs/{site.audited('tool')[0].run_id}")
    expect(page.locator("main")).to_contain_text("replace_text")
    expect(link(page, "Open the job")).to_have_count(0)
    expect(page.locator(".run-byline")).to_contain_text("admin made edits through MCP on")
    link(page, "See its changes").click()
    assert staged["change_set_id"] in page.url
    expect(page.get_by_role("heading", name="Edits from an MCP client")).to_be_visible()
