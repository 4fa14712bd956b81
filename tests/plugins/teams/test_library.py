"""The prompt library."""


def test_prompts_are_kept_and_listed_by_type(teams):
    def save(alias, of_type):
        document = {"alias": alias, "name": alias, "type": of_type, "content": f"A {of_type} prompt."}
        return teams.client.post("/api/v1/team-prompts", json=document).status_code

    assert [save(kind, kind) for kind in ("system", "session", "team", "task", "other")] == [201] * 4 + [400]
    assert teams("GET", "/prompts")["total"] == 4
    assert teams("GET", "/prompts?type=task")["items"] == [
        {"type": "task", "content": "A task prompt.", "alias": "task", "name": "task"}
    ]
