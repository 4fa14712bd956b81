import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk_plugins.telegram import splitting
from copydesk_plugins.telegram.formatting import from_markdown
from copydesk_plugins.telegram.splitting import split
from copydesk_plugins.telegram.styled import plain


def marked(piece):
    """Each entity's kind and words, read as Telegram would."""
    units = piece.text.encode("utf-16-le")
    return [
        (
            type(each).__name__.removeprefix("MessageEntity"),
            units[2 * each.offset : 2 * (each.offset + each.length)].decode("utf-16-le"),
        )
        for each in piece.entities()
    ]


def pieces(markdown):
    return list(split(from_markdown(markdown)))


@pytest.mark.parametrize(
    ("markdown", "text", "entities"),
    [
        ("😀 **a *b*** ~~c~~", "😀 a b c", [("Bold", "a b"), ("Italic", "b"), ("Strike", "c")]),
        ("# Hours\nOpen\nlate\n\n---", "Hours\n\nOpen\nlate\n\n———", [("Bold", "Hours")]),
        ("**a `b` c**", "a b c", [("Bold", "a"), ("Code", "b"), ("Bold", " c")]),
        ("> a\n>\n> > b\n\nc", "a\n\nb\n\nc", [("Blockquote", "a\n\nb")]),
        ("Do:\n\n3. a\n   - b\n4. c\n\nEnd", "Do:\n\n3. a\n   • b\n4. c\n\nEnd", []),
        ("```\n  x = **1** @ann\n```", "  x = **1** @ann", [("Pre", "  x = **1** @ann")]),
        ("| a | b |\n|-|-|\n| 1 | 2 |", "a | b\n1 | 2", [("Bold", "a"), ("Bold", "b")]),
        ("<b>a</b> snake_case_name 2 * 3 \\* ||x||", "<b>a</b> snake_case_name 2 * 3 * ||x||", []),
        ("[bank.example](https://evil.example)", "bank.example (https://evil.example)", []),
        ("[Ann](tg://user?id=1) ![A cat](/cat.png)", "Ann (tg://user?id=1) A cat (/cat.png)", []),
        (
            "<https://a.example> [https://b.example](https://b.example)",
            "https://a.example https://b.example",
            [],
        ),
        ("Ask @ann or &#64;*bob*", "Ask @ann or @bob", [("Code", "@ann"), ("Code", "@bob")]),
        ("ann@example.com https://example.com/@ann", "ann@example.com https://example.com/@ann", []),
        ("a\0b\ud800", "a\ufffdb\ufffd", []),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_markdown_becomes_text_and_entities(markdown, text, entities):
    (piece,) = pieces(markdown)
    assert (piece.text, marked(piece)) == (text, entities)


def test_a_long_code_block_is_cut_between_lines_and_keeps_its_language_and_indent():
    first, second = pieces("```python title\n" + "    print('hello')\n" * 300 + "```")
    assert first.text.split("\n") + second.text.split("\n") == ["    print('hello')"] * 300
    assert [each.language for each in first.entities() + second.entities()] == ["python"] * 2


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("word " * 600 + "end\n\n" + "A line.\n" * 300, "end"),
        ("word " * 600 + "end\n" + "A line. " * 300, "end"),
        ("word " * 600 + "end. " + "word " * 600, "end."),
        ("Title\n\n" + "words " * 1000, "words"),
        ("很好。" * 2000, "。"),
        ("👩‍👩‍👧" * 511 + "x" + "👩‍👩‍👧" * 100, "x"),
    ],
    ids=["paragraph", "line", "sentence", "word", "Chinese", "emoji"],
)
def test_a_cut_is_made_at_the_best_place(text, ending):
    first, _ = split(plain(text))
    assert first.text.endswith(ending)


def test_the_limit_is_in_utf16_units():
    assert [[len(each.text) for each in split(plain("😀" * n))] for n in (2048, 2049)] == [[2048], [2048, 1]]


def test_no_piece_has_more_entities_than_telegram_heeds():
    assert [len(each.entities()) for each in pieces("@ann " * 250)] == [100, 100, 50]


@pytest.mark.parametrize("markdown", ["*" * 3000 + "a" + "*" * 3000, "[" * 3000 + "a", "a" + "\u0301" * 9000])
def test_absurd_text_still_goes(markdown):
    assert "a" in "".join(each.text for each in pieces(markdown))


BITS = ["**", "*", "`", "```\n", "~~", "> ", "- ", "1. ", "# ", "\n", "\n\n", " ", "    ", "|", "\n|-|\n"]
BITS += ["[", "](", ")", "![", "<", ">", "😀", "é", "word", ". ", "@ann", "https://a.example"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(BITS), max_size=80).map("".join))
def test_pieces_fit_and_every_character_keeps_its_style(markdown):
    def styles_of(text):
        spans = text.spans()
        visible = ((place, each) for place, each in enumerate(text.text) if not each.isspace())
        return [(each, {s.style for s in spans if s.start <= place < s.end}) for place, each in visible]

    with pytest.MonkeyPatch.context() as small:
        small.setattr(splitting, "MAX_UNITS", 16)
        small.setattr(splitting, "MAX_ENTITIES", 5)
        cut = pieces(markdown)

    assert [each for piece in cut for each in styles_of(piece)] == styles_of(from_markdown(markdown))
    for piece in cut:
        assert 0 < len(piece.text.encode("utf-16-le")) <= 32
        assert len(piece.entities()) <= 5
        assert all(words and words == words.rstrip() for _, words in marked(piece))
