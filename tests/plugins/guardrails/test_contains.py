import unicodedata

import pytest

from copydesk import InvalidInput


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("falcon", "FALCON and Falcons", ["FALCON", "Falcon"]),
        ("a.b (c)", "axb (c) a.b (c)", ["a.b (c)"]),
        ("strasse", "Große Straße 1", ["Straße"]),
        ("Straße", "STRASSE", ["STRASSE"]),
        ("key", "ß ﬃ İ" * 40 + " key.", ["key"]),
        ("istanbul", "in İstanbul.", ["İstanbul"]),
        ("of", "oﬃce", ["oﬃ"]),
        ("s", "ß", ["ß"]),
        ("red kite", "red\r\n  kite, red\u00a0kite, redkite", ["red\r\n  kite", "red\u00a0kite"]),
        ("red\u202f kite", "red kite", ["red kite"]),
        (" art ", "party  art\n\n", [" art\n"]),
        ("café", "cafe\u0301! CAFÉ cafe", ["cafe\u0301", "CAFÉ"]),
        ("cafe\u0301", "café", ["café"]),
        ("cafe", "café cafe\u0301", []),
        ("한", unicodedata.normalize("NFD", "하 한"), [unicodedata.normalize("NFD", "한")]),
        ("하", unicodedata.normalize("NFD", "한"), []),
    ],
)
def test_the_phrase_is_found_as_it_is_written_in_the_text(rule, phrase, text, found):
    assert rule("contains", searchPattern=phrase).found(text) == found


def test_spans_are_exact_wherever_the_phrase_stands(rule):
    looking = rule("contains", searchPattern="Émile Strauß")
    for lead in range(100):
        text = ("ße\u0301" * 50)[:lead] + "E\u0301mile STRAUSS, ß"
        assert looking.spans(text) == [(lead, lead + 14)]


def test_case_can_matter(rule):
    looking = rule("contains", searchPattern="Café", ignoreCase=False)
    assert looking.found("café Cafe\u0301") == ["Cafe\u0301"]


@pytest.mark.parametrize("phrase", ["", " \n", "x" * 1001])
def test_an_unusable_phrase_is_a_fault_of_its_field(rule, phrase):
    with pytest.raises(InvalidInput) as refusal:
        rule("contains", searchPattern=phrase)
    assert list(refusal.value.errors) == ["searchPattern"]
