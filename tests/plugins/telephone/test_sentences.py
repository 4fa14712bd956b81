import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk_plugins.telephone.talk.sentences import LONGEST, Sentences


def spoken(pieces):
    sentences = Sentences("Code.")
    return [each for piece in pieces for each in sentences.feed(piece)] + sentences.finish()


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("Yes. Is it 3.5? No!", ["Yes.", "Is it 3.5?", "No!"]),
        ("Ask Dr. Lee, e.g. today. It's Ann's. Go", ["Ask Dr. Lee, e.g. today.", "It's Ann's.", "Go"]),
        (
            "## Hours\n\n1. **Nine. Sharp**\n- `ten`\n> _late_\n\n---",
            ["Hours", "Nine.", "Sharp", "ten", "late"],
        ),
        ("See [this. Page](https://example.com/a_b) ![a cat](c.png).", ["See this. Page a cat."]),
        ("Go to https://www.example.com/a?b=1.", ["Go to example.com."]),
        ("| Day | Hour |\n|---|---|\n| Mon | 9 |", ["Day, Hour", "Mon, 9"]),
        ("Run:\n```sh\nrm x. Then y\n```\nDone.", ["Run:", "Code.", "Done."]),
        ("2 * 3 < 7 &amp; <b>snake_case</b>", ["2 * 3 < 7 & snake_case"]),
        ("42.", ["42."]),
        ("It is 42. Really.", ["It is 42.", "Really."]),
    ],
)
def test_markdown_becomes_sentences_however_it_is_cut(markdown, expected):
    assert spoken([markdown]) == spoken(markdown) == expected


def test_a_pause_releases_only_what_looks_whole():
    sentences = Sentences("Code.")
    assert sentences.feed("Let me") + sentences.pause() + sentences.feed(" look.") == []
    assert sentences.pause() == ["Let me look."]


def test_an_endless_sentence_is_cut_between_words():
    pieces = spoken(["word " * 1000])
    assert " ".join(pieces).split() == ["word"] * 1000
    assert max(map(len, pieces)) <= LONGEST


@given(st.text("ab1 .!\n*_`[]()|<>#~"))
def test_any_text_is_spoken_the_same_whole_or_streamed(text):
    assert spoken(text) == spoken([text])
