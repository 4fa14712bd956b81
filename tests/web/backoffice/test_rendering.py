import re

import pytest

from copydesk_web.backoffice.rendering import MAX_CHARACTERS, page_html, reply_html

HOSTILE = [
    "![x](https://outside.example/a.png)",
    "![x][r]\n\n[r]: //outside.example/a.png",
    '<img src="https://outside.example/a.png" onerror="alert(1)" srcset="https://outside.example/b 2x">',
    '<p style="background:url(https://outside.example/a)" id="main" class="notice">x</p>',
    '<a title="<img>" href="javascript:alert(1)">x</a> [y](javascript:alert(1))',
    '<a href="https://x.example/<img>">x</a>',
    "<svg><image href=https://outside.example/a></svg><video poster=https://outside.example/a></video>",
    "<script>alert(1)</script><iframe src=/></iframe><form action=/sign-out><button>x</button></form>",
    '<link rel=stylesheet href=//outside.example><meta http-equiv=refresh content="0;url=/x">',
]


@pytest.mark.parametrize("render", [page_html, reply_html])
@pytest.mark.parametrize("text", HOSTILE)
def test_nothing_runs_or_is_fetched(render, text):
    tags = re.findall(r'<(\w+)((?: [\w-]+="[^"]*")*)>', render(text))
    assert {tag for tag, _ in tags} <= {"p", "a", "span"}
    for _, attributes in tags:
        assert not re.search(r' (?!href=|rel=|title=|class="image-words")[\w-]+="|"javascript:', attributes)


def test_only_the_sites_own_images_are_shown():
    shown = page_html('![A "map"](map.png) ![Logo](https://x.example/l.png)', {"map.png": "/own"}.get)
    assert '<img src="/own" alt="A &#34;map&#34;"' in shown
    assert (shown.count("<img"), ">Logo</span>" in shown) == (1, True)


def test_a_link_to_a_page_opens_that_page_and_not_a_route_of_ours():
    assert 'href="/content/at?path=/sign-out"' in reply_html("[x](/sign-out#top)")


def test_indented_html_is_not_code():
    assert "<pre>" not in page_html("<ul>\n\n    <li>One</li>\n</ul>")


def test_a_long_text_says_that_it_is_cut_and_a_long_reply_loses_nothing():
    text = "word " * (MAX_CHARACTERS // 5) + "<end>"
    assert "Only the first" in page_html(text)
    assert reply_html(text).endswith("<pre>&lt;end&gt;</pre>")


@pytest.mark.parametrize("address", ['{% page "/a/b" %}', '{{< ref "/a/b" >}}', "{{ site.baseurl }}/a/b#top"])
def test_a_link_through_a_templates_tag_is_a_link(address):
    assert re.fullmatch(
        r'<p><a href="/content/at\?path=/a/b"[^>]*>Here</a></p>\n', page_html(f"[Here]({address})")
    )


def test_a_wordpress_caption_is_a_figure():
    assert page_html('<p>A</p>[caption id="x"]Words[/caption]') == "<p>A</p><figure>Words</figure>"
