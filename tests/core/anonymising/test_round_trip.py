import itertools
import json

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from copydesk.anonymising.placeholders import Placeholders
from copydesk.anonymising.stream import RestoredStream

PRIVATE = ["Maria Schmidt", "Schmidt", "Renée", "jo@example.org", "+49 30 1234567", 'the "Q\\7" plan']
AWKWARD = ["NAME_123456", "name 123456", "NAME_", "name", "ID", "IP_1", "_", "\\", "\\n", '"', "7", "123456"]
KNOWN = {"names": ["Maria Schmidt", "Renée"], "always_hide": ['the "Q\\7" plan']}
texts = st.lists(
    st.sampled_from([*PRIVATE, *AWKWARD, " ", "\n", "-", "&amp;", "Ren&eacute;e"]) | st.text(max_size=4),
    max_size=14,
).map("".join)


def streamed(placeholders, pieces, in_json=False):
    sent = []
    stream = RestoredStream(placeholders, sent.append, in_json=in_json)
    for piece in pieces:
        stream.feed(piece)
    stream.finish()
    return sent


@examples(max_examples=400)
@given(texts)
def test_what_is_hidden_comes_back_byte_for_byte(studied, text):
    veil = studied(text, **KNOWN)
    hidden = veil.hide(text)
    veil.placeholders.note_inventions(hidden)
    assert veil.placeholders.restore(hidden) == text
    assert not veil.placeholders.invented


@given(st.dictionaries(texts, st.lists(texts, max_size=2), max_size=3), st.booleans())
def test_json_comes_back_with_the_same_meaning(studied, value, ensure_ascii):
    text = json.dumps(value, ensure_ascii=ensure_ascii)
    veil = studied(text, **KNOWN)
    hidden = json.dumps(json.loads(veil.hide_data(text)))
    assert json.loads(veil.placeholders.restore(hidden, in_json=True)) == value


@given(texts, st.sampled_from(PRIVATE), texts)
def test_nothing_private_is_left_whatever_surrounds_it(studied, before, private, after):
    text = f"{before} ({private}) {after}"
    assert f"({private})" not in studied(text, "Maria Schmidt", **KNOWN).hide(text)


@examples(max_examples=400)
@given(texts, st.sampled_from(["_", "\\_", "\\\\_", " ", ""]), st.lists(st.integers(0, 150)), st.booleans())
def test_a_stream_gives_the_same_however_it_is_split(studied, text, joint, cuts, in_json):
    veil = studied(text, **KNOWN)
    reply = veil.hide(text).replace("_", joint)
    pieces = [reply[start:end] for start, end in itertools.pairwise([0, *sorted(cuts), None])]
    whole = veil.placeholders.restore(reply, in_json=in_json)
    assert "".join(streamed(veil.placeholders, pieces, in_json)) == whole
    assert "".join(streamed(veil.placeholders, reply, in_json)) == whole


def test_a_stream_holds_back_only_what_could_be_one_of_its_placeholders():
    placeholders = Placeholders(b"key")
    name = placeholders.issue("NAME", "Maria")
    pieces = ["EMAIL_", "Hello", " NA", name[2:7], name[7:], "!", " NAME_0", " then"]
    assert streamed(placeholders, pieces) == ["EMAIL_", "Hello", " ", "Maria!", " NAME_0", " the", "n"]


@pytest.mark.parametrize("spelling", ["name_{}", "Name {}", "NAME\\_{}", "NAME-{}", "NAME{}"])
def test_a_mangled_placeholder_is_restored(spelling):
    placeholders = Placeholders(b"key")
    digits = placeholders.issue("NAME", "Maria").removeprefix("NAME_")
    assert placeholders.restore(f"**{spelling.format(digits)}**'s") == "**Maria**'s"


def test_text_that_holds_a_real_placeholder_keeps_it(studied):
    usual = studied("jo@example.org").hide("jo@example.org")
    text = f"{usual} is not jo@example.org"
    veil = studied(text)
    hidden = veil.hide(text)
    assert hidden.count(usual) == 1
    assert veil.placeholders.restore(hidden) == text


def test_values_whose_numbers_clash_stay_apart():
    placeholders, values = Placeholders(b"key"), [f"{n}@example.org" for n in range(5000)]
    assert [placeholders.restore(placeholders.issue("EMAIL", each)) for each in values] == values


def test_only_what_is_meant_as_a_placeholder_counts_as_invented():
    placeholders = Placeholders(b"key")
    placeholders.avoid_those_in("ID_7")
    placeholders.note_inventions("NAME_1, email\\_12345, ID_7, phone 123456, FIRST_NAME_2, user_id_3")
    assert placeholders.invented == {"NAME_1", "EMAIL_12345"}
