import random
import textwrap
from collections import deque

import pytest

from copydesk_plugins.rewrite.document import documents_of
from copydesk_plugins.rewrite.fields import Field
from copydesk_plugins.rewrite.scripts import columns
from copydesk_plugins.rewrite.sections import Line, take_section
from support.rewriting import foreign, rewritten, structure

WRAPPED = """\
The library opens at nine on weekdays and closes at
five, except in the summer, when it stays open until
the last reader has gone home or the lights give out
for the night.
"""


def shown(text, syntax="markdown"):
    return [each.lead + each.shown for each in documents_of([Field("body", text, syntax)])[0].prose]


def swap(old, new):
    return lambda text: text.replace(old, new)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("See [the map](/map 'Map') or `ls`.", ["See <1>the map</1> or <2/>."]),
        ('Ask {% chat "a" %}, {{ b }} or {{< c d >}}.', ["Ask <1/>, <2/> or <3/>."]),
        ("Mail a@b.org, see https://b.org/c_d. Or /help/.", ["Mail <1/>, see <2/>. Or <3/>."]),
        ("One\n\n```\ncode\n```\n\n    code\n\n<pre>\ncode\n</pre>\n\nTwo", ["One", "Two"]),
        ("## Title {#own} ##\n\nOther\n---", ["## Title", "## Other"]),
        ("> 1. [x] Item\n>    - Inner", ["- Item", "- Inner"]),
        ("| A | B \\| C |\n|---|:-:|\n| 1 | `x` y |", ["A", "B <1/> C", "<2/> y"]),
        ("Fact[^a] and [it][b].\n\n[^a]: Note\n\n[b]: /b", ["Fact<1/> and <2>it</2>.", "- Note"]),
        ("Write <1/> or </2> &copy; it&#8217;s", ["Write <1/> or <2/> <3/> it’s"]),
        ("- [Only a link](/a)\n- [https://a.org](https://a.org)", ["- Only a link"]),
        ("Street  \nTown\\\nLand", ["Street", "Town", "Land"]),
        ("{% note %}\nText\n{% endnote %}\n{% comment %}Old{% endcomment %}", ["Text"]),
        ("One sentence a line.\nAnd another.", ["One sentence a line.", "And another."]),
    ],
)
def test_a_model_is_shown_only_prose(text, lines):
    assert shown(text) == lines


def test_a_post_on_one_line_is_divided_at_its_blocks():
    post = (
        '<!-- wp:heading {"level":3} --><h3 id="a">Roof</h3><!-- /wp:heading --><ul><li>A <b>new</b> `one'
        '</li></ul>[gallery][caption id="1"]<img src="a.png"> Slates`[/caption]<p>Up<br>Down \\</p>'
    )
    assert shown(post, "html") == [
        "### Roof",
        "- A <1>new</1> `one",
        "<2/><3/><4/> Slates`<5/>",
        "Up",
        "Down \\",
    ]


def test_html_keeps_its_entities_and_gains_no_markup():
    change = swap("and", "& <")
    assert (
        rewritten("<p>It&#8217;s salt and pepper</p>", change, "html")
        == "<p>It&#8217;s salt &amp; &lt; pepper</p>"
    )


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("prefix", ["", "> "])
def test_an_edit_changes_only_the_lines_that_it_must(newline, prefix):
    def laid_out(text):
        return textwrap.indent(text, prefix).replace("\n", newline)

    assert rewritten(laid_out(WRAPPED), swap("the summer", "July")) == laid_out(
        WRAPPED.replace("the summer", "July")
    )
    longer = WRAPPED.replace("summer, when it stays", "warm months of summer, when it\nstays")
    assert rewritten(laid_out(WRAPPED), swap("summer", "warm months of summer")) == laid_out(longer)


def test_a_line_that_grows_a_little_may_reach_the_next_usual_width():
    text = "The libary is open from nine to five on weekdays, and there is a map of\nthe building.\n"
    assert rewritten(text, swap("libary", "library")) == text.replace("libary", "library")


def test_an_edit_keeps_the_spaces_that_it_does_not_touch():
    assert rewritten("  One.  Teh end. \n\n\n", swap("Teh", "The")) == "  One.  The end. \n\n\n"


def test_a_translation_is_wrapped_to_the_width_of_its_source():
    text = f"{WRAPPED}\n> 1. Bring your library card along every time\n\n"
    text += "## Heading which never wraps however great\n"
    lines = rewritten(text, foreign).splitlines()
    assert 45 < max(map(len, lines[:-1])) <= 52 < len(lines[-1])
    assert lines[-4:-2] == [
        "> 1. Oevaten lbhe yvoenelen pneq nybaten rirelen",
        ">    gvzr",
    ]


def test_a_page_that_is_not_wrapped_stays_so():
    assert rewritten(WRAPPED.replace("\n", " "), foreign).count("\n") == 0


@pytest.mark.parametrize("word", ["-", "+", "1.", "2)", "#", ">", "===", "---", ":"])
def test_no_line_begins_with_what_would_become_markup(word):
    for padding in range(12):
        new = rewritten(WRAPPED, swap("open until", f"op{'e' * padding}n {word} until"))
        assert not any(line.startswith(word) for line in new.splitlines())


def test_a_paragraph_that_comes_to_begin_with_a_number_is_no_list():
    assert rewritten("January 1 is free.", lambda _: "1. Januar ist frei.") == "1\\. Januar ist frei."


def test_chinese_is_wrapped_after_its_punctuation_and_joined_without_spaces():
    chinese = (
        "图书馆工作日九点开门，五点关门，夏天除外，那时一直开放，直到最后一位读者回家，或者夜里灯光熄灭。"
    )
    lines = rewritten(WRAPPED, lambda _: chinese).splitlines()
    assert ("".join(lines), [line[-1] for line in lines]) == (chinese, ["，", "，", "。"])
    assert max(map(columns, lines)) <= 54
    source = textwrap.fill(chinese, 22)
    assert shown(source) == [chinese]
    assert rewritten(source, swap("读者", "客人")) == source.replace("读者", "客人")


def test_an_address_and_emphasis_still_end_where_no_space_follows():
    new = rewritten("**Note:** see https://a.org/b", lambda _: "**注意：**请看<1/>的内容")
    assert new == "**注意**：请看 https://a.org/b 的内容"


def test_a_link_that_is_its_own_label_keeps_its_definition():
    text = "See [maps] and [tours][] now.\n\n[maps]: /m\n[tours]: /t\n"
    assert rewritten(text, swap("maps", "Karten")) == text.replace("[maps] ", "[Karten][maps] ")


def test_a_reworded_heading_keeps_the_anchor_that_its_page_links_to():
    text = "[a](#our-hours) [b](#our-hours-1)\n\n## Our hours\n\n## Our hours\n\n## Our staff\n"
    assert rewritten(text, swap("Our", "The")).splitlines()[2::2] == [
        '## The hours<a id="our-hours"></a>',
        '## The hours<a id="our-hours-1"></a>',
        "## The staff",
    ]
    assert "<a" not in rewritten(text, str.upper)


def sections(text, room):
    (document,) = documents_of([Field("body", text, "markdown")])
    waiting = deque(Line(each, each.lead, each.shown) for each in document.prose)
    while waiting:
        yield [str(line).strip() for line in take_section(waiting, room, len)]


def test_sections_end_at_headings_then_paragraphs_then_sentences():
    one, two = "The first sentence is here.", "And then the second one."
    assert list(sections(f"{one}\n\n# A\n\n## B\n\n{two}\n\n{two}", 70)) == [[one], ["# A", "## B", two, two]]
    assert list(sections(f"{one}\n\n{two}\n\n{two}", 60)) == [[one, two], [two]]
    assert list(sections(f"{one} {two}", 45)) == [[one], [two]]


INLINE = [
    *["reader", "the", "opening", "hours,", "shelves.", "Books", "12"] * 4,
    *["-", "3.", "#", "+", "a\xa0b", "图书馆。"] * 2,
    *["`a b`", "**bold words**", "_it_", "[the map](/m_a)", "![a cat](c.png)", "[ref]", "https://a.org/b?c=d"],
    *['{% a "b" %}', "{{ c }}", "<em>so</em>", "<7/>", "</1>", "&amp;", "&lt;", "\\*", "me@a.org"],
]  # fmt: skip


def random_page(chance):
    def words(most):
        return ["Then", *chance.choices(INLINE, k=chance.randrange(most))]

    def paragraph(first, further):
        text = first
        for word in words(60):
            is_full = len(text.rpartition("\n")[2]) > 60 and word[0].isalpha()
            text += f"{chance.choice(['', '', '', '  '])}\n{further}{word}" if is_full else f" {word}"
        return text.lstrip()

    blocks = [
        lambda: paragraph("", ""),
        lambda: paragraph(">", "> "),
        lambda: f"{paragraph('-', '  ')}\n{paragraph('-', '  ')}",
        lambda: paragraph("> 1.", ">    "),
        lambda: f"## {' '.join(words(5))}",
        lambda: f"| {' '.join(words(5))} | b |\n|---|---|\n| c | {' '.join(words(5))} |",
        lambda: "```sh\nkeep this\n```",
        lambda: f"<div>\n<p>{' '.join(words(9))}</p>\n</div>",
    ]
    page = "\n\n".join([*(chance.choice(blocks)() for _ in range(6)), "[ref]: /r"])
    return (page + chance.choice(["", "\n"])).replace("\n", chance.choice(["\n", "\r\n"]))


@pytest.mark.parametrize("seed", range(60))
def test_any_page_keeps_its_structure(seed):
    chance = random.Random(seed)
    page, room = random_page(chance), chance.choice([40, 800])
    assert rewritten(page, str, room=room) == page
    for change in str.upper, foreign, swap("reader", "very keen reader"):
        new = rewritten(page, change, room=room)
        assert structure(new) == structure(page)
        assert new.count("\r") == (new.count("\n") if "\r" in page else 0)
    assert "Then" not in rewritten(page, foreign, room=room)


@pytest.mark.parametrize("syntax", ["markdown", "html"])
def test_any_jumble_of_markup_comes_back_as_it_was(syntax):
    chance = random.Random(1)
    pieces = [
        *"[]()<>{}%`*_#|\\!&;:-=/ \t\r\n\n\n\1\xa0\u2028",
        "word",
        "Aa. ",
        "1",
        "<a>",
        "</a>",
        "<p>",
        "][",
        "](",
    ]
    for _ in range(500):
        text = "".join(chance.choices(pieces, k=30))
        assert rewritten(text, str, syntax) == text
