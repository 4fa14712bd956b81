import pytest

from copydesk.testing import call
from copydesk_plugins.guardrails.graders import texts
from support.evals import grader, result_of, says


def passes(site, *graders):
    result = result_of(site, *graders)
    assert result.status != "Error", result
    return [grade.passed for grade in result.grader_results]


def check(site, passing, failing):
    assert passes(site, *passing, *failing) == [True] * len(passing) + [False] * len(failing)


def test_text_graders(site):
    site.model.script(" Open\nlate ")
    check(
        site,
        [
            grader("exact-match", expectedValue="open\nLATE"),
            says("open late"),
            grader("regex", pattern="^late", multiline=True),
            grader("regex", pattern="^(?!Sorry)"),
        ],
        [
            grader("exact-match", expectedValue="open\nlate", ignoreCase=False),
            says("open", ignoreCase=False),
            says("open", negate=True),
            grader("regex", pattern="^late"),
        ],
    )


def test_a_runaway_pattern_fails_its_case_though_negated(site, monkeypatch):
    monkeypatch.setattr(texts, "MAX_SECONDS", 0.05)
    site.model.script("a" * 100 + "!")
    result = result_of(site, grader("regex", pattern="^(a|aa)+$", negate=True))
    assert result.status == "Error"
    assert "Simplify" in result.grader_results[0].failure_message


def test_json_by_schema_or_by_keys(site):
    site.model.script('```json\n{"seo": {"title": "A"}}\n```')
    check(
        site,
        [
            grader("json-schema", schema={"required": ["seo"]}),
            grader("json-schema", expectedKeys="seo.title"),
            grader("json-schema", expectedKeys="seo, tags", requireAllKeys=False),
        ],
        [
            grader("json-schema", schema={"type": "array"}),
            grader("json-schema", expectedKeys="seo, tags"),
            grader("json-schema", expectedKeys="seo.title.text", requireAllKeys=False),
        ],
    )


def test_tool_calls_in_each_mode_and_under_umbracos_ids(site):
    def calls(tools, mode, ordered=False):
        return grader("tool-call", expectedTools=tools, validationMode=mode, validateOrder=ordered)

    site.model.script(call("search_content", query="a"), call("get_content", path="/a"), "Done.")
    both = "get_content, search_umbraco"
    check(
        site,
        [
            calls("set_field, get_content", "Any"),
            calls("set_field", "None"),
            calls(both, "Exact"),
            calls("search_content, get_content", "All", ordered=True),
        ],
        [
            calls("set_field", "Any"),
            calls("set_field, get_content", "All"),
            calls("get_content", "Exact"),
            calls("get_content", "None"),
            calls(both, "All", ordered=True),
        ],
    )


def test_edits(site):
    site.add_page("/a", title="Old", body="Text")
    site.model.script(call("set_field", path="/a", field="title", value="Open late"), "Done.")
    check(
        site,
        [
            grader("edits", path="a", field="title", contains="LATE"),
            grader("edits", equals="Open late"),
            grader("edits", field="body", none=True),
        ],
        [
            grader("edits", none=True),
            grader("edits", path="/b"),
            grader("edits", field="title", equals="Open"),
        ],
    )


def test_the_guardrail_grader_passes_what_is_flagged(site):
    def flags(phrase):
        return grader("guardrail", evaluatorId="contains", evaluatorConfig={"searchPattern": phrase})

    site.model.script("Buy now", '{"reason": "Pushy.", "safety": 2}')
    check(
        site, [flags("buy"), grader("guardrail", evaluatorId="llm-judge")], [flags("x"), grader("guardrail")]
    )


@pytest.mark.parametrize(
    ("verdict", "status"),
    [('{"reason": "", "score": 7}', "Failed"), ('{"reason": "", "score": 6}', "Passed"), ("Good!", "Error")],
)
def test_a_negated_judge_passes_only_on_a_low_score(site, verdict, status):
    site.model.script("Hi", verdict)
    assert result_of(site, grader("llm-judge", negate=True)).status == status
