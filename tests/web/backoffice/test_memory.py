from playwright.sync_api import expect

from support.browser import button, link, serious_faults
from support.remembering import add, end, facts, remembered, say


def test_a_user_adds_edits_and_forgets_facts_and_switches_memory_off(site, visit):
    add(site, "Keeps <b>bees</b>.")
    page = visit("/copilot")
    link(page, "Memory").click()
    expect(page.locator(".memory-list")).to_contain_text("Keeps <b>bees</b>.")
    link(page, "Edit").click()
    page.get_by_label("The fact").fill("Keeps hens.")
    button(page, "Save").click()
    expect(page.locator(".memory-list")).to_contain_text("Keeps hens.")

    visit.allow("400")
    page.get_by_label("Add a fact").fill("My PIN is 4821")
    button(page, "Remember").click()
    expect(page.locator(".fault")).to_contain_text("memory keeps none")
    expect(page.get_by_label("Add a fact")).to_have_value("My PIN is 4821")
    page.get_by_label("Add a fact").fill("Writes in Welsh.")
    page.get_by_label("Recall it whatever I ask").check()
    button(page, "Remember").click()
    expect(page.locator(".memory-list li").first).to_contain_text("Always recalled")
    assert serious_faults(page) == []

    button(page.locator(".memory-list li").last, "Forget").click()
    expect(page.locator(".memory-list li")).to_have_count(1)
    button(page, "Switch off").click()
    expect(button(page, "Switch on")).to_be_visible()
    assert (remembered(site), site.core.memories.settings(site.admin).is_on) == ({"Writes in Welsh."}, False)


def test_a_conversation_is_deleted_with_what_was_remembered_from_it(site, visit):
    add(site, "Keeps bees.")
    conversation = say(site, "I own a red van.")
    end(site, conversation, facts("Owns a red van."))
    page = visit(f"/copilot/{conversation}")
    button(page, "Delete and forget").click()
    expect(page.get_by_text("Deleted “I own a red van.”")).to_be_visible()
    assert remembered(site) == {"Keeps bees."}


def test_an_admin_neither_sees_nor_changes_anothers(site, client_for):
    editor, admin = site.add_user("ed"), client_for("admin")
    memory = add(site, "Keeps bees.", editor)
    assert "bees" not in admin.get(f"/memory?edit={memory.id}").text
    for address in f"/memory/{memory.id}", f"/memory/{memory.id}/delete":
        assert admin.post(address, data={"text": "Mine"}).status_code == 404
    admin.post("/memory/delete")
    assert remembered(site, editor) == {"Keeps bees."}
