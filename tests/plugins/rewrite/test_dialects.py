"""Pages as Hugo, Docusaurus, MkDocs, Pandoc and WordPress have them."""

import pytest

from copydesk_plugins.rewrite.replies import Fault
from support.rewriting import model, rewritten

GERMAN = {"language": "de"}


def translated(site, body, change=str.upper):
    site.add_page("/a", body=body)
    site.model.respond(model(change))
    (staged,) = site.changes(site.run("translator", inputs=GERMAN)["changeSetId"])
    return staged.after


@pytest.mark.parametrize(
    "kept",
    [
        r"$e^{i\pi} + x_a < \sin y$",
        r"\(a + b\)",
        "$x$",
        "[latex]sin x[/latex]",
        "<math><mi>sin</mi></math>",
        "<svg><text>label</text></svg>",
        '<span translate="no">Acme <span>Pro</span> Max</span>',
        '<b class="x notranslate">Acme</b>',
        "{{< kbd >}}Ctrl{{< /kbd >}}",
        "++ctrl+alt+del++",
        r"snake_case_name --dry-run config.toml C:\Users\me %s",
    ],
)
def test_within_a_sentence_it_is_not_sent(kept):
    assert rewritten(f"see {kept} here", str.upper) == f"SEE {kept} HERE"


@pytest.mark.parametrize(
    "kept",
    [
        "\\[\nx = \\frac{a}{b}\n\\]",
        "\\begin{align}\nf &= \\begin{cases} a \\end{cases} \\\\\ng &= y\n\\end{align}",
        '{{< tab header="Go" lang="go" >}}\nprint(x)\n{{< /tab >}}',
        "::: my.module\n    options:\n      show_source: false",
        "*[html]: hyper text",
        "[toc]",
        "> [!tip]",
        "/// note",
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_as_a_block_it_is_not_sent(kept, newline):
    before, after = (f"{word}\n\n{kept}\n\n{word}\n".replace("\n", newline) for word in ("prose", "PROSE"))
    assert rewritten(before, str.upper) == after


@pytest.mark.parametrize(
    "text",
    [
        "from $5 to $10 each",
        "pay 5$, or 10$ later",
        "$5-$9 or $5/$9",
        r"so \(see below\) or \[sic\]",
        "a. x\nb. y",
    ],
)
def test_what_only_resembles_markup_is_prose(text):
    assert rewritten(text, str.upper) == text.upper()


def test_a_lost_bracket_is_a_fault():
    with pytest.raises(Fault, match="lost a square bracket"):
        rewritten("See [[Page|the page]] now.", lambda text: text.replace("]]", ""))


def test_the_words_in_tags_and_the_titles_of_boxes_are_translated(site):
    page = """\
<img src="cat.png" alt="{a}" title='{b}'> `<img alt="a cat">` [1](/a "{b}") [2][r]

{{{{< figure src="cat" caption="{a}" >}}}}

<TabItem value="cat" label="{a}" />

!!! note "{b}"

=== "{a}"

:::tip[{a}]
:::

:::warning {b}
:::

> [!tip] {a}

```
!!! note "a cat"
```

[r]: /r "{a}"
"""
    assert translated(site, page.format(a="a cat", b="mind it")) == page.format(a="A CAT", b="MIND IT")


def test_a_quotation_mark_cannot_end_a_label(site):
    body = """<p><img alt="a cat" title='a cat'></p>"""
    assert translated(site, body, lambda _: """"Tom" & l'ami""") == (
        """<p><img alt="“Tom” &amp; l'ami" title='"Tom" &amp; l’ami'></p>"""
    )


def test_a_label_that_a_wordpress_block_repeats_stays(site):
    block = '<!-- wp:cover {"alt":"a cat"} --><img alt="a cat"><p>%s</p><!-- /wp:cover -->'
    assert translated(site, block % "hi") == block % "HI"


def test_a_copys_links_lead_to_the_other_copies(site):
    links = (
        '[1]({0}/b/) [2][r] <a href="{0}/c.html">3</a> [4](/en/b#x) [5](/en/d) `[6](/en/b)`\n\n[r]: {0}/b.md'
    )
    site.add_page("/en/a", body=links.format("/en"), title="A")
    for path in "/en/b", "/de/c", "/en/d":
        site.add_page(path, body="Text")
    site.model.respond(model(str))
    inputs = GERMAN | {"copyUnder": "/de", "insteadOf": "/en"}
    run = site.run("translator", inputs=inputs, paths=["/en/a", "/en/b"])
    assert site.items(run)["/en/a"].notes == ["Links that still lead to an original: 2."]
    site.apply(run)
    assert site.page("/de/a").fields["body"] == links.format("/de")


def test_a_reworded_heading_keeps_the_anchor_that_another_page_links_to(site):
    site.add_page("/a", body="## Teh hours\n\n## Teh staff\n")
    site.add_page("/b", body="[When](/a#teh-hours)")
    site.model.respond(model(lambda text: text.replace("Teh", "The")))
    (change,) = site.changes(site.run("copy-editor")["changeSetId"])
    assert change.after == '## The hours<a id="teh-hours"></a>\n\n## The staff\n'
