import pytest

from copydesk import ChatReply, Message, estimate_tokens, prose_of
from copydesk_plugins.fill_field.replies import tidy, whole_sentences

LONG = "This sentence goes on and on " * 8


def described(site, run):
    return {change.path: change.after for change in site.changes(run["changeSetId"])}


def test_only_pages_with_text_and_without_the_field_are_described(site):
    site.add_page("/has", body="Text.", description="Mine.")
    site.add_page("/blank", title="Hours", body="We open at **nine**.", description="")
    site.add_page("/empty", title="Moved", body="{% include 'redirect.html' %}\n<!-- gone -->")
    site.model.script('Description: "When we open."')
    run = site.run("describer", "Mention the hours.")
    assert described(site, run) == {"/blank": "When we open."}
    assert (run["items"]["skipped"], site.items(run)["/empty"].notes) == (1, ["The page has no text."])
    asked = site.model.requests[0].messages[0].text
    assert all(part in asked for part in ("Hours", "We open at nine.", "Mention the hours."))


def test_a_long_page_is_cut_to_the_window_and_the_reviewer_is_told(site):
    site.model.window = 512
    site.add_page("/long", body="A long page. " * 1000)
    site.model.script("Short.")
    run, request = site.run("describer"), site.model.requests[0]
    assert 100 < estimate_tokens(request.messages[0].text) <= 512 - request.max_tokens
    assert "of its 12,999 characters" in site.items(run)["/long"].notes[0]


def test_a_reply_over_the_limit_is_shortened_by_whole_sentences_or_by_the_model(site):
    site.add_page("/a", body="Text.")
    site.model.script(f"It fits. {LONG}", LONG, "Shorter.", LONG, LONG, LONG)
    assert [described(site, site.run("describer"))["/a"] for _ in range(2)] == ["It fits.", "Shorter."]
    run = site.run("describer")
    assert (run["changeSetId"], "more than 160 characters" in run["error"]["message"]) == (None, True)


def test_a_reply_that_was_cut_off_is_never_staged(site):
    site.add_page("/a", body="Text.")
    site.model.script(ChatReply(message=Message("assistant", "It fits. But then"), finish_reason="length"))
    run = site.run("describer")
    assert (run["error"]["code"], run["changeSetId"]) == ("truncated", None)


def test_any_field_can_be_filled_or_overwritten(site):
    site.add_page("/a", body="Text.", kicker="Old")
    settings = {"field": "kicker", "instructions": "Two words.", "maxLength": 20, "overwrite": True}
    site.add_agent("kicker", workflowId="fill-field", settings=settings)
    site.model.script("Fresh news")
    site.apply(site.run("kicker"))
    assert site.page("/a").fields["kicker"] == "Fresh news"


@pytest.mark.parametrize(
    ("markdown", "prose"),
    [
        ("# Title\n\nSee [the\nshop]({% page '/shop' %}) and `code`.", "Title\nSee the shop and code."),
        ("{% comment %}Hidden{% endcomment %}<div>Fish &amp; chips</div>", "Fish & chips"),
        ("![Alt](a.png)\n\n---\n\n<script>\nx = 1\n</script>", ""),
        ('import A from "a"\n\n{{< note >}}Hi{{< /note >}} [gallery ids="1"]', "Hi"),
        ("Prose.\n\n```\ncode\n```", "Prose."),
        ("```\nonly code\n```", "only code"),
    ],
)
def test_markup_is_not_shown_to_the_model(site, markdown, prose):
    site.add_page("/a", body=markdown)
    assert prose_of(site.page("/a")) == prose


@pytest.mark.parametrize(
    "reply",
    [
        "“Our hours.”",
        "**Description:** Our hours.",
        "Sure! Here it is:\n\nOur\nhours.",
        '```json\n{"text": "Our hours."}\n```',
    ],
)
def test_wrappings_are_removed(reply):
    assert tidy(reply, "description") == "Our hours."


def test_quotes_and_abbreviations_inside_a_reply_are_kept():
    assert tidy('"Tea" or "coffee"', "description") == '"Tea" or "coffee"'
    assert (
        whole_sentences("Ask Dr. Lee at the U.S. Mint today. Then go home.", 40)
        == "Ask Dr. Lee at the U.S. Mint today."
    )
    assert whole_sentences("Ask Dr. Lee at the U.S. Mint today.", 30) is None


def test_what_a_person_writes_during_the_run_is_kept(site):
    for path in "/a", "/b":
        site.add_page(path, body="Text.")
    site.model.respond(lambda request: site.edit("/b", description="Mine.") and "The model's.")
    assert described(site, site.run("describer", concurrency=1)) == {"/a": "The model's."}
