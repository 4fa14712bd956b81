import difflib
import json
import tomllib
from contextlib import suppress

import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk import InvalidInput
from copydesk_plugins.markdown import register_formats

markdown, _ = register_formats()
quick = settings(max_examples=100, derandomize=True, database=None, deadline=None)

YAML = """\
---
# The front page
title:   'Opening hours'   # shown in the menu
date: 2024-03-01
summary: >-
  We open late
  on Thursdays.

poem: |+
  one

wrapped: "a long
  line"
empty:
tags: [one, "two" , {three: 3}]
more: [
  a, # first
  b,
]
base: &base
  size: 1
  links:
  - text: Home   # first
    url: /
  # between
  - - nested
    - &word word
  -
    late: *word
derived:
  <<: *base
  size: 2
# The end
---
Text
"""
TOML = '''\
+++
# The front page
title  = 'Opening hours'  # shown in the menu
date = 2024-03-01
tags = [
  "one", # first
  "two",
]
poem = """
[one]
"""
author.name = "Desk"
point = { x = 1, y = 2 }

[params]
  wide = true
  [params.colours]
  ink = "blue"

[[links]]
text = "Home"

[[links]]
text = "Help"
+++
Text
'''
JSON = '{\n  "title": "Hours",\n  "tags": ["a", {"b": []}],\n  "n": 1\n}\nText\n'
PAGES = [YAML, TOML, JSON, "Text\n", "", "---\n---\n\nText"]

awkward = st.sampled_from([*"-:#'\"[]{},&*!|>%?\\ \t\n\x85é", "---", "+++", "no", "1", "<<", "body", "word"])
texts = st.lists(awkward, max_size=5).map("".join) | st.text(max_size=8)
scalars = texts | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(-1e30, 1e30)
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)
bodies = texts.filter(lambda text: "\r" not in text and "\0" not in text)


@st.composite
def saved(draw, pages):
    """A page in any encoding, with mixed line ends."""
    ends = draw(st.lists(st.sampled_from(["\n", "\r\n"]), min_size=1, max_size=3))
    *lines, last = draw(st.sampled_from(pages)).split("\n")
    text = "".join(line + ends[index % len(ends)] for index, line in enumerate(lines)) + last
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


def changed(draw, value):
    """The value, with one thing somewhere inside it added, removed or replaced."""
    if not isinstance(value, dict | list):
        return draw(values)
    value = value.copy()
    keys = list(value if isinstance(value, dict) else range(len(value)))
    action = draw(st.sampled_from(["enter", "enter", "replace", "remove", "add"])) if keys else "add"
    if action == "add" and isinstance(value, list):
        value.insert(draw(st.integers(0, len(value))), draw(values))
    elif action == "add":
        value[draw(texts)] = draw(values)
    elif action == "remove":
        del value[draw(st.sampled_from(keys))]
    else:
        key = draw(st.sampled_from(keys))
        value[key] = changed(draw, value[key]) if action == "enter" else draw(values)
    return value


@quick
@given(saved(PAGES))
def test_an_unedited_page_is_written_byte_for_byte(page):
    assert markdown.write(markdown.read(page), page) == page


@quick
@given(saved(PAGES), st.data())
def test_any_edits_read_back_exactly(page, data):
    for _ in range(3):
        fields = changed(data.draw, changed(data.draw, markdown.read(page))) | {"body": data.draw(bodies)}
        page = markdown.write(fields, page)
        assert markdown.read(page) == fields


@quick
@given(st.sampled_from([YAML, TOML, "Text\n", "---\n---\n\nText"]), values)
def test_a_new_key_is_one_insertion_and_removing_it_restores_the_file(page, value):
    original = page.encode()
    fields = markdown.read(original)
    written = markdown.write(fields | {"added": value}, original)
    lines = difflib.SequenceMatcher(None, original.splitlines(True), written.splitlines(True), False)
    assert [edit for edit, *_ in lines.get_opcodes() if edit != "equal"] == ["insert"]
    assert markdown.write(fields, written) == original


@quick
@given(values)
def test_other_parsers_read_what_was_written(value):
    def source(page):
        written = markdown.write({"key": value, "body": ""}, page.encode()).decode()
        return written.partition("\n")[2][:-4]

    assert yaml.safe_load(source("---\nkey: old\n---\n")) == {"key": value}
    assert tomllib.loads(source("+++\nkey = 'old'\n+++\n")) == {"key": value}
    assert json.loads(source('---json\n{"key": "old"}\n---\n')) == {"key": value}


@quick
@given(st.sampled_from([YAML, TOML, JSON]), st.integers(0, len(YAML)), st.integers(0, 5), texts)
def test_a_damaged_page_is_refused_or_can_be_edited(page, position, length, damage):
    position %= len(page)
    damaged = (page[:position] + damage + page[position + length :]).encode()
    fields = None
    with suppress(InvalidInput):
        fields = markdown.read(damaged) | {"title": "New", "added": "x"}
    if fields:
        assert markdown.read(markdown.write(fields, damaged)) == fields
