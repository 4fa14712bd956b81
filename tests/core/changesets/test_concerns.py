import math

import pytest

from copydesk.changesets.concerns import Rewording
from copydesk.changesets.findings import ChangeFilter
from copydesk.values import ABSENT

LONG = "We lend tools to everyone in town. " * 20


@pytest.mark.parametrize(
    ("before", "after", "text", "examples"),
    [
        ("It costs $15.", "It costs $50.", "Alters 1 number.", ["15 → 50"]),
        ("$5 for 5 days", "$6 for 5 days", "Alters 1 number.", ["5 → 6"]),
        ("Call 555 0199 by 2031.", "Call 555 0199.", "Drops 1 number.", ["2031"]),
        ("It is 1.5 m.", "It is 15 m.", "Alters 1 number.", ["1.5 → 15"]),
        ("Up to 1 day. No one knows.", "Up to 7 days. No one knows.", "Alters 1 number.", ["1 → 7"]),
        ("Spend $5K.", "Spend $9K.", "Alters 1 number.", ["5 → 9"]),
        ("The FY21 plan", "The FY22 plan", "Alters 1 number.", ["21 → 22"]),
        ("Keep at -18 degrees.", "Keep at 18 degrees.", "Alters 1 number.", ["-18 → 18"]),
        ("Take 0.500 g.", "Take 500 g.", "Alters 1 number.", ["0.500 → 500"]),
        (
            "[a](https://x.test/a)",
            "[a](https://x.test/b)",
            "Drops or alters 1 outside link.",
            ["https://x.test/a"],
        ),
        (30, 60, "Alters 1 number.", ["30 → 60"]),
        ("See [a](/a) and [b](/b).", "See [a](/a) and b.", "Drops 1 link.", ["/b"]),
        ('<a href="https://x.test/7">x</a>', "x", "Drops 1 link.", ["https://x.test/7"]),
        (LONG, LONG[:175], "Removes 75% of the text.", []),
        ("Hours", ABSENT, "Removes all of the text.", []),
    ],
)
def test_a_loss_is_warned_of(before, after, text, examples):
    assert [(c.text, c.examples) for c in Rewording(before, after).concerns()] == [(text, examples)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (ABSENT, "Open 7 days."),
        ("It costs 1,500.50 euros.", "Es kostet 1.500,5 Euro."),
        ("We have 10,000 tools.", "Nous avons 10 000 outils."),
        ("Wait 3 days.", "Wait three days."),
        ("From 9:00 to 5:00.", "From 9 to 5."),
        ("1. Wash\n2. Dry", "- Wash\n- Dry"),
        ("18F builds it&#8217;s <h2>A</h2>", "The team builds it’s <h3>A</h3>"),
        ("Page 12, on page 12.", "Page 12."),
        ("Open 9-5, at -3 degrees.", "Open 9–5, at −3 degrees."),
        ("[a](http://x.test/a)", "[a](https://www.x.test/a/)"),
        ("Room 12.", "غرفة ١٢."),
        ("See [a](/2019/a).", "See [a](/news/a)."),
        ("[a](/a) or [again](/a)", "[a](/a)"),
        (LONG, "私たちは町の誰にでも道具を貸します。" * 20),
        ("A rather long title", "Short"),
    ],
)
def test_a_harmless_edit_raises_no_alarm(before, after):
    assert Rewording(before, after).concerns() == []


def warnings(site, set_id, actor=None):
    reading = site.sets.read(actor or site.admin, set_id, ChangeFilter(warned=True), seconds=math.inf)
    assert (reading.tally.warned, reading.tally.unchecked) == (reading.matching, 0)
    return {e.change.path: [(c.text, c.examples + c.pages) for c in e.concerns] for e in reading.entries}


@pytest.fixture
def linked(any_site):
    any_site.add_page("/in/a", body="# Fees\n\nSee [gone](/gone).\n")
    any_site.add_page("/out", body="See [fees](/in/a#fees).\n")
    return any_site


def test_only_a_link_that_the_change_adds_counts_as_broken_by_it(linked):
    body = linked.page("/in/a").fields["body"] + "[New](/new), [none](/none).\n"
    staged = linked.stage(
        lambda content: content.set_field("/in/a", "body", body), lambda c: c.create("/new", {})
    )
    assert warnings(linked, staged) == {"/in/a": [("Adds 1 broken link.", ["/none"])]}
    linked.sets.amend(linked.admin, staged, linked.changes(staged)[0].id, body.replace("/none", "/out"))
    assert warnings(linked, staged) == {}


@pytest.mark.parametrize(
    "edit",
    [
        lambda content: content.delete("/in/a"),
        lambda content: content.move("/in/a", "/in/b"),
        lambda content: content.set_field("/in/a", "body", "# Prices\n\nSee [gone](/gone).\n"),
    ],
)
def test_links_from_other_pages_are_named_only_to_those_who_reach_them(linked, edit):
    staged = linked.stage(edit)
    assert warnings(linked, staged) == {"/in/a": [("Breaks 1 link.", ["/out"])]}
    ann = linked.add_user("ann", content_roots=["/in"])
    assert warnings(linked, staged, ann) == {"/in/a": [("Breaks 1 link.", [])]}


def test_a_move_breaks_a_link_once_the_edit_that_mends_it_is_left_out(linked):
    staged = linked.stage(
        lambda content: content.move("/in/a", "/in/b"),
        lambda content: content.set_field("/out", "body", "See [fees](/in/b#fees).\n"),
    )
    assert warnings(linked, staged) == {}
    linked.sets.leave_out(linked.admin, staged, linked.changes(staged)[1].id)
    assert list(warnings(linked, staged)) == ["/in/a"]


def test_link_warnings_follow_what_is_saved_afterwards(linked):
    site, body = linked, "See [fees](/in/a), [none](/none).\n"
    site.add_page("/lone")
    staged = site.stage(lambda content: (content.set_field("/out", "body", body), content.delete("/lone")))
    assert warnings(site, staged) == {"/out": [("Adds 1 broken link.", ["/none"])]}
    none = site.add_page("/none")
    assert warnings(site, staged) == {}
    site.add_page("/later", body="[Lone](/lone)")
    assert warnings(site, staged) == {"/lone": [("Breaks 1 link.", ["/later"])]}
    site.core.bin.put(site.admin, none.id, none.version)
    assert warnings(site, staged)["/out"] == [("Adds 1 broken link.", ["/none"])]


def test_a_new_link_breaks_once_its_pages_deletion_is_taken_back_in(linked):
    site = linked
    site.add_page("/lone")
    staged = site.stage(lambda c: (c.delete("/lone"), c.set_field("/out", "intro", "[Lone](/lone)")))
    deletion = site.changes(staged)[0].id
    site.sets.leave_out(site.admin, staged, deletion)
    assert warnings(site, staged) == {}
    site.sets.leave_out(site.admin, staged, deletion, False)
    assert warnings(site, staged) == {"/out": [("Adds 1 broken link.", ["/lone"])]}


def test_a_dropped_change_is_not_counted_among_the_warnings(linked):
    staged = linked.stage(lambda content: content.delete("/in/a"))
    assert warnings(linked, staged)
    linked.sets.leave_out(linked.admin, staged, linked.changes(staged)[0].id)
    assert warnings(linked, staged) == {}
