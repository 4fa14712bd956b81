from uuid import UUID

import pytest

from copydesk import ChatReply, InvalidInput, Message, estimate_tokens
from copydesk.changesets.redoing import Redos
from copydesk.runs.run import RunRequest
from support.rewriting import model

LONG = "".join(f"## Part {n}\n\n{'Teh reader comes early and stays late. ' * 12}\n\n" for n in range(12))
GERMAN = {"language": "de"}


@pytest.fixture
def shouting(site):
    site.model.respond(model(str.upper))
    return site


def staged(site, run):
    assert run["status"] == "completed", run["error"]
    changes = site.changes(run["changeSetId"]) if run["changeSetId"] else []
    return {change.field: change.after for change in changes}


def instructions(site, number=-1):
    return site.model.requests[number].messages[0].text


def test_the_copy_editor_stages_only_what_it_changed(site):
    site.add_page("/a", title="Hours", body="Teh `teh` [door](/teh).\n", slug="teh")
    site.add_page("/empty", body="{% include 'a' %}")
    site.model.respond(model(lambda text: text.replace("Teh", "The").replace("teh", "the")))
    run = site.run("copy-editor", "Be formal.")
    assert staged(site, run) == {"body": "The `teh` [door](/teh).\n"}
    assert site.items(run)["/empty"].notes == ["The page has no text."]
    assert all(part in instructions(site) for part in ("active voice", "Be formal."))


def test_the_style_guide_and_the_fields_are_settings(shouting):
    shouting.add_page("/a", title="Hours", teaser="Come in", body="Text")
    shouting.add_agent(
        "loud", workflowId="copy-edit", settings={"styleGuide": "Shout.", "fields": ["teaser"]}
    )
    assert staged(shouting, shouting.run("loud")) == {"teaser": "COME IN"}
    assert "Shout." in instructions(shouting)


def test_every_section_is_sent_with_the_contexts(shouting):
    resource = {"resourceTypeId": "text", "name": "Voice", "settings": {"content": "Never say utilise."}}
    context = shouting.define("context", "voice", resources=[resource])
    shouting.change("profile", "default", settings={"contextIds": [context]})
    shouting.add_page("/a", body=LONG)
    shouting.run("copy-editor")
    assert len(shouting.model.requests) > 1
    assert all("Never say utilise." in each.messages[0].text for each in shouting.model.requests)


def test_a_faulty_section_is_tried_again_with_its_fault(site):
    site.add_page("/a", body="Run `ls` now.")
    site.model.script("Run it now.", "Run <1/> today.")
    assert staged(site, site.run("copy-editor")) == {"body": "Run `ls` today."}
    assert "Your last reply lost the placeholder <1/>" in instructions(site)


def test_a_section_that_fails_twice_is_left_by_the_editor_and_fails_a_translation(site):
    site.add_page("/a", title="Long", body=LONG)
    site.model.respond(model(lambda text: "No." if "Part 11" in text else text.upper()))
    run = site.run("copy-editor")
    body, (note,) = staged(site, run)["body"], site.items(run)["/a"].notes
    assert body.startswith("## PART 0")
    assert body.endswith(LONG[LONG.index("## Part 11") :])
    assert "to 47). The model's reply had the wrong number of lines" in note
    run = site.run("translator", inputs=GERMAN)
    assert (run["status"], run["changeSetId"]) == ("failed", None)
    assert "The page was not translated, because body (lines" in run["error"]["message"]


@pytest.mark.parametrize("window", [1024, 4096, 6000])
def test_each_section_fits_the_window_with_its_reply(shouting, window):
    shouting.model.window = window
    body = LONG + "A paragraph without end. " * 600
    shouting.add_page("/a", body=body)
    assert staged(shouting, shouting.run("translator", inputs=GERMAN)) == {"body@de": body.upper()}
    for request in shouting.model.requests:
        assert sum(estimate_tokens(each.text) for each in request.messages) + request.max_tokens <= window


def test_sections_shrink_until_replies_are_not_cut_off(site):
    def reply(request):
        text = request.messages[-1].text.upper()
        return (
            ChatReply(message=Message("assistant", text[:300]), finish_reason="length")
            if text[300:]
            else text
        )

    site.add_page("/a", body=LONG)
    site.model.respond(reply)
    assert staged(site, site.run("copy-editor")) == {"body": LONG.upper()}
    site.model.respond(lambda _: ChatReply(message=Message("assistant", "A"), finish_reason="length"))
    assert "was cut off" in site.run("translator", inputs=GERMAN)["error"]["message"]


def test_instructions_that_fill_the_window_are_an_error(shouting):
    shouting.model.window = 400
    shouting.add_page("/a", body="Text.")
    assert shouting.run("copy-editor")["error"]["code"] == "too_long"


def test_what_a_guardrail_hid_from_the_model_is_not_lost(shouting):
    shouting.add_page("/a", body="The word is swordfish, as you know.")
    shouting.guard(("PreGenerate", "Redact", "swordfish"), agent="copy-editor")
    run = shouting.run("copy-editor")
    assert staged(shouting, run) == {}
    assert "a guardrail" in shouting.items(run)["/a"].notes[-1]


def test_a_variant_is_made_only_of_what_lacks_one_unless_asked(shouting):
    shouting.add_page(
        "/a", **{"title": "Hours", "title@pt-BR": "Horas", "description": "When", "body": "Late"}
    )
    run = shouting.run("translator", "Say você.", inputs={"language": "pt_br"})
    assert staged(shouting, run) == {"description@pt-BR": "WHEN", "body@pt-BR": "LATE"}
    assert all(part in instructions(shouting) for part in ("Brazilian Portuguese", "Say você."))
    shouting.apply(run)
    run = shouting.run("translator", inputs={"language": "Brazilian Portuguese"})
    assert (run["status"], run["items"]["total"]) == ("completed", 0)
    run = shouting.run("translator", inputs={"language": "pt-BR", "overwrite": True})
    assert staged(shouting, run) == {"title@pt-BR": "HOURS"}


def test_a_reviewer_has_one_field_translated_again_with_a_remark(site):
    site.add_page("/a", title="Hours", body="Come in.")
    site.model.script("# Zeiten\n\nKomm herein.", "# Stunden\n\nKommen Sie herein.")
    run = site.run("translator", inputs=GERMAN)
    (body,) = (each for each in site.changes(run["changeSetId"]) if each.field == "body@de")
    redos = Redos(site.core.database, site.core.registry, site.core.runs)
    redo = redos.ask(site.admin, UUID(run["changeSetId"]), body.id, "Be formal.")
    site.finish(site.core.runs.get(site.admin, redo.run_id))
    assert staged(site, run) == {"title@de": "Zeiten", "body@de": "Kommen Sie herein."}
    assert "Be formal." in instructions(site)


def test_a_copy_takes_the_other_fields_but_not_the_addresses(shouting):
    fields = {"title": "Hours", "body": "See [it](../b).", "order": 2, "lang": "en", "title@fr": "Heures"}
    shouting.add_page("/en/a", **fields, permalink="/a/", redirect_from=["/old"])
    inputs = GERMAN | {"copyUnder": "/de/", "insteadOf": "/en"}
    run = shouting.run("translator", inputs=inputs)
    assert "relative links" in shouting.items(run)["/en/a"].notes[0]
    shouting.apply(run)
    assert shouting.page("/de/a").fields == {
        "title": "HOURS",
        "body": "SEE [IT](../b).",
        "order": 2,
        "lang": "de",
    }
    items = shouting.items(shouting.run("translator", inputs=inputs))
    assert {path: item.notes for path, item in items.items()} == {
        "/en/a": ["There is a page at /de/a already."]
    }
    shouting.edit("/en/a", title="Times")
    assert staged(shouting, shouting.run("translator", inputs=inputs | {"overwrite": True})) == {
        "title": "TIMES"
    }


def test_a_content_type_says_what_is_prose_and_what_has_variants(shouting):
    fields = [
        {"name": "title", "variesByLanguage": True},
        {"name": "summary"},
        {"name": "caption", "type": "choice", "choices": ["left"]},
        {"name": "description", "type": "html", "variesByLanguage": True},
    ]
    shouting.define("content-type", "page", fields=fields, languages=["de"])
    shouting.add_page("/a", title="Hours", summary="Same", caption="left", description="    <p>Late</p>")
    run = shouting.run("translator", inputs=GERMAN)
    assert staged(shouting, run) == {"title@de": "HOURS", "description@de": "    <p>LATE</p>"}
    assert "Not translated: summary" in shouting.items(run)["/a"].notes[0]
    assert "no variant 'fr'" in shouting.run("translator", inputs={"language": "fr"})["error"]["message"]
    assert len(shouting.model.requests) == 1


def test_an_edit_that_its_field_refuses_is_noted(site):
    site.define("content-type", "page", fields=[{"name": "title", "maxLength": 6}])
    site.add_page("/a", title="Hours", body="Hours")
    site.model.respond(model(lambda text: text.replace("Hours", "Our hours")))
    run = site.run("copy-editor")
    assert staged(site, run) == {"body": "Our hours"}
    assert "Left as it was: title." in site.items(run)["/a"].notes[0]


def test_sentences_that_come_back_untranslated_are_noted(site):
    site.add_page("/a", body="Hours\n\nThe library opens at nine every day.")
    site.model.script("Zeiten\n\nThe library opens at nine every day.")
    (note,) = site.items(site.run("translator", inputs=GERMAN))["/a"].notes
    assert "untranslated: 1 of 2. The first is on line 3." in note


@pytest.mark.parametrize(
    ("inputs", "name"),
    [
        ({}, "language"),
        ({"language": "Elvish"}, "language"),
        (GERMAN | {"copyUnder": "de"}, "copyUnder"),
        (GERMAN | {"copyUnder": "/"}, "copyUnder"),
        (GERMAN | {"copyUnder": "/../de"}, "copyUnder"),
        (GERMAN | {"insteadOf": "/en"}, "insteadOf"),
    ],
)
def test_bad_inputs_are_refused_by_name(site, inputs, name):
    with pytest.raises(InvalidInput) as raised:
        site.run("translator", inputs=inputs)
    assert list(raised.value.errors) == [name]


def test_the_estimate_knows_that_a_tiny_window_takes_a_call_for_each_passage(shouting):
    shouting.model.window = 4096
    shouting.add_page("/a", body="## Hours\n\nWe open early\nand close late.\n\n- Books\n- Maps\n\n" * 10)
    usage = shouting.core.runs.estimate(shouting.admin, RunRequest(agent="copy-editor")).usage
    assert usage.input_tokens == pytest.approx(shouting.run("copy-editor")["usage"]["inputTokens"], rel=0.3)


@pytest.mark.parametrize(("agent", "inputs"), [("copy-editor", {}), ("translator", GERMAN)])
def test_the_estimate_is_near_what_a_run_takes(shouting, agent, inputs):
    shouting.add_page("/a", title="Long", body=LONG + "```\n" + "code\n" * 2000 + "```")
    usage = shouting.core.runs.estimate(shouting.admin, RunRequest(agent=agent, inputs=inputs)).usage
    spent = shouting.run(agent, inputs=inputs)["usage"]
    assert usage.input_tokens == pytest.approx(spent["inputTokens"], rel=0.3)
    assert usage.output_tokens == pytest.approx(spent["outputTokens"], rel=0.5)


OPEN, BRING = "We open at nine on every day of the week.", "Bring your card if you wish to borrow a book."


@pytest.mark.parametrize(
    ("body", "reply", "fault"),
    [
        ("Opening hours", "No changes needed.", "remark"),
        (OPEN, f"{OPEN} (Note: this is fine.)", "remark"),
        ("How do I reset my password?", "Go to Account, then click the link.", "replaced the text"),
        ("图书馆工作日九点开门，五点关门。", "The library opens at nine.", "replaced the text"),
        (f"{OPEN}\n\n{BRING}", f"{OPEN}\n\n{OPEN}", "repeated a line"),
    ],
)
def test_a_reply_that_is_no_edit_is_not_staged(site, body, reply, fault):
    site.add_page("/a", body=body)
    site.model.respond(lambda _: reply)
    run = site.run("copy-editor")
    assert staged(site, run) == {}
    assert fault in site.items(run)["/a"].notes[0]


def test_a_summary_is_no_translation(site):
    site.add_page("/a", body=f"{OPEN} {BRING} {OPEN}")
    site.model.respond(lambda _: "Wir öffnen an jedem Tag der Woche um neun.")
    assert "left out sentences" in site.run("translator", inputs=GERMAN)["error"]["message"]


def test_a_translation_into_english_may_sound_like_a_remark(site):
    site.add_page("/a", body="Keine Änderungen nötig.")
    site.model.script("No changes needed.")
    assert staged(site, site.run("translator", inputs={"language": "en"})) == {
        "body@en": "No changes needed."
    }


def test_sections_shrink_until_the_model_keeps_count_of_their_lines(site):
    def merging(text):
        return text.upper().replace("\n\n", " ", text.count("\n\n") > 8)

    body = f"{OPEN}\n\n{BRING}\n\n" * 15
    site.add_page("/a", body=body)
    site.model.respond(model(merging))
    assert staged(site, site.run("translator", inputs=GERMAN)) == {"body@de": body.upper()}
