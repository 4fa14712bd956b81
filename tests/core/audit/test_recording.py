from datetime import timedelta
from uuid import UUID

from copydesk import ChatReply, Message, ModelError, Usage
from copydesk.testing import call
from copydesk.values import now
from copydesk_persistence.usage import SqlUsage
from support.services import until


def test_every_call_and_change_is_logged_and_summed(any_site, monkeypatch):
    site = any_site
    monkeypatch.setattr("copydesk.providers.model.FIRST_DELAY_SECONDS", 0)
    site.add_page("/a", title="A")
    site.change("profile", "default", price={"input": 1000, "output": 2000})
    site.model.script(
        ModelError("Busy.", code="rate_limited", retryable=True),
        call("set_field", path="/a", field="title", value="B"),
        call("format_disk"),
        ChatReply(message=Message("assistant", "Done \x00."), finish_reason="stop", usage=Usage(10, 5)),
    )
    before = len(site.audited("change"))
    run = site.run("assistant", "Retitle it")
    site.apply(run)
    site.sets.undo(site.admin, UUID(run["changeSetId"]))

    calls = site.audited("model")
    assert [(each.status, each.error_category) for each in calls] == [
        ("Failed", "rate_limited"), *[("Succeeded", None)] * 3,
    ]  # fmt: skip
    last = calls[-1]
    assert (last.feature_alias, last.model_id, last.cost, last.response_snapshot) == (
        "assistant",
        "script",
        0.02,
        "Done \ufffd.",
    )
    assert ("Retitle it" in calls[1].prompt_snapshot, "Retitle it" in last.prompt_snapshot) == (True, False)
    assert [(each.action, each.status) for each in site.audited("tool")] == [
        ("set_field", "Succeeded"), ("format_disk", "Blocked"),
    ]  # fmt: skip
    assert [each.action for each in site.audited("change")[before:]] == [
        "content.update", "changeset.apply", "content.update", "changeset.undo",
    ]  # fmt: skip
    with site.core.database.read() as uow:
        spent = uow.usage.spent_by_user(site.admin.id, now() - timedelta(days=1))
    assert spent.tokens == sum(run["usage"].values()) == sum(c.input_tokens + c.output_tokens for c in calls)
    assert round(spent.cost, 9) == round(run["cost"], 9) > 0.02


def test_text_is_left_out_if_the_policy_says_so(site):
    site.set_policy(retention={"keepText": False})
    site.model.script(call("search_content", query="wren"), "A wren.")
    site.run("assistant", "Wren?")
    entries = [*site.audited("model"), *site.audited("tool")]
    assert [(each.prompt_snapshot, each.response_snapshot) for each in entries] == [(None, None)] * 3


def test_a_commit_that_fails_loses_no_bill(site, monkeypatch):
    add, faults = SqlUsage.add, [OSError("The disk hiccupped.")]

    def failing_once(self, calls):
        add(self, calls)
        if calls and faults:
            raise faults.pop()

    def work(step):
        step.model.chat([Message("user", "Hi")])
        until(lambda: not faults)

    monkeypatch.setattr(SqlUsage, "add", failing_once)
    site.add_workflow(lambda flow: flow.step("ask", work))
    site.model.script(
        ChatReply(message=Message("assistant", "Hello."), finish_reason="stop", usage=Usage(7, 3))
    )
    assert site.run("flow")["usage"] == {"inputTokens": 7, "outputTokens": 3}
    assert [entry.status for entry in site.audited("model")] == ["Succeeded"]
