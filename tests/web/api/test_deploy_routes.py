from support.deploying import by_hand


def test_the_routes_plan_apply_and_roll_back(api):
    files = api("GET", "deploy/export?agents=assistant")["files"]
    assert sorted(files) == ["agent.assistant.json", "artifact.jsonschema"]
    files |= by_hand("agent", "new")
    plan = api("POST", "deploy/plan", {"files": files})
    assert [(each["kind"], each["alias"], each["action"]) for each in plan["changes"]] == [
        ("agent", "new", "create")
    ]
    wanted = {"files": files, "fingerprint": plan["fingerprint"], "message": "abc"}
    assert api("POST", "deploy/apply", wanted)["deployment"] == 1
    assert api("POST", "deploy/apply", wanted, 409)["code"] == "stale"
    assert api("POST", "deploy/rollback/plan")["changes"][0]["action"] == "delete"
    assert api("POST", "deploy/rollback")["outcome"] == "applied"
    (entry,) = api("GET", "deploy/history")["items"]
    assert (entry["message"], entry["rolledBackBy"]) == ("abc", "admin")
    api("POST", "deploy/rollback", status=404)


def test_a_refusal_is_problem_details_with_the_plan(api):
    files = by_hand("agent", "new", profileId="absent")
    assert api("POST", "deploy/plan", {"files": files})["outcome"] == "blocked"
    refusal = api("POST", "deploy/apply", {"files": files}, 422)
    assert (refusal["status"], refusal["problems"][0]["code"]) == (422, "missing_profile")
    assert "the profile 'absent'" in refusal["detail"]


def test_a_misspelt_safeguard_is_refused(api):
    for slip in "requireEval", "fingerprnt":
        assert (
            "Did you mean"
            in api("POST", "deploy/apply", {"files": by_hand("agent", "new"), slip: True}, 400)["detail"]
        )


def test_what_looks_like_a_safeguard_never_writes(api):
    files = by_hand("agent", "new")
    for route in "apply", "rollback":
        assert "/plan" in api("POST", f"deploy/{route}", {"files": files, "dryRun": True}, 400)["detail"]
    assert api("POST", "deploy/apply", {"files": files, "fingerprint": ""}, 409)["outcome"] == "stale"
    assert api("GET", "agents/new/exists") is False
