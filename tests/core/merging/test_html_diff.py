import pytest

from copydesk.merging.html_diff import GAP, html_diff


@pytest.mark.parametrize(
    ("before", "after", "marked"),
    [
        (
            "<p>On <b>Monday</b>.</p>",
            "<p>On <b>Friday</b>.</p>",
            "<p>On <del><b>Monday</b></del><ins><b>Friday</b></ins>.</p>",
        ),
        (
            "<ul><li>a</li>\n<li>b</li></ul>",
            "<ul><li>b</li></ul>",
            "<ul><li><del>a</del></li><li>b</li></ul>",
        ),
        ("<h1>A</h1>", "<h2>A</h2>", "<h1><del>A</del></h1><h2><ins>A</ins></h2>"),
        (
            '<a href="/a">x</a>',
            '<a href="/b">x</a>',
            '<del><a href="/a">x</a></del><ins><a href="/b">x</a></ins>',
        ),
        ("<p>a b\nc d</p>", "<p>a\nb c e</p>", "<p>a b\nc <del>d</del><ins>e</ins></p>"),
        ("", "<p>&lt;script&gt;</p><hr>", "<p><ins>&lt;script&gt;</ins></p><ins><hr></ins>"),
        ("<p><del>a</del> b</p>", "<p><del>a</del> c</p>", "<p><s>a</s> <del>b</del><ins>c</ins></p>"),
        ("<li>a</li>", "<li>a<ul><li>b</li></ul></li>", "<li>a<ul><li><ins>b</ins></li></ul></li>"),
    ],
)
def test_marks_stay_inside_the_blocks(before, after, marked):
    assert html_diff(before, after, 1).html == marked


def test_blocks_far_from_an_edit_are_left_out():
    before = "".join(f"<p>{n}</p>" for n in range(7))
    marked = html_diff(before, before.replace("3", "x"), 1)
    assert marked == (f"{GAP}<p>2</p><p><del>3</del><ins>x</ins></p><p>4</p>{GAP}", True, False)
    assert html_diff(before, before, 1).is_same


def test_deep_nesting_is_flattened():
    assert "<ins>b</ins>" in html_diff(*("<div>" * 5000 + word + "</div>" * 5000 for word in "ab"), 1).html


def test_a_paragraph_that_is_only_wrapped_anew_is_no_edit():
    assert html_diff("<p>a b\nc</p>", "<p>a\nb c</p>", 0).is_same
    assert html_diff("<p>a\nb</p><p>c</p>", "<p>a b</p><p>c!</p>", 0).html == f"{GAP}<p>c<ins>!</ins></p>"
