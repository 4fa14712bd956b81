from hypothesis import given
from hypothesis import strategies as st

from copydesk_plugins.terminal.text import harmless
from copydesk_plugins.terminal.widgets.markdown import passages, rendered

PIECES = [
    *(
        "\n",
        "\n\n",
        "word ",
        "漢字",
        "\t",
        "\u2028",
        "\x1b[2J",
        "&#27;",
        "<http://localhost/%1B>",
        "[/]",
        "<b>",
    ),
    *(
        "# ",
        "> ",
        "> " * 30,
        "- ",
        "999999999. ",
        "    ",
        "```",
        "```python\n",
        "`",
        "**",
        "~~",
        "---\n",
        "\\",
    ),
    *("|a|b|\n|-|-|\n", "|", "[a](", "![a](b)", "![", ")", "]", "http://localhost/'\""),
]
sources = st.lists(st.sampled_from(PIECES), max_size=25).map("".join).map(harmless)


@given(sources, st.sampled_from([1, 20, 76]))
def test_any_half_written_reply_is_drawn_without_control_characters(source, width):
    text = rendered(source, width).plain
    assert harmless(text) == text


@given(sources)
def test_passages_lose_nothing(source):
    assert "".join(passages(source, 10)) == source


def test_a_block_is_never_cut():
    code = "```\none\n\ntwo\n\nthree\n```\n\n"
    assert passages(f"Before it.\n\n{code}After it.\n\nLast", 5) == [
        "Before it.\n\n",
        code,
        "After it.\n\nLast",
    ]
