import pytest

from copydesk import Cancellation, InvalidInput, Message, ModelError
from copydesk.audit.queries import AuditQuery
from copydesk.inquiries.inquiry import Inquiry
from copydesk.inquiries.telling import Links
from copydesk.providers import link, outages
from copydesk.providers.chat import Wishes
from copydesk.runs.run import Turn

DOWN = ModelError("No answer.", code="unreachable", retryable=True)


def fall_back(site, *models, **settings):
    ids = [each.profile_id for each in models]
    site.change("profile", "default", settings={"fallbackProfileIds": ids, **settings})


def warnings(site, run):
    return [event.data["message"] for event in site.events(run) if event.type == "warning"]


@pytest.mark.parametrize("code", ["unreachable", "timeout", "rate_limited", "unavailable", "interrupted"])
def test_the_next_profile_answers_visibly(site, add_model, code):
    fall_back(site, add_model("spare"))
    site.model.respond(lambda request: ModelError("No.", code=code))
    run = site.run("assistant", "Hi")
    (warning,) = warnings(site, run)
    assert run["output"] == "From spare."
    assert warning.startswith("The profile 'default' ")
    assert warning.endswith("so 'spare' answered instead.")


@pytest.mark.parametrize("code", ["unauthorized", "model_error", "filtered"])
def test_a_fault_that_someone_must_mend_is_not_covered_up(site, add_model, code):
    fall_back(site, spare := add_model("spare"))
    site.model.respond(lambda request: ModelError("No.", code=code))
    assert (site.run("assistant", "Hi")["error"], spare.requests) == ({"code": code, "message": "No."}, [])


def test_each_has_its_own_window_way_of_calling_price_and_audit_entry(site, add_model):
    spare = add_model("spare", {"input": 10, "output": 10}, toolCommands=True, contextWindow=4000)
    fall_back(site, add_model("cramped", contextWindow=256), spare)
    site.model.respond(lambda request: DOWN)
    run = site.run("assistant", "Hi")
    assert (spare.requests[0].tools, spare.requests[0].max_tokens) == ((), 1000)
    assert run["cost"] == pytest.approx(sum(run["usage"].values()) * 10 / 1e6)
    calls = [each for each in site.core.audit.listing(site.admin, AuditQuery()).items if each.kind == "model"]
    assert sorted((each.profile_alias, str(each.status)) for each in calls) == [
        ("default", "Failed"), ("default", "Failed"), ("spare", "Succeeded"),
    ]  # fmt: skip


def failing_set_up(model, *faults):
    left = list(faults)

    def prepare(call):
        if left:
            raise left.pop(0)

    model.prepare = prepare
    model.respond(lambda request: "Ready.")


def test_a_set_up_is_tried_again_unless_someone_must_mend_it(site, monkeypatch):
    monkeypatch.setattr(link, "SET_UP_DELAYS", (0, 0))
    failing_set_up(site.model, DOWN, DOWN)
    assert site.run("assistant", "Hi")["output"] == "Ready."
    for path in "/a", "/b":
        site.add_page(path)
    failing_set_up(site.model, ModelError("No such model.", code="unavailable"))
    assert site.run("assistant", "Hi", each=["all"])["items"]["done"] == 0


def test_a_sweep_returns_to_a_model_that_was_down_when_it_began(site, add_model, monkeypatch):
    for module in link, outages:
        monkeypatch.setattr(module, "REST_SECONDS", 0)
    for path in "/a", "/b":
        site.add_page(path)
    fall_back(site, spare := add_model("spare"))
    failing_set_up(site.model, DOWN)
    assert site.run("assistant", "Hi", each=["all"], concurrency=1)["items"]["done"] == 2
    assert (len(spare.requests), len(site.model.requests)) == (1, 1)


def test_a_connection_that_is_switched_off_is_passed_over(site, add_model):
    fall_back(site, add_model("off"), add_model("spare"))
    for alias in "scripted", "off":
        site.change("connection", alias, isActive=False)
    assert site.run("assistant", "Hi")["output"] == "From spare."


def test_when_all_fail_the_error_names_each(site, add_model):
    fall_back(site, spare := add_model("spare"))
    site.model.respond(lambda request: DOWN)
    spare.respond(lambda request: ModelError("Busy.", code="rate_limited"))
    assert site.run("assistant", "Hi")["error"] == {
        "code": "rate_limited",
        "message": "The profile 'default' could not be reached, and 'spare' failed too. Busy.",
    }
    site.model.script("Back.")
    assert site.run("assistant", "Hi")["output"] == "Back."


def test_a_sweep_finds_the_outage_once(site, add_model):
    fall_back(site, add_model("spare"))
    for number in range(12):
        site.add_page(f"/{number}", title="Page")
    site.model.respond(lambda request: DOWN)
    run = site.run("assistant", "Read {{path}}", each=["all"], concurrency=1)
    assert (run["items"]["done"], len(site.model.requests), len(warnings(site, run))) == (12, 2, 1)
    assert all("'spare' answered" in item.notes[0] for item in site.items(run).values())


def test_the_first_profile_is_tried_again_after_its_rest(site, add_model, monkeypatch):
    monkeypatch.setattr(outages, "REST_SECONDS", 0)
    fall_back(site, add_model("spare"))
    site.model.script(DOWN, DOWN, "Back.")
    assert [site.run("assistant", "Hi")["output"] for _ in range(2)] == ["From spare.", "Back."]


@pytest.mark.parametrize(("keeps_words", "text"), [(True, "Half a"), (False, "From spare.")])
def test_words_that_a_client_keeps_are_not_followed_by_anothers(site, add_model, keeps_words, text):
    def break_off(request, call):
        call.on_text("Half a")
        raise ModelError("Gone.", code="interrupted", retryable=True)

    fall_back(site, add_model("spare"))
    site.model.chat, inquiries = break_off, site.core.inquiries
    turn = Turn(messages=[Message("user", "Hi")], wishes=Wishes(keeps_words=keeps_words))
    accepted = inquiries.accept(site.admin, Inquiry(agent="assistant", turn=turn))
    answer = inquiries.answer(accepted, Links(""), Cancellation())
    assert (answer.text, answer.run.error is not None) == (text, keeps_words)


def test_a_fallback_keeps_every_guardrail_and_sees_nothing_that_was_hidden(site, add_model, add_redaction):
    spare = add_model("spare", guardrailIds=[add_redaction("two")])
    fall_back(site, spare, guardrailIds=[add_redaction("one")], anonymise={"findNames": "rules"})
    site.model.respond(lambda request: DOWN)
    site.run("assistant", "one two odile@example.org")
    seen = spare.requests[0].messages[-1].text
    assert seen.startswith("[REDACTED] [REDACTED] ")
    assert "odile" not in seen


def test_fallbacks_form_no_circle(site, add_model):
    first = add_model("first")
    second = add_model("second", fallbackProfileIds=[first.profile_id])
    third = add_model("third", fallbackProfileIds=[second.profile_id])
    for ids, fault in ([first], "lead back"), ([third], "lead back"), ([second, second], "once"):
        with pytest.raises(InvalidInput, match=fault):
            site.change(
                "profile", "first", settings={"fallbackProfileIds": [each.profile_id for each in ids]}
            )


def test_personal_profiles_and_the_sites_never_fall_back_on_each_other(site, add_model, add_personal):
    own = add_personal(site.admin, "mine")
    add_personal(site.admin, "also-mine", fallbackProfileIds=[own])
    with pytest.raises(InvalidInput, match="no personal profile"):
        add_personal(site.admin, "thrifty", fallbackProfileIds=[add_model("shared").profile_id])
    with pytest.raises(InvalidInput, match="site has no profile"):
        site.change("profile", "default", settings={"fallbackProfileIds": [own]})
