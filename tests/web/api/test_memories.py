import pytest

from support.remembering import add, remembered


def test_a_user_adds_finds_edits_and_deletes_memories(api):
    made = api("POST", "memories", {"text": " Keeps\nbees. "}, 201)
    api("POST", "memories", {"text": "Keeps hens."}, 201)
    api("POST", "memories", {"text": "keeps BEES."}, 409)
    assert api("GET", "memories?q=BEES") == {"total": 1, "items": [made]}
    assert (made["text"], made["origin"]) == ("Keeps bees.", "written")
    address = f"memories/{made['id']}"
    api("PUT", address, made | {"isStanding": True})
    assert api("GET", address)["isStanding"]
    api("DELETE", address, status=204)
    api("GET", address, status=404)
    assert api("DELETE", "memories") == {"deleted": 1}


def test_the_switch(api):
    assert api("GET", "memories/settings") == {"isOn": True}
    api("PUT", "memories/settings", {}, 400)
    api("PUT", "memories/settings", {"isOn": False})
    assert api("GET", "memories/settings") == {"isOn": False}


@pytest.mark.parametrize("text", ["", " ", "x" * 301, 7, "My password is hunter2"])
def test_what_cannot_be_a_memory_is_refused(api, text):
    assert "text" in api("POST", "memories", {"text": text}, 400)["errors"]


@pytest.mark.parametrize("query", ["conversationId=", "conversationId=7", "conversation=1", "q=bees"])
def test_a_slip_in_the_filter_deletes_nothing(site, api, query):
    add(site, "Keeps bees.")
    api("DELETE", f"memories?{query}", status=400)
    assert remembered(site) == {"Keeps bees."}


def test_an_admin_reaches_nobody_elses(site, api):
    editor = site.add_user("ed")
    memory = add(site, "Keeps bees.", editor)
    for method in "GET", "PUT", "DELETE":
        api(method, f"memories/{memory.id}", {"text": "Mine"}, 404)
    assert (api("GET", "memories")["total"], api("DELETE", "memories")["deleted"]) == (0, 0)
    assert remembered(site, editor) == {"Keeps bees."}
