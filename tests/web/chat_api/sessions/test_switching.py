import openai
import pytest

from copydesk.providers.profiles import PROFILE
from support.chat_api import ask
from support.sessions import control, conversations, ended, seen, state

LONG = "word " * 8000


def used(site):
    return [entry.profile_alias for entry in site.audited("model")]


def test_a_profile_is_chosen_for_a_request_or_a_session_and_the_history_stays(
    site, client, session, say, add_profile
):
    add_profile("quick")
    add_profile("deep", 50_000)
    say("One", llm_provider="quick")
    say("Two")
    llm = control(client, session_id=session, llm_provider="deep")["llm"]
    assert (llm["provider"], llm["model_name"], llm["context_window"]) == ("deep", "deep-model", 50_000)
    say("Three")
    say("Four", llm_provider="quick")
    control(client, session_id=session, llm_provider="")
    say("Five")
    assert used(site) == ["quick", "default", "deep", "quick", "default"]
    assert seen(site)[::2] == ["One", "Two", "Three", "Four", "Five"]


def test_an_unknown_profile_is_a_bad_request(site, client, session, say):
    for attempt in (
        lambda: ask(client, "Hello", extra_body={"llm_provider": "nothing"}),
        lambda: say("Hello", llm_provider="nothing"),
        lambda: control(client, session_id=session, llm_provider="nothing"),
        lambda: control(client, create=True, llm_provider="nothing"),
    ):
        with pytest.raises(openai.BadRequestError) as refusal:
            attempt()
        assert (refusal.value.code, refusal.value.param) == ("unknown_provider", "llm_provider")
    assert state(client, session)["capabilities"]["sessions"] == 1


def test_a_profile_that_is_closed_to_the_user_is_neither_listed_nor_chosen(site, openai_for, add_profile):
    add_profile("dear")
    add_profile("open", openTo="editors")
    site.add_user("ann")
    with pytest.raises(openai.PermissionDeniedError):
        control(openai_for("ann"), create=True, llm_provider="dear")
    created = control(openai_for("ann"), create=True, llm_provider="open")
    assert [each["provider"] for each in created["capabilities"]["providers"]] == ["open"]


def test_a_switch_that_would_overflow_the_window_changes_nothing(site, client, session, say, add_profile):
    add_profile("small", 8000)
    say(LONG)
    before, kept = state(client, session), conversations(site)
    for attempt, tokens in (
        (lambda: control(client, session_id=session, llm_provider="small", features={"a": True}), 10_002),
        (lambda: say("More", llm_provider="small"), 10_003),
        (lambda: ask(client, LONG, extra_body={"llm_provider": "small"}), 10_000),
    ):
        with pytest.raises(openai.ConflictError) as refusal:
            attempt()
        facts = [
            refusal.value.body[key] for key in ("code", "estimated_tokens", "context_window", "provider")
        ]
        assert facts == ["context_window_exceeded", tokens, 8000, "small"]
        assert refusal.value.response.headers["X-Should-Retry"] == "false"
    assert (state(client, session), conversations(site), used(site)) == (before, kept, ["default"])
    llm = control(client, session_id=session, llm_provider="small", reset_history=True)["llm"]
    assert (llm["provider"], llm["history_messages"], llm["history_tokens_estimate"]) == ("small", 0, 0)


def test_a_refused_change_does_not_reset_the_history(site, client, session, say):
    say("One")
    with pytest.raises(openai.BadRequestError):
        control(client, session_id=session, reset_history=True, llm_provider="nothing")
    assert (state(client, session)["llm"]["history_messages"], ended(site)) == (2, [])


def test_a_history_that_outgrows_the_profile_in_use_is_trimmed(site, say, add_profile):
    add_profile("small", 8000)
    replies = [say(f"{number} {LONG[:12_000]}", llm_provider="small") for number in range(4)]
    assert "window is 8,000 tokens" in replies[-1].warnings[0]


def test_no_other_profile_stands_in_for_one_that_is_gone(site, client, session, say, add_profile):
    add_profile("local")
    control(client, session_id=session, llm_provider="local")
    site.core.definitions.delete(site.admin, PROFILE, "local")
    with pytest.raises(openai.BadRequestError, match="Choose another"):
        say("Private")
    assert state(client, session)["llm"]["provider"] is None
    control(client, session_id=session, llm_provider="default")
    say("Public")
    assert used(site) == ["default"]
