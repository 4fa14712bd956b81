import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk.links.anchors import ids_of
from copydesk.links.scanning import Anchors, scan
from support.awkward_links import LINK_OPENERS


def found(text, is_markdown=True):
    return scan("body", text, Anchors(), is_markdown=is_markdown)


@pytest.mark.parametrize(
    ("text", "addresses"),
    [
        ('[a](/a) ![b](b.png "Title") [c](<c d.md>) [e]( /e_(1) )', ["/a", "b.png", "c d.md", "/e_(1)"]),
        ("[![badge](b.svg)](/a) [a [b] c](/b) [over\ntwo lines](/c)", ["b.svg", "/a", "/b", "/c"]),
        ("[![badge](b.svg) and words](/a)", ["b.svg", "/a"]),
        ("[a](/a\\_b?x=1&amp;copy=2&copy=3)", ["/a_b?x=1&copy=2&copy=3"]),
        ("[a][One] [two]\n\n[one]: /1 'T'\n[two]:\n  <2.md>\n[unused]: /3\n[one]: /4", ["/1", "2.md"]),
        ("a[^1]\n\n[^1]: Word\n\n[//]: # (a remark)", []),
        ("<https://a.test/x> (https://b.test/y_(z)).", ["https://a.test/x", "https://b.test/y_(z)"]),
        ("[https://a.test](https://b.test)", ["https://b.test"]),
        (
            '<A HREF=\'/a\'>x</A><a title="a > b href=/no"\n href=/b><img data-src=c src="d">',
            ["/a", "/b", "d"],
        ),
        ('<img srcset="a.png 1x, b,c.png 2x,d.png">', ["a.png", "b,c.png", "d.png"]),
        ('<Link to="/a">x</Link> <a href={"/b"}> <img src={useBaseUrl(\'/c\')} />', ["/a", "/b", "/c"]),
        ("- a\n\n    [b](/b)\n\n        [code](/no)\n\n1. c\n   - d\n\n     [e](/e)", ["/b", "/e"]),
        ("!!! note\n\n    [a](/a)\n\nText.\n\n    [code](/no)\n\n\t[code](/no)", ["/a"]),
        ("<Tabs>\n  <Tab>\n\n    [a](/a)\n\n  </Tab>\n</Tabs>", ["/a"]),
        ("```\n[a](/no)\n```\n~~~~\n~~~\n[a](/no)\n~~~~\n[a](/a)\n```\n[a](/no)", ["/a"]),
        ("> ```\n> [a](/no)\n\n[a](/a)\n\n- ```\n  [a](/no)\n  ```\n\n[b](/b)", ["/a", "/b"]),
        ("`[a](/no)` ``a ` [a](/no)`` [`a`](/a) a ` b\n\n[b](/b) `", ["/a", "/b"]),
        ("\\[a](/no) [a\\](/no) [a]()", []),
        ("<!-- [a](/no) --> {/* [a](/no) */} {# [a](/no) #} <code>[a](/no)</code> [a](/a)", ["/a"]),
        ('{% raw %}{% page "no" %}{% endraw %}{%- comment -%}[a](/no){% endcomment %}[a](/a)', ["/a"]),
        ("{% highlight md %}[a](/no){% endhighlight %} {{< highlight md >}}[a](/no){{< /highlight >}}", []),
        ('[code](/a) {{</* ref "no" */>}} {% include "x.html" %} [/code]', ["/a"]),
    ],
)
def test_links_are_found_and_code_is_not(text, addresses):
    assert [target.address for target in found(text)] == addresses


@pytest.mark.parametrize(
    ("destination", "form", "address"),
    [
        ('{% page "a/b/#c" %}', "rooted", "a/b/#c"),
        ("{%-page\n>   'a' -%}#b", "rooted", "a#b"),
        ("{{ site.baseurl }}{% link _docs/a b.md %}", "rooted", "_docs/a b.md"),
        ("{% post_url 2020-01-02-a %}", "post", "2020-01-02-a"),
        ("{{site.url}}{{ site.baseurl }}/a/", "rooted", "/a/"),
        ("{{ 'a/' | relative_url }}", "rooted", "a/"),
        ('{{ "/a/" | prepend: site.baseurl }}', "rooted", "/a/"),
        ('{{ "../a/" | url }}', "url", "../a/"),
        ('{{< ref "a.md#b" >}}', "ref", "a.md#b"),
        ('{{% relref path="a" lang="de" %}}', "ref", "a"),
        ("{{< relref a.md >}}", "ref", "a.md"),
        ("{{ post.url | relative_url }}", "computed", ""),
        ("/a/{{ name }}/", "computed", ""),
        ("{% page next %}", "computed", ""),
        ("{% link {{ page.file }} %}", "computed", ""),
        ("{{ '/a' | append: name | relative_url }}", "computed", ""),
    ],
)
@pytest.mark.parametrize("link", ["[a](%s)", '<a href="%s">', "[a]\n\n[a]: %s"])
def test_template_tags_are_read_wherever_a_destination_is(link, destination, form, address):
    [target] = found(link.replace("%s", destination))
    assert (target.form, target.address, target.written) == (form, address, " ".join(destination.split()))


def test_html_is_not_read_as_markdown():
    body = (
        '<!-- wp:image {"href":"/no"} --><a href="/a">[b](/no) `</a><!-- /wp:image -->\n\n'
        '    <a href="/b">`</a>[video src="/c.mp4"][code]<a href="/no">[/code]<pre><a href="/no"></pre>'
    )
    assert [(t.line, t.address) for t in found(body, False)] == [(1, "/a"), (3, "/b"), (3, "/c.mp4")]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_through_code_and_wrapped_tags(end):
    text = '```\nx\n```\n[a]({% page\n"a" %})\n\n{% page "b" %} <a href={url}>'.replace("\n", end)
    assert [(t.line, t.form) for t in found(text)] == [(4, "rooted"), (7, "rooted"), (7, "computed")]


@pytest.mark.parametrize(
    ("text", "has", "lacks"),
    [
        ("## Q & A: what's new?", ["q--a-whats-new", "q-a-whats-new", "q-and-a-whats-new"], ["q"]),
        ("# A\n# A\n<h2>A</h2>", ["a", "a-1", "a-2", "a_1"], ["a-3"]),
        ("## 1. Über [uns](/x) ##", ["1-über-uns", "1-uber-uns", "1-ueber-uns", "ber-uns"], []),
        ("## The `<a>` _tag_ my_name", ["the-a-tag-my_name"], []),
        ("Title\n=====\n\n> ## हिन्दी पाठ", ["title", "हिन्दी-पाठ"], []),
        ("## Set up {#own}\n\nText\n{: .note #other }", ["own", "other"], ["set-up"]),
        ('<a name="a b"></a><div id=c><pre id="d">id="no"</pre>', ["a b", "c", "d"], ["no"]),
        ("a[^x]\n\n[^x]: Note", ["fn:x", "fn1", "fnref:1", "user-content-fn-x"], ["fn2"]),
        (
            "```\n# Code\n```\n<!--\n# Hidden\n-->\n{% raw %}\n# Raw\n{% endraw %}",
            ["raw"],
            ["code", "hidden"],
        ),
    ],
)
def test_anchors_are_those_of_every_common_generator(text, has, lacks):
    scan("body", text, anchors := Anchors(), is_markdown=True)
    assert [name for name in [*has, *lacks] if name in ids_of(anchors).known] == has


def test_openers_that_never_close_hide_no_earlier_link():
    for opener in LINK_OPENERS:
        assert found("[a](/a)\n\n" + opener * (10_000 // len(opener)))[0].address == "/a", opener


@given(
    st.lists(st.sampled_from([*LINK_OPENERS, ")", "]", ">", "%}", "}}", "-->"]), max_size=30), st.booleans()
)
def test_any_text_can_be_scanned(parts, is_markdown):
    text = "".join(parts)
    targets = scan("body", text, anchors := Anchors(), is_markdown=is_markdown)
    assert all(1 <= target.line <= text.count("\n") + 1 for target in targets)
    assert "\x00" not in "".join([*ids_of(anchors).known, *(target.address for target in targets)])
