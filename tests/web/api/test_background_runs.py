"""A background run needs no request: neither one that watches it, nor one to act within."""

from uuid import UUID

from copydesk.testing import call


def carry_out(site, run):
    return site.finish(site.core.runs.get(site.admin, UUID(run["id"])))


def test_it_finishes_though_its_watcher_has_left(site, api, client_for):
    site.model.script("Hello.")
    run = api("POST", "runs", {"agent": "assistant", "prompt": "Hi"}, 202)
    with client_for("admin").get(f"/api/v1/runs/{run['id']}/events") as watched:
        assert any(b"run.queued" in piece for piece in watched.iter_encoded())
    carry_out(site, run)
    ended = api("GET", f"runs/{run['id']}")
    assert (ended["status"], ended["output"]) == ("completed", "Hello.")


def test_its_tools_give_the_same_results_and_refusals_as_in_a_chat(site, client_for):
    site.add_page("/news/fair", title="Fair")
    site.add_page("/secret", title="Plans")
    site.add_user("ed", content_roots=["/news"])
    client = client_for("ed")

    def results(ask):
        site.model.script(
            call("get_content", path="/news/fair"),
            call("get_content", path="/secret"),
            call("set_field", path="/secret", field="title", value="Ours"),
            "Done.",
        )
        ask()
        return [each.text for each in site.model.requests[-1].messages if each.role == "tool"]

    chat = {"model": "assistant", "messages": [{"role": "user", "content": "Go"}]}
    in_chat = results(lambda: client.post("/v1/chat/completions", json=chat))
    run = client.post("/api/v1/runs", json={"agent": "assistant", "prompt": "Go"}).json
    assert results(lambda: carry_out(site, run)) == in_chat
    assert ["Fair" in in_chat[0], *(each.startswith("Error") for each in in_chat)] == [
        True,
        False,
        True,
        True,
    ]
    assert len(site.model.requests) == 8
