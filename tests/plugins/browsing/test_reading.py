"""Addresses, charsets and trimming, which need no server."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import Cancellation, InvalidInput
from copydesk_plugins.browsing import trimming
from copydesk_plugins.browsing.addresses import Address
from copydesk_plugins.browsing.charsets import text_of
from copydesk_plugins.browsing.transfer import Deadline
from copydesk_plugins.browsing.trimming import trimmed


def trim(html, whole=False):
    return trimmed(html, Address.of("https://shop.test/a/b"), Deadline(60, Cancellation()), whole=whole)


@pytest.mark.parametrize(
    ("written", "spelled"),
    [
        ("shop.test", "https://shop.test/"),
        ("shop.test:8443/a", "https://shop.test:8443/a"),
        (" <HTTP://Shop.Test:80/a/../b c?d=é#e> ", "http://shop.test/b%20c?d=%C3%A9#e"),
        ("//bücher.test/%61%2f|", "https://xn--bcher-kva.test/a%2F%7C"),
        ("http://[::1]:81", "http://[::1]:81/"),
    ],
)
def test_an_address_has_one_spelling(written, spelled):
    assert str(Address.of(written)) == str(Address.of(spelled)) == spelled


@pytest.mark.parametrize(
    "written",
    [
        "",
        "file:///notes.txt",
        "chrome://version",
        "javascript:alert(1)",
        "view-source:http://shop.test",
        "http://me:pw@shop.test",
        "me@shop.test",
        "http://",
        "http://shop.test:0",
        "http://shop.test:99999",
        "http://shop.test%2f.other.test",
        "the shop's page",
        pytest.param("http://shop.test/" + "a" * 4000, id="long"),
    ],
)
def test_what_is_no_plain_web_address_is_refused(written):
    with pytest.raises(InvalidInput):
        Address.of(written)


@pytest.mark.parametrize(
    ("text", "codec", "header"),
    [
        ("“Café” €", "cp1252", "iso-8859-1"),
        ("“Café” €", "cp1252", None),
        ("“Café” €", "utf-8", "iso-8859-1"),
        ("“Café” €", "utf-8", "punycode"),
        ("“Café” €", "utf-8", "nonsense"),
        ("Привет", "utf-8-sig", "koi8-r"),
        ("Привет", "utf-16", "koi8-r"),
        ("<meta charset='windows-1251'>Привет", "cp1251", None),
        ("<meta http-equiv=Content-Type content='text/html; charset=Shift_JIS'>①日本", "cp932", None),
        ("<meta charset=utf-16>Café", "utf-8", None),
        ("<meta charset=utf-8>中文", "gbk", "gb2312"),
    ],
)
def test_text_is_decoded_as_it_was_meant(text, codec, header):
    assert text_of(text.encode(codec), header) == text


def test_a_stray_byte_costs_one_character():
    assert text_of("Café “x”".encode() + b"\xff", "utf-8") == "Café “x”\ufffd"


@pytest.mark.parametrize(
    ("html", "words"),
    [
        ("<header>no</header><p>yes</p><aside>no</aside><div class='x sidebar'>no</div>", "yes"),
        ("<p>no</p><main><header>one</header><nav>no</nav>two</main>", "one two"),
        (
            "<article><header>one</header>two<footer>three</footer></article><footer>no</footer>",
            "one two three",
        ),
        ("<div class=sidebar>no<div role=main>yes</div></div>", "yes"),
        ("<code>a</code><pre><code>b</code></pre>", "`a` b"),
        ("<main></main><script>no()</script><p>yes", "yes"),
        ("<nav>never closed<p>yes", "never closed yes"),
        ("<body style='display:none'><p hidden>no<p>yes<b style='display: none'>no</b>", "yes"),
        ("<div class=menu>soup</div><div hidden=until-found>bread</div>", "soup bread"),
        ("<h2>yes<a href=#yes>¶</a></h2><svg><title>no</title></svg>", "yes"),
        ("<![odd]>fish &amp; chips &#" + "9" * 30 + "R&D", "fish &amp; chips R&amp;D"),
        ("<p hidden>no<h1>one</h1><div>two</div>", "one two"),
        ("<ul><li hidden><p>no<ul><li>no</ul><li>yes</ul>", "yes"),
        ("<table><tr><td>one<tr style='display:none'><td>no<tr><td hidden><b>no<td>two</table>", "one two"),
        ("<p>one</p><div role=tabpanel hidden>two</div>", "one two"),
        pytest.param("<p>…</p><div hidden>" + "yes " * 99, "… " + "yes " * 98 + "yes", id="streamed"),
        pytest.param("<div>" * 20_000 + "yes", "yes", id="deep"),
    ],
)
def test_only_the_content_is_kept(html, words):
    assert " ".join(re.sub("<[^>]*>", " ", trim(html).html).split()) == words


def test_links_are_absolute_and_begin_at_their_words():
    page = trim(
        "<base href=/docs/><a href='x y'><div><h2>Card</h2></div></a><a href=//other.test>Other</a>"
        "<a href='javascript:go()'>Go</a><a href='http://['>Bad</a><a href=#top>Top</a>"
    )
    assert page.links == ["https://shop.test/docs/x%20y", "https://other.test/"]
    assert '<h2><a href="https://shop.test/docs/x%20y">Card' in page.html


def test_hidden_text_is_part_of_the_whole():
    assert "Answer" in trim("<p>Question</p><div hidden>Answer</div>", whole=True).html


def test_a_stray_end_tag_leaves_its_table_whole():
    html = trim("<div><font><table><tr><td>a</font></div><td>b</table>").html
    assert "<table><tr><td>a</td><td>b</td></tr></table>" in html


def test_a_parameter_is_no_entity():
    page = trim("<a href='?a=1&region=2&copy=3&amp;timestamp=4'>&copy 2030</a>")
    assert page.links == ["https://shop.test/a/b?a=1&region=2&copy=3&timestamp=4"]
    assert "© 2030" in page.html


@pytest.mark.parametrize(
    "html", ["<meta http-equiv=Refresh content=\"0; URL='/new'\">", "<frameset><frame src=/new></frameset>"]
)
def test_a_page_that_only_leads_on_gives_the_link(html):
    assert '<a href="https://shop.test/new">The page goes on here</a>' in trim(html).html


@pytest.mark.parametrize(
    ("limit", "html"),
    [
        ("MAX_TAGS", "<p>" * 101),
        ("MAX_TAG_CHARACTERS", "<a b " * 30_000),
        ("MAX_LINK_CHARACTERS", "<a href=c>c" * 9),
    ],
    ids=["tags", "endless-tag", "links"],
)
def test_markup_that_would_take_the_memory_is_refused(monkeypatch, limit, html):
    monkeypatch.setattr(trimming, limit, 100)
    with pytest.raises(InvalidInput, match="too many tags"):
        trim(html)


def test_long_pictures_scripts_and_comments_are_no_endless_tag():
    long = "A" * 1_200_000
    html = f"<img src='data:image/png;base64,{long}'><script>{long}</script><!--{long}--><p>yes"
    assert "yes" in trim(html).html


BITS = [*"<>;'\"[:%é\ud800\0px ", "</", "<![", "<!--", "-->", "&#", "//", "main", "nav", "http:"]


@given(st.lists(st.sampled_from([*BITS, "<a href=", "<base href="])).map("".join))
def test_any_markup_can_be_trimmed(html):
    assert all(str(Address.of(link)) == link for link in trim(html).links)
