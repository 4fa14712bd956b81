import re

import pytest

from copydesk import InvalidInput
from copydesk_plugins.office.decks import making, themes
from copydesk_plugins.office.decks.document import deck_in


def made(markdown, pictures=None):
    data, said = making.write("a.html", None, markdown, ("", "", ""), pictures or {})
    return deck_in(data).slides, said, data.decode().partition("<main>")[2].partition("</main>")[0]


def layouts(said):
    return re.findall(r"^\d+\. .*\((\w+)\)$", said, re.MULTILINE)


def test_the_layout_follows_the_content(every_layout, yard):
    assert layouts(made(every_layout, {"yard.png": yard})[1]) == [
        *("title", "section", "bullets", "columns", "figures"),
        *("picture", "quote", "table", "picture", "title"),
    ]


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("# A\n## Sub\n## B\n- x\n## C\ntext", ["title", "bullets", "bullets"]),
        ("---\r\nmarp: true\r\n---\r\n# A\r\n---\r\n---\r\n## B\r\n- x\r\n---\r\n", ["title", "bullets"]),
        ("---\nlayout: section\n# A\n---\nlayout: quote\n---\nWords", ["section", "quote"]),
        ("<!-- layout: Two-Columns -->\n## A\n- x\n- y", ["columns"]),
        ("## A\n```\n---\nlayout: x\nNotes: y\n```", ["bullets"]),
        ("## A\n- **Step 1** dig\n- **Step 2** fill\n\nLayout: two floors", ["bullets"]),
    ],
    ids=["no rules", "front matter", "layout between rules", "comment", "code", "prose"],
)
def test_slides_as_models_write_them(markdown, expected):
    assert layouts(made(markdown)[1]) == expected


def test_a_full_list_is_split_evenly_and_counts_on():
    items = "".join(f"1. Step {number} of [the plan][p]\n" for number in range(1, 25))
    slides, said, html = made(f"## Steps\n{items}\n[p]: https://example.org\n\nNotes: Slowly.")

    assert "is now slides 1 to 3" in said
    assert re.findall(r'<ol start="(\d+)"><li><p>Step (\d+)', html) == [("1", "1"), ("9", "9"), ("17", "17")]
    assert html.count("<a href") == 24
    assert [("## Steps" in each, "Slowly" in each) for each in slides] == [(True, True), *[(True, False)] * 2]


@pytest.mark.parametrize(
    ("body", "on_each"),
    [
        ("| Head |\n|---|\n" + "".join(f"| n{number} |\n" for number in range(60)), "<th>Head"),
        ("```\n" + "".join(f"n{number}\n" for number in range(60)) + "```", "<pre"),
        (
            " ".join(f"It is **so. Very** much n{number} indeed, they say." for number in range(60)),
            "<strong>",
        ),
    ],
    ids=["table", "code", "prose"],
)
def test_splitting_loses_nothing(body, on_each):
    slides, _, html = made(f"## Title\n{body}")

    assert len(slides) > 1
    assert all(on_each in page for page in html.split("<section")[1:])
    assert re.findall(r"\bn(\d+)", html) == [str(number) for number in range(60)]
    assert "**" not in html


@pytest.mark.parametrize(("words", "warning"), [(150, "% of the usual size"), (2000, "It scrolls")])
def test_what_cannot_be_split_is_reported(words, warning):
    slides, said, html = made("> " + "timber " * words + "\n\n— Jonas Berg")

    assert len(slides) == 1
    assert warning in said
    assert html.count("timber") == words


@pytest.mark.parametrize(
    ("markdown", "message"),
    [
        ("", "at least one slide"),
        ("a\n\n---\n" * 201, "may have 200 slides"),
        ("# A\n---\nlayout: spiral\n# B", "Slide 2: There is no layout 'spiral'. Use one of: title,"),
        ("# A\n---\n```chart\n{}\n```", "Slide 2: A chart cannot be drawn"),
        ("# " + "long " * 50, "A title may have 200"),
        ("![](a) " * 5, "4 pictures"),
    ],
    ids=["empty", "too many", "layout", "chart", "title", "pictures"],
)
def test_refusals(markdown, message):
    with pytest.raises(InvalidInput, match=re.escape(message)):
        made(markdown)


@pytest.mark.parametrize("theme", themes.THEMES)
@pytest.mark.parametrize("accent", ["", "white", "black", "Light Yellow", "777", "#f00"])
def test_any_accent_keeps_the_contrast(theme, accent):
    colours = themes.colours(theme, accent and themes.colour_named(accent))
    pairs = [(text, ground) for text in ("accent", "ink", "muted") for ground in ("ground", "panel")]

    assert min(themes.contrast(colours[a], colours[b]) for a, b in [*pairs, ("on-fill", "fill")]) >= 4.5
