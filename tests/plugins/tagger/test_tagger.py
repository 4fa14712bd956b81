import json

from copydesk.runs.run import RunRequest


def tags(*names):
    return json.dumps({"tags": names})


def tagged(site, run):
    return {change.path: change.after for change in site.changes(run["changeSetId"])}


def test_the_sites_own_tags_are_offered_and_their_spelling_is_kept(site):
    site.add_page("/old", body="Text.", tags=["Road safety", "bikes"])
    site.add_page("/new", body='Wear a [helmet](/shop/helmets). {% include "ad.html" %}', tags=["bikes"])
    site.model.script(tags("road-safety", "Bikes", "#helmets", "helmets"))
    run = site.run("tagger", "No brand names.", paths=["/new"])
    assert tagged(site, run) == {"/new": ["bikes", "Road safety", "helmets"]}
    asked = site.model.requests[0].messages[0].text
    assert 'already uses: ["Road safety"]' in asked
    assert 'those that it has: ["bikes"]' in asked
    assert "No brand names." in asked
    assert not any(markup in asked for markup in ("ad.html", "/shop"))


def test_a_vocabulary_constrains_the_reply_and_is_enforced_too(site):
    site.add_page("/a", body="Text.", tags="")
    site.model.script(tags("Travel", "invented"))
    run = site.run("tagger", inputs={"vocabulary": "travel, pay,"})
    assert site.model.requests[0].schema["properties"]["tags"]["items"]["enum"] == ["travel", "pay"]
    assert tagged(site, run) == {"/a": ["travel"]}
    assert site.items(run)["/a"].notes == ["Left out, as not allowed: invented"]


def test_a_page_never_loses_a_tag_or_ends_with_too_many(site):
    site.add_agent("topics", workflowId="tag", settings={"field": "topics", "maxTags": 2})
    site.add_page("/full", body="Text.", topics=["a", "b", "c"])
    site.add_page("/room", body="Text.", topics=[2024])
    site.add_page("/text", body="Text.", topics="a b")
    site.add_page("/blank", body="<!-- nothing -->")
    site.model.script(tags("x", "y"))
    run = site.run("topics")
    assert tagged(site, run) == {"/room": [2024, "x"]}
    assert (sorted(site.items(run)), len(site.model.requests)) == (["/blank", "/room", "/text"], 1)


def test_a_typed_field_is_honoured(site):
    site.define(
        "content-type", "recipe", fields=[{"name": "tags", "type": "tags", "choices": ["Soup", "Pie"]}]
    )
    site.define("content-type", "person", fields=[{"name": "title"}])
    for kind in "recipe", "person":
        site.core.content.create(site.admin, f"/{kind}", {"body": "Leek soup."}, type=kind)
    site.model.script(tags("soup", "leek"))
    run = site.run("tagger")
    assert tagged(site, run) == {"/recipe": ["Soup"]}
    assert site.items(run)["/person"].notes == ["The type 'person' has no list of tags named 'tags'."]


def test_a_long_page_fits_the_window_and_the_estimate_is_near(site):
    site.model.window = 4096
    site.add_page("/long", body="A long page. " * 5000)
    site.model.script(tags("long"))
    expected = site.core.runs.estimate(site.admin, RunRequest(agent="tagger")).usage.input_tokens
    assert 0.5 < site.run("tagger")["usage"]["inputTokens"] / expected < 1.1
