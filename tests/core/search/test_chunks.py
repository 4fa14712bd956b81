from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import Item, estimate_tokens
from copydesk.search.chunks import chunks_of
from copydesk.search.markup import plain
from copydesk.search.sections import sections_of


def sections(**fields):
    return sections_of(Item(id=uuid4(), space="site", path="/a", fields=fields))


def chunks(window=50, **fields):
    return chunks_of(sections(**fields), window, lambda texts: [estimate_tokens(text) for text in texts])


@pytest.mark.parametrize(
    "body",
    [
        "Intro.\n\n## Hours\n\n### Summer ##\nAt nine.\n\n## Prices {#cost}\nFree.",
        "Intro.\r\n\r\nHours\r\n=====\r\n\r\nSummer\r\n---\r\nAt nine.\r\n\r\n# **Prices**\r\nFree.",
        '<!-- wp:paragraph --><p>Intro.</p><!-- /wp:paragraph --><!-- wp:heading {"level":2} -->'
        "<h2 id=h>Hours</h2><H3>Sum<em>mer</em></H3><p>At&nbsp;nine.</p><h2>Prices</h2><p>Free.</p>",
    ],
)
def test_sections_follow_headings(body):
    assert [(each.trail, each.text) for each in sections(title="Visit", body=body)] == [
        ("Visit", "Intro."),
        ("Visit > Hours > Summer", "At nine."),
        ("Visit > Prices", "Free."),
    ]


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        (
            'See [the *menu*]({% page "/menu" %}) and [hours][h].\n\n[h]: /hours "Hours"',
            "See the menu and hours.",
        ),
        ("[![A map](map_(1).png)](/visit)", "A map"),
        ('[caption id="a" width="3"]<img src="x.png" alt="A dog"> Rex[/caption] [sic]', "A dog Rex [sic]"),
        (
            "Put the <script> tag last, or <!-- this.\n\nLeave.",
            "Put the\n\ntag last, or <!-- this.\n\nLeave.",
        ),
        ("{% raw %}{{ zebra }}{% endraw %} <code>[my_code]</code>", "{{ zebra }} [my_code]"),
        (
            "[Note]: giraffe\n\nSee [table where n = 5] and m[i][j].",
            "[Note]: giraffe\n\nSee [table where n = 5] and m[i][j].",
        ),
        ("List<Zebra> if a<b and c>d", "List<Zebra> if a<b and c>d"),
        ("Acme<sup>TM</sup><span>Price</span><span>Nine</span>", "Acme TM Price Nine"),
        (f"fish&notes &amp; &#{'9' * 5000};", f"fish&notes & &#{'9' * 5000};"),
        ("[row][contact_form]Write[/row]", "Write"),
        ('{{< figure src="a" >}}{% if x > 5 %}Hi {{ name }}{% endif %}{% comment %}no{% endcomment %}', "Hi"),
        ("<script>let a = '<p>'</script><style>p {}</style><a title='a > b'>Go</a>", "Go"),
        (
            "```sh\n# not a heading\necho <b> {{x}}\n```\nUse `<div>`.",
            "# not a heading\necho <b> {{x}}\n\nUse <div>.",
        ),
        ("1 < 2 and snake_case_name, 2 * 3 * 4 &lt;b&gt;", "1 < 2 and snake_case_name, 2 * 3 * 4 <b>"),
        ("<table><tr><td>a</td><td>b</td></tr></table>", "a b"),
        ("import Tabs from '@theme/Tabs';\n\n> Quoted", "Quoted"),
    ],
)
def test_only_what_a_reader_sees_is_kept(source, seen):
    assert plain(source) == seen


@pytest.mark.parametrize(
    "piece",
    [
        "<",
        "<a ",
        '<a b="',
        "<h1>",
        "<!--",
        "[",
        "[a ",
        "[a](",
        "{%",
        "{{",
        "`",
        "```a`",
        "*a ",
        "\n",
        " ",
        "&",
    ],
)
def test_markup_that_never_closes_is_read_in_linear_time(piece):
    """At this size, quadratic time is a hang."""
    assert plain(f"Start. {piece * 200_000}").startswith("Start.")


def test_other_fields_and_languages_are_embedded_but_not_their_labels():
    fields = {
        "title": "Hours",
        "body": "At nine.",
        "description": "When we open.",
        "layout": "post",
        "date": "2020-01-02",
    }
    assert [each.embedded for each in chunks(**fields, **{"title@de": "Zeiten", "body@de": "Um neun."})] == [
        "Hours\nAt nine.",
        "Hours\nWhen we open.",
        "Zeiten\nUm neun.",
    ]
    assert [each.embedded for each in chunks(title="Kettle", colour="red", body="")] == ["Kettle\nred"]
    assert [each.embedded for each in chunks(title="Only")] == ["Only"]
    assert [each.embedded for each in chunks(body="# One\n\nSome text.\n\n# Two")] == [
        "One\nSome text.",
        "Two",
    ]


@given(
    title=st.text("ab 図", max_size=300),
    pieces=st.lists(
        st.tuples(st.sampled_from(["word", " ", ". ", "\n\n", "図書館", "。", "é"]), st.integers(1, 150)),
        max_size=8,
    ),
)
def test_every_chunk_fits_with_its_title_and_nothing_is_lost(title, pieces):
    numbers = iter(range(10_000))
    body = "".join(f"{piece}{next(numbers)}" for piece, times in pieces for _ in range(times))
    made = chunks(title=title, body=body)
    assert all(estimate_tokens(each.embedded) <= 50 for each in made)
    assert "".join("".join(each.text for each in made).split()) == "".join(body.split())


def test_an_endless_word_is_cut_although_it_counts_as_one_token():
    made = chunks_of(sections(body="".join(map(str, range(5000)))), 50, lambda texts: [1] * len(texts))
    assert max(len(each.text) for each in made) <= 500


def test_an_edit_changes_few_chunks_of_a_long_section():
    paragraphs = [f"Paragraph {number} says something of its own." for number in range(300)]
    before = {each.key for each in chunks(body="\n\n".join(paragraphs))}
    after = {each.key for each in chunks(body="\n\n".join(["A new start.", *paragraphs]))}
    assert len(after - before) <= 3 < len(before) / 20
