"""Searching, and the index behind it."""

import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from copydesk import Cancellation, Cancelled, ToolContext, tool
from copydesk.testing import call
from copydesk_plugins.workspace import tools
from copydesk_plugins.workspace.search import passages
from copydesk_plugins.workspace.search.criteria import Criteria
from copydesk_plugins.workspace.search.finder import Finder
from plugins.workspace.samples import word_file, workbook
from support.office import use
from support.site import write_tree

TEXTS = {
    "french.txt": "Le CAFÉ de l’Œuvre".encode("cp1252"),
    "german.txt": "Die Straße in Łódź".encode("utf-16"),
    "japanese.txt": "東京都の図書館は月曜日に休みます。猫がいます。",
    "korean.txt": "도서관은 월요일에 쉽니다",
    "hindi.txt": "पुस्तकालय सोमवार को बंद है",
    "arabic.txt": "المَكْتَبَة مغلقة",
    "greek.txt": "Η ΟΔΟΣ είναι κλειστή",
    "page.html": "<p class='walrus'>Refunds &amp; returns</p><script>walrus()</script>",
    "quarterly-report.txt": "",
}


def paths(site, query="", **criteria):
    answer = use(site, "search_files", query=query, **criteria)
    assert not answer.startswith("Error"), answer
    assert len(answer) < 12_000
    return re.findall(r"(?m)^=== ([^,\n]+)" if query else r"(?m)^(.+) \(", answer)


def found(site, query, seconds=60):
    return Finder(site.core.workbench(site.admin)).search(Criteria(query=query), 0, 100, seconds=seconds)


def test_words_are_found_whatever_their_case_accents_or_script(site, disk):
    write_tree(disk, TEXTS)
    expected = {
        "french.txt": ["cafe", "oeuvre", "cafe\u0301 unheard-of"],
        "german.txt": ["STRASSE", "lodz"],
        "japanese.txt": ["図書館", "猫", "東京はいつ"],
        "korean.txt": ["도서관"],
        "hindi.txt": ["सोमवार"],
        "arabic.txt": ["المكتبة"],
        "greek.txt": ["οδός"],
        "page.html": ["refund", 'NOT "refund* OR (words: NEAR/2 ^'],
        "quarterly-report.txt": ["quarterly"],
    }
    for path, queries in expected.items():
        for query in queries:
            assert [hit.file.path for hit in found(site, query).hits] == [path], query
    assert found(site, "walrus").total == 0


def test_a_question_gives_the_best_passage_with_where_it_is(site, workspace):
    filler = [f"Rule {n} says that the staff keep the desk tidy all day. " * 8 for n in range(40)]
    answer = "Parental leave lasts 26 weeks."
    workspace.write("documents/handbook.docx", word_file("# Desks", *filler, "# Leave", *filler[:4], answer))
    workspace.write("notes.txt", b"How long is the corridor? We leave at five.")
    told = use(site, "search_files", query="How long does parental leave last?")
    best = told.split("=== ")[1]
    assert best.startswith("documents/handbook.docx, under “Leave”, read_file page=2\n")
    assert answer in best
    assert answer in use(site, "read_file", path="documents/handbook.docx", page=2)


def test_a_row_comes_with_its_header_and_a_code_finds_itself_first(site, workspace):
    rows = [[f"{letter}-{n}", 1000 + n] for letter in "ABC" for n in range(150)]
    workspace.write("prices.xlsx", workbook([["Code", "Price"], *rows]))
    best = found(site, "price of C-104").hits[0].passage.text
    assert best.startswith("| Code | Price |")
    assert "| C-104 | 1104 |" in best


def test_one_long_file_does_not_crowd_out_the_others_and_pages_hold_every_passage(site, disk):
    write_tree(disk, {"long.txt": ("otter " * 150 + "\n\n") * 9, "short.txt": "One otter. " + "Else. " * 99})
    assert paths(site, "otter")[:4] == ["long.txt"] * 3 + ["short.txt"]
    assert len(paths(site, "otter") + paths(site, "otter", page=2)) == 10
    assert "Pages go from 1 to 2" in use(site, "search_files", query="otter", page=10**30)


def test_names_folders_and_dates_narrow_a_search(site, disk):
    write_tree(disk, dict.fromkeys(["a/Résumé [1].md", "a/b/plan.txt", "ab/plan.md"], "otter"))
    os.utime(disk / "a/b/plan.txt", (0, 86_400 + 7200))
    for query in "", "otter":
        assert paths(site, query, name="resume [1]") == ["a/Résumé [1].md"]
        assert paths(site, query, name="**/*.MD", folder="a") == ["a/Résumé [1].md"]
        assert paths(site, query, name="a/**/plan.*") == ["a/b/plan.txt"]
        assert paths(site, query, folder="ab/plan.md") == ["ab/plan.md"]
        assert paths(site, query, since="1970-01-02", until="1970-01-02") == ["a/b/plan.txt"]
        assert paths(site, query, until="1970-01-02T02:30+01:00") == []


@pytest.mark.parametrize(
    ("criteria", "told"),
    [
        ({"since": "last week"}, "such as 2030-01-31"),
        ({"since": "2030-01-02", "until": "2030-01-01"}, "Swap"),
        ({"query": "?!"}, "no words"),
        ({"query": "a" * 1001}, "1,000 characters"),
        ({"query": "a", "folder": ".."}, "cannot leave"),
    ],
    ids=["date", "range", "no-words", "long", "outside"],
)
def test_a_bad_search_says_what_is_valid(site, criteria, told):
    assert told in use(site, "search_files", **criteria)


def test_the_index_follows_the_files_and_is_each_users_own(site, workspace, disk):
    workspace.write("a.txt", b"otter")
    assert paths(site, "otter") == ["a.txt"]
    assert paths(site, "otter", actor=site.add_user("ed")) == []
    write_tree(disk, {"a.txt": "zebra", "b.txt": "otter"})
    assert (paths(site, "otter"), paths(site, "zebra")) == (["b.txt"], ["a.txt"])
    (disk / "b.txt").unlink()
    assert paths(site, "otter") == []


def test_a_file_that_cannot_be_read_is_named_and_not_tried_again_until_it_changes(
    site, workspace, conversions
):
    workspace.write("a.docx", b"PK\x03\x04 cut short")
    for _ in range(2):
        assert "Left out:\n- a.docx cannot be read. " in use(site, "search_files", query="otter")
    assert conversions == ["a.docx"]
    workspace.write("a.docx", word_file("An otter"))
    assert use(site, "search_files", query="otter").endswith("=== a.docx\nAn otter")


def test_pictures_are_found_by_name_and_do_not_hide_a_broken_document(site, disk):
    write_tree(disk, {f"otter-{n}.png": b"\x89PNG" for n in range(6)} | {"z.pdf": b"%PDF-cut"})
    told = use(site, "search_files", query="otter")
    assert told.count("[Only its name matches.]") == 6
    assert re.search(r"Left out:\n- z.pdf .*\n- otter-0.png is a picture(?s:.*)And 2 more", told)


def test_what_is_left_out_is_said(site, disk, monkeypatch):
    write_tree(disk, {"a.txt": "otter " * 10, "b.txt": "otter"})
    monkeypatch.setattr(passages, "MAX_CHARACTERS", 20)
    with monkeypatch.context() as patch:
        patch.setattr(tools, "_INDEXING_SECONDS", 0)
        assert "Not yet indexed, so not searched: 2 files" in use(site, "search_files", query="otter")
    told = use(site, "search_files", query="otter")
    assert "Only the first 20 characters of a.txt" in told
    assert "Not yet" not in told


def test_a_changed_file_gives_no_old_passage_while_it_waits(site, workspace):
    workspace.write("a.txt", b"otter")
    assert found(site, "otter").total == 1
    workspace.write("a.txt", b"no longer")
    waiting = found(site, "otter", seconds=0)
    assert (waiting.total, waiting.pending) == (0, 1)


@pytest.mark.parametrize("kept", [0, 100, 4096 * 3])
def test_a_corrupt_index_is_made_again(site, disk, kept):
    write_tree(disk, {f"{n}.txt": f"otter {n}" for n in range(30)})
    assert found(site, "otter").total == 30
    index = site.core.workbench(site.admin).folder("workspace") / "index.sqlite"
    data = index.read_bytes()
    index.write_bytes(data[:kept] + b"\xff" * (len(data) - kept))
    assert found(site, "otter").total == 30


def test_an_index_that_is_discarded_during_a_search_does_not_pass_for_complete(site, workspace, monkeypatch):
    def refresh_and_lose(finder, *arguments, refresh=Finder._refresh):
        faults = refresh(finder, *arguments)
        finder.discard()
        return faults

    workspace.write("a.txt", b"otter")
    monkeypatch.setattr(Finder, "_refresh", refresh_and_lose)
    assert found(site, "otter").pending == 1


def test_searches_at_once_each_find_everything_once(site, disk):
    write_tree(disk, {f"{n}.txt": "otter" for n in range(80)})
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda _: found(site, "otter").total, range(6))) == [80] * 6


def test_the_watcher_indexes_only_documents_and_can_be_stopped(site, disk):
    write_tree(disk, {"documents/a.txt": "otter", "b.txt": "otter"})
    watcher, bench = site.core.registry.watchers["documents"], site.core.workbench(site.admin)
    (stopped := Cancellation()).request()
    with pytest.raises(Cancelled):
        watcher.changed(bench, stopped)
    watcher.changed(bench, Cancellation())
    ready = found(site, "otter", seconds=0)
    assert ([hit.file.path for hit in ready.hits], ready.pending) == (["documents/a.txt"], 1)


@pytest.mark.parametrize(
    "reading", [call("search_files", query="otter"), call("read_file", path="a.docx")], ids=["search", "read"]
)
def test_a_strangers_words_count_also_when_they_come_from_a_cache(site, workspace, conversions, reading):
    @tool(scope="files")
    def act(context: ToolContext) -> None:
        """Do what needs approval after outside text."""
        context.outside.guard()

    site.add_tools(act)
    site.add_agent("clerk", allowedToolScopeIds=["files"])
    workspace.write("a.docx", word_file(*["An otter. " * 100] * 20))
    for _ in range(2):
        site.model.script(reading, call("act"))
        assert site.run("clerk", "Go.")["status"] == "waiting"
    assert conversions == ["a.docx"]
