"""Python refuses to read a number of thousands of digits, and a page may hold one in `&#…;`."""

from copydesk_plugins.alt_text.spots import spots_in
from copydesk_plugins.reporter.reading import Quotable
from copydesk_plugins.wordpress.live.answers import visible_text
from support.rewriting import rewritten

ENDLESS = f"&#{'9' * 5000};"


def test_an_image_is_found_beside_one():
    assert [spot.source for spot in spots_in(f'<img src="a.png" title="{ENDLESS}">')] == ["a.png"]


def test_a_quote_is_found_across_one():
    assert Quotable(f"Fish {ENDLESS} chips").holds("fish, chips")


def test_a_heading_that_holds_one_is_rewritten():
    text = f'## Our <b title="{ENDLESS}">hours</b> `{ENDLESS}`\n'
    assert rewritten(text, lambda shown: shown.replace("Our", "The")) == text.replace("Our", "The")


def test_an_answer_of_wordpress_is_read_despite_one():
    assert visible_text(f"<p>Fish {ENDLESS} chips</p>") == "Fish \ufffd chips"
