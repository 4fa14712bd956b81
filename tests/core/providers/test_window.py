import re

from hypothesis import given
from hypothesis import strategies as st

from copydesk import Message, ModelError, ToolCall, estimate_tokens
from copydesk.providers.window import CUT_MARK, cut_text, fit_messages, halved, loss
from copydesk.testing import call


def turn(number, size):
    asked = Message("assistant", "", tool_calls=(ToolCall(str(number), "read", "{}"),))
    return [asked, Message("tool", "word " * size, tool_call_id=str(number))]


OPENING = [Message("system", "Be brief."), Message("user", "Compare the pages.")]


def test_the_oldest_calls_go_first_each_with_its_result():
    messages = [*OPENING, *turn(1, 200), *turn(2, 200), *turn(3, 200)]
    assert fit_messages(messages, 2000, estimate_tokens) == messages
    assert fit_messages(messages, 700, estimate_tokens) == [*OPENING, *turn(2, 200), *turn(3, 200)]


def test_the_latest_result_is_cut_and_marked():
    *kept, result = fit_messages([*OPENING, *turn(1, 5000)], 300, estimate_tokens)
    assert kept == [*OPENING, turn(1, 0)[0]]
    assert result.text.endswith(f"word{CUT_MARK}")
    assert estimate_tokens(result.text) < 300


def test_a_prompt_is_never_cut():
    assert fit_messages([Message("user", "word " * 500)], 300, estimate_tokens) is None


@given(st.text(max_size=300), st.integers(-5, 100))
def test_a_cut_text_is_a_beginning_that_fits(text, tokens):
    kept = cut_text(text, tokens, estimate_tokens)
    assert text.startswith(kept)
    assert estimate_tokens(kept) <= max(tokens, 0)


def test_a_trimmed_history_begins_with_a_question_and_the_loss_is_told():
    old = [
        Message("user", "word " * 400),
        Message("assistant", "Yes."),
        Message("user", "And?"),
        Message("assistant", "No."),
    ]
    messages = [OPENING[0], *old, OPENING[1]]
    kept = fit_messages(messages, 300, estimate_tokens)
    assert kept == [OPENING[0], *old[2:], OPENING[1]]
    assert loss(messages, kept, estimate_tokens) == "2 earlier messages, about 501 tokens"


def test_the_warning_says_how_much_went(site):
    site.add_page("/long", body="Open all hours. " * 2000)
    site.change("profile", "default", settings={"contextWindow": 3000})
    site.model.script(call("get_content", path="/long"), "Read.")
    (warning,) = (
        e.data["message"] for e in site.events(site.run("assistant", "Read")) if e.type == "warning"
    )
    assert re.search(r"3,000 tokens\. Left out: the end of 1 tool result, about [\d,]+ tokens\.", warning)


def test_a_server_whose_window_is_unknown_is_sent_less_until_it_answers(site):
    def respond(request):
        if sum(len(each.text) for each in request.messages) > 5000:
            raise ModelError("Too long.", code="too_long")
        return "Read." if request.messages[-1].role == "tool" else call("get_content", path="/long")

    site.add_page("/long", body="Open all hours. " * 1000)
    site.model.respond(respond)
    run = site.run("assistant", "Read")
    (warning,) = (e.data["message"] for e in site.events(run) if e.type == "warning")
    assert run["output"] == "Read."
    assert "its server refused more. Left out: the end of 1 tool result" in warning
    assert site.model.requests[-1].messages[-1].text.endswith(CUT_MARK)

    asked = len(site.model.requests)
    assert site.run("assistant", "word " * 2000)["error"]["code"] == "too_long"
    assert len(site.model.requests) == asked + 1


def test_halving_drops_history_even_if_the_system_prompt_is_most_of_the_request():
    system = Message("system", "word " * 5000)
    old = [Message(role, "word " * 50) for role in ("user", "assistant") * 2]
    assert halved([system, *old, OPENING[1]], estimate_tokens) == [system, *old[2:], OPENING[1]]
    assert halved([system, OPENING[1]], estimate_tokens) is None
