import pytest

from support.evals import add_test, says


@pytest.mark.parametrize(("base", "pass_at_k"), [("/api/v1", 1), ("/umbraco/ai/management/api/v1", 0.5)])
def test_a_test_is_created_run_accepted_and_compared(site, api, base, pass_at_k):
    document = {
        "alias": "greets",
        "name": "Greets",
        "testFeatureId": "agent",
        "testTargetId": api("GET", "agents/assistant")["id"],
        "testFeatureConfig": {"message": "Hello", "threadId": None, "entityContext": None},
        "graders": [says("hi")],
        "variations": [{"name": "again", "contextIds": None}],
        "tags": ["smoke"],
    }
    test_id = api("POST", f"{base}/tests", document, 201)
    site.model.concurrency = 1
    site.model.script("Hi", "Go away")
    execution = api("POST", f"{base}/tests/greets/run")
    assert (execution["isRegression"], execution["aggregateMetrics"]["passAtK"]) == (True, pass_at_k)
    good, bad = execution["aggregateMetrics"]["runIds"]
    runs = f"{base}/test-runs"

    api("POST", f"{runs}/baseline/{test_id}/{good}", status=204)
    assert api("GET", f"{runs}/latest/{test_id}")["isBaseline"]
    assert api("GET", f"tests/{test_id}")["baselineRunId"] == good
    assert not api("GET", f"{runs}/executions/{execution['executionId']}")["isRegression"]
    (failed,) = api("GET", f"{runs}?testId={test_id}&status=failed")["items"]
    assert (failed["id"], failed["baselineRunId"]) == (bad, good)
    assert failed["graderResults"][0]["failureMessage"] == "The reply lacks 'hi'."
    assert api("GET", f"{runs}/{bad}")["transcript"]["finalOutput"] == "Go away"
    assert api("GET", f"{runs}/{bad}/transcript")["messages"] == [{"role": "user", "content": "Hello"}]

    compared = api("POST", f"{runs}/compare", {"baselineTestRunId": good, "comparisonTestRunId": bad})
    assert (compared["isRegression"], compared["graderComparisons"][0]["scoreChange"]) == (True, -1)
    variation = {"executionId": execution["executionId"], "comparisonVariationId": failed["variationId"]}
    assert api("POST", f"{runs}/compare-variations", variation)["passRateDelta"] == -1

    site.model.respond(lambda request: "Hi")
    for route, body in {"run-batch": {"testIds": [test_id]}, "run-by-tags": {"tags": ["smoke"]}}.items():
        assert api("POST", f"{base}/tests/{route}", body)["results"][test_id]["isRegression"] is False
    page = api("GET", f"{runs}?skip=4&take=1")
    assert (page["total"], [item["id"] for item in page["items"]]) == (6, [good])


def test_graders_are_listed_with_their_config_schemas(api):
    graders = {grader["id"]: grader for grader in api("GET", "test-graders")}
    assert graders["llm-judge"]["type"] == "ModelBased"
    assert api("GET", "test-graders/tool-call") == graders["tool-call"]
    schema = graders["tool-call"]["configSchema"]
    assert schema["required"] == ["expectedTools"]
    assert schema["properties"]["validationMode"]["enum"] == ["Any", "All", "Exact", "None"]


def test_an_editor_sees_and_runs_nothing(site, client_for):
    add_test(site, says("hi"))
    site.add_user("ed")
    client = client_for("ed")
    for path in ("tests", "tests/check", "test-runs", "test-graders"):
        assert client.get(f"/api/v1/{path}").status_code == 403
    assert client.post("/api/v1/tests/check/run").status_code == 403
