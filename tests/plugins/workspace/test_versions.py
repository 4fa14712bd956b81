"""Listing, comparing and restoring versions."""

import difflib
import re

import pytest

from copydesk import InvalidInput
from copydesk_plugins.workspace.history import deleted_files
from copydesk_plugins.workspace.text.comparing import MAX_CHANGED_LINES, unified
from plugins.workspace.samples import word_file
from support.office import use


def ids(site, **arguments):
    return re.findall(r"(?m)^[0-9a-f]{10}", use(site, "list_versions", **arguments))


def test_a_deletion_is_undone_and_so_is_a_restoration(site, workspace):
    use(site, "write_file", path="a.txt", content="one")
    use(site, "write_file", path="a.txt", content="two")
    use(site, "delete_file", path="a.txt")
    deleted, two, one = ids(site, path="a.txt")
    assert "Choose one from before" in use(site, "restore_version", path="a.txt", version=deleted)
    use(site, "restore_version", path="a.txt", version=one)
    assert workspace.text("a.txt") == "one"
    use(site, "restore_version", path="a.txt", version=two)
    assert workspace.text("a.txt") == "two"
    assert len(ids(site)) == 5


def test_versions_come_in_pages_and_name_their_files(site, workspace):
    assert "has no versions" in use(site, "list_versions", path="a.txt")
    for n in range(17):
        workspace.write("a.txt", str(n).encode(), "Counted")
    first = use(site, "list_versions")
    assert "Counted (a.txt)" in first
    assert "page=2" in first
    assert ids(site) + ids(site, page=2) == [version.id for version in workspace.versions()]
    assert "counted from 1" in use(site, "list_versions", page=0)


def test_documents_are_compared_by_their_text(site, workspace):
    for price in "5", "6", "7":
        workspace.write("a.docx", word_file("# Tea", f"It costs {price}."))
    _, six, five = ids(site)
    assert use(site, "compare_versions", path="a.docx", version=five) == (
        f"--- a.docx ({five})\n+++ a.docx (now)\n@@ -1,3 +1,3 @@\n # Tea\n \n-It costs 5.\n+It costs 7."
    )
    assert use(site, "compare_versions", path="a.docx", version=five, to=six).endswith("+It costs 6.")
    assert "no version 'nonsense'" in use(site, "compare_versions", path="a.docx", version="nonsense")


def test_equal_texts_say_whether_the_files_are_equal(site, workspace):
    workspace.write("a.txt", b"a\nb")
    workspace.write("a.txt", "a\r\nb".encode("utf-16"))
    new, old = ids(site)
    assert use(site, "compare_versions", path="a.txt", version=new, to="current") == "They are the same."
    assert "differ in something else" in use(site, "compare_versions", path="a.txt", version=old)


def test_a_diff_is_the_one_that_difflib_gives():
    old = [f"line {n}" for n in range(60)]
    new = ["first", *old[:20], "x", "y", *old[21:40], *old[42:]]
    expected = list(difflib.unified_diff(old, new, lineterm=""))[2:]
    assert unified("\n".join(old), "\n".join(new)).split("\n") == expected
    assert unified("", "") == ""


def test_long_texts_are_compared_unless_too_much_has_changed():
    long = "".join(f"{n}\n" for n in range(5 * MAX_CHANGED_LINES))
    assert "-77777\n+x" in unified(long, long.replace("\n77777\n", "\nx\n"))
    with pytest.raises(InvalidInput, match="too many"):
        unified(long, long.replace("\n", "!\n"))


def test_a_file_that_was_moved_or_brought_back_is_not_among_the_deleted(workspace):
    for name in "abc":
        workspace.write(name, b"x")
    workspace.move("a", "moved")
    workspace.delete("b")
    workspace.delete("c")
    workspace.write("c", b"y")
    assert [path for path, _ in deleted_files(workspace)] == ["b"]
