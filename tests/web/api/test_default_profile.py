import pytest


@pytest.mark.parametrize("role", ["editor", "member"])
def test_a_preset_is_saved_applied_edited_and_deleted(site, client_for, model_server, role):
    site.set_policy(personalEndpoints=[model_server.url])
    site.change("agent", "assistant", openToMembers=True)
    site.change("profile", "default", settings={"openTo": "everyone"})
    site.add_user("sam", role)
    client = client_for("sam")

    def send(method, path, body=None, status=200):
        answer = client.open(f"/api/v1/{path}", method=method, json=body)
        assert answer.status_code == status, answer.text
        return answer.get_json(silent=True)

    def model_used():
        client.post(
            "/v1/chat/completions",
            json={"model": "assistant", "messages": [{"role": "user", "content": "Hi"}]},
        )
        return model_server.requests[-1]["model"]

    own = {"alias": "mine", "name": "Mine", "personal": True}
    connection = send(
        "POST", "connections", own | {"providerId": "openai", "settings": {"endpoint": model_server.url}}, 201
    )
    model = {"providerId": "openai", "modelId": "small"}
    preset = send(
        "POST", "profiles", own | {"capability": "Chat", "connectionId": connection, "model": model}, 201
    )
    assert send("PUT", "me/profile", {"profile": "mine"})["defaultProfileId"] == preset
    choices = send("GET", "me/profiles")["items"]
    assert [(each["alias"], each["isDefault"]) for each in choices] == [("mine", True), ("default", False)]
    assert model_used() == "small"

    send("PUT", "profiles/mine", send("GET", "profiles/mine") | {"model": model | {"modelId": "large"}})
    assert model_used() == "large"
    send("PUT", "profiles/default", own, 403)
    send("DELETE", "profiles/default", status=403)

    send("PUT", "me/profile", {"profile": "absent"}, 404)
    send("PUT", "me/profile", {}, 400)
    send("DELETE", "profiles/mine", status=400)
    assert send("PUT", "me/profile", {"profile": None})["defaultProfileId"] is None
    assert client.delete("/api/v1/profiles/mine").status_code in (200, 204)
    assert send("GET", "me/profiles")["total"] == 1
