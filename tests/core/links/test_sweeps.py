"""What a run has staged counts in its checks, and does not make them dearer."""

import pytest
import sqlalchemy as sa

from copydesk.cancellation import Cancellation
from copydesk.links import indexing

PAGES = 20


def run_steps(site, *steps):
    def work(flow):
        for number, each in enumerate(steps):
            flow.step(str(number), lambda step, each=each: each(step.content))

    site.add_workflow(work)
    run = site.finish(site.start("flow"))
    assert run["error"] is None
    return run


@pytest.mark.parametrize("one_step", [False, True])
@pytest.mark.parametrize("deed", ["move", "delete"])
def test_a_late_page_of_a_sweep_costs_what_an_early_one_does(site, monkeypatch, deed, one_step):
    for n in range(PAGES):
        site.add_page(f"/old/p{n}/index", body="[home](/home)")
        site.add_page(f"/from/f{n}", body=f"[a](/old/p{n}/index.md)")
    site.core.links.catch_up(Cancellation())
    work, costs, outline_of = [], [], indexing.outline_of
    monkeypatch.setattr(indexing, "outline_of", lambda *given: work.append("page") or outline_of(*given))
    loaded = indexing.Outline
    monkeypatch.setattr(indexing, "Outline", lambda *given: work.append("outline") or loaded(*given))

    def count(_connection, _cursor, statement, *_):
        if "changes" in statement or "link_" in statement:
            work.append("statement")

    def handle(content, n):
        ends = [f"/old/p{n}/index", f"/new/p{n}/index"][: 2 if deed == "move" else 1]
        work.clear()
        assert [link.path for link in content.links_broken_by(*ends)] == [f"/from/f{n}"]
        getattr(content, deed)(*ends)
        costs.append((work.count("statement"), work.count("page"), work.count("outline")))

    steps = [lambda content, n=n: handle(content, n) for n in range(PAGES)]
    sa.event.listen(sa.Engine, "before_cursor_execute", count)
    try:
        run_steps(
            site, *([lambda content: [each(content) for each in steps] and None] if one_step else steps)
        )
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", count)
    assert costs[-1] == costs[1]
    assert 0 < costs[-1][0] < 60
    assert costs[-1][2] < PAGES / 2


def test_checks_follow_what_earlier_steps_staged(any_site):
    site, seen = any_site, []
    site.add_page("/old/a", title="A", slug="first")
    site.add_page("/old-b", title="B")
    site.add_page("/home", body="[a](/new/first) [b](/last/first) [c](/made)")

    def look(content):
        seen.append(([link.leads_to for link in content.links("/home")], list(content.titles("/new"))))

    def incoming(content):
        seen.append([link.path for link in content.links_to("/home")])

    run_steps(
        site,
        lambda content: content.move("/old", "/new") and content.move("/old-b", "/new-b"),
        look,
        lambda content: content.move("/new", "/last"),
        lambda content: content.create("/made", {"title": "M", "body": "[a](/h%6Fme)"}).path,
        look,
        incoming,
        lambda content: content.delete("/made"),
        look,
        incoming,
    )
    assert seen == [
        (["/new/a", None, None], ["/new/a"]),
        ([None, "/last/a", "/made"], []),
        ["/made"],
        ([None, "/last/a", None], []),
        [],
    ]
