from concurrent.futures import ThreadPoolExecutor

import pytest

from copydesk import Cancellation, CopydeskError, ToolContext, tool


def call(site, chosen, **arguments):
    return site.core.direct_tools.call(site.admin, "desktop", chosen, arguments, Cancellation())


def test_calls_at_once_stage_into_one_change_set(any_site):
    set_field = any_site.core.direct_tools.find("set_field")
    paths = [any_site.add_page(f"/{number}", title="Old").path for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        calls = pool.map(lambda path: call(any_site, set_field, path=path, field="title", value="New"), paths)
        (set_id,) = {each.staged_in for each in calls}
    summary = any_site.sets.get(any_site.admin, set_id)
    assert summary.total == 8
    assert {entry.run_id for entry in any_site.audited("tool")} == {summary.run_id}


def test_a_call_that_fails_stages_nothing_and_the_log_keeps_no_text_unless_it_may(site):
    @tool(mcp="write")
    def halfway(context: ToolContext, path: str) -> None:
        context.content.create(path, {"title": "Half"})
        raise CopydeskError("It broke.")

    site.set_policy(retention={"keepText": False})
    with pytest.raises(CopydeskError, match="It broke"):
        call(site, halfway, path="/half")
    assert site.core.direct_tools.pending(site.admin, "desktop", 0, 10) is None
    assert [(each.status, each.prompt_snapshot) for each in site.audited("tool")] == [("Failed", None)]
