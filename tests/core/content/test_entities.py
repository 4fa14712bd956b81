import html
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import unescape_html
from copydesk_plugins.documents.markup import html_blocks

ENDLESS = f"&#{'9' * 5000};"
ROOT = Path(__file__).parents[3]


@given(st.lists(st.sampled_from(["&", "&#", "#", ";", "x", "amp", "0", "00000000", "233", "1114111"])))
def test_references_are_read_as_the_standard_library_reads_them(pieces):
    assert unescape_html("".join(pieces)) == html.unescape("".join(pieces))


@pytest.mark.parametrize(
    ("digits", "shown"), [("9" * 5000, "\ufffd"), ("0" * 5000 + "233", "é")], ids=["large", "padded"]
)
def test_an_endless_number_is_read_as_a_browser_reads_it(digits, shown):
    assert unescape_html(f"a&#{digits};b &#{digits} c") == f"a{shown}b {shown} c"


def test_a_web_page_is_converted_despite_an_endless_number():
    blocks = html_blocks(f'<p title="{ENDLESS}">Fish {ENDLESS} &amp; chips</p>', with_links=True)
    assert blocks[-1] == "Fish \ufffd & chips"


def test_nothing_else_calls_the_function_that_raises():
    call = re.compile(r"\bhtml\.unescape\(|from html import .*\bunescape\b")
    modules = [module for package in ROOT.glob("*/copydesk*/") for module in package.rglob("*.py")]
    assert [module.name for module in modules if call.search(module.read_text())] == ["entities.py"]
