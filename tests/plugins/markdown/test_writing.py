import codecs

import pytest

from copydesk import InvalidInput
from copydesk_plugins.markdown import register_formats

markdown, _ = register_formats()


def edited(data, *, without=(), **changes):
    fields = {name: value for name, value in (markdown.read(data) | changes).items() if name not in without}
    written = markdown.write(fields, data)
    assert markdown.read(written) == fields
    return written


def edited_source(source, fence="---", **changes):
    page = edited(f"{fence}\n{source}\n{fence}\nText\n".encode(), **changes).decode()
    return page.removeprefix(f"{fence}\n").removesuffix(f"\n{fence}\nText\n")


def test_a_new_page():
    fields = {"title": "Hours", "tags": ["a", "b"], "body": "Text\n"}
    assert markdown.write(fields, None) == b"---\ntitle: Hours\ntags:\n  - a\n  - b\n---\nText\n"
    assert markdown.write({"body": "Text\n"}, None) == b"Text\n"


@pytest.mark.parametrize(
    ("source", "value", "expected"),
    [
        ("a:   old   # why\n\n# next\nb: 'x'", "new", "a:   new   # why\n\n# next\nb: 'x'"),
        ("a: 'old'", "it's", "a: 'it''s'"),
        ('a: "old"', "new", 'a: "new"'),
        ("a: old", "Costs: low # 1", 'a: "Costs: low # 1"'),
        ("a: old", "no", 'a: "no"'),
        ("a: old", "12:30", 'a: "12:30"'),
        ("a: old", "one\ntwo", 'a: "one\\ntwo"'),
        ("a: 2024-01-01", "2025-02-02", "a: 2025-02-02"),
        ("a:\nb: 1", "new", "a: new\nb: 1"),
        ("a: # why\nb: 1", "new", "a: new # why\nb: 1"),
        ("a: true", 1, "a: 1"),
        ("a: one two\n  three four", "one 2 three four", "a: one 2\n  three four"),
        ("a: >- # why\n    one two\n    three", "one 2 three", "a: >- # why\n    one 2\n    three"),
        ("a: |\n  one\n  two\n\nb: 1", "one\n2\n", "a: |\n  one\n  2\n\nb: 1"),
        ("a: >-\n  trailing space \nb: 1", "new", "a: >-\n  new\nb: 1"),
        ("a: [x,  'y']", ["x", "z"], "a: [x,  'z']"),
        ('a: ["x"]', ["x", "z"], 'a: ["x", "z"]'),
        ("a: [\n  x, # why\n  w\n]", ["x", "w", "z"], "a: [\n  x, # why\n  w,\n  z\n]"),
        ("a:\n- x # why\n- w", ["v", "x"], "a:\n- v\n- x # why"),
        ("a:\n    - k: 1 # why\n      m: 2", [{"k": 1, "m": 3}], "a:\n    - k: 1 # why\n      m: 3"),
        ("a: # why\n  - x", [], "a: [] # why"),
        ("a: old # why", {"k": ["x"]}, "a: # why\n  k:\n    - x"),
        ("a: &name old\nb: *name", "new", "a: &name new\nb: old"),
        ("b: &b {k: 1}\na:\n  <<: *b", {"k": 2}, "b: &b {k: 1}\na:\n  <<: *b\n  k: 2"),
        ("a: first\na: old", "new", "a: first\na: new"),
        ("é: 😀\na: old", "new", "é: 😀\na: new"),
        ("b: 1\n# end", "new", "b: 1\n# end\na: new"),
        ("  b: 1", "new", "  b: 1\n  a: new"),
        ("# only a comment", "new", "# only a comment\na: new"),
    ],
)
def test_a_yaml_edit_keeps_the_layout(source, value, expected):
    assert edited_source(source, a=value) == expected


@pytest.mark.parametrize(
    ("source", "value", "expected"),
    [
        ("a  =  'old'  # why\nb=1", "new", "a  =  'new'  # why\nb=1"),
        ("a = 'old'", "it's", 'a = "it\'s"'),
        ("a = 2024-01-01", "2025-02-02", "a = 2025-02-02"),
        ('a = """\nold\n"""', "new\n", 'a = """\nnew\n"""'),
        ("a = [\n  'x', # why\n  'y',\n]", ["x", "z"], "a = [\n  'x', # why\n  'z',\n]"),
        ("b = 1\n\n# why\n[c]\nd = 2", "new", 'b = 1\na = "new"\n\n# why\n[c]\nd = 2'),
        ("[c]\nd = 2", "new", 'a = "new"\n[c]\nd = 2'),
        ("[a]\n  k = 1 # why", {"k": 2}, "[a]\n  k = 2 # why"),
        ("a.k = 1\nb = 2", {}, "b = 2\na = {}"),
        ("[[a]]\nk = 1", [{}], "[[a]]"),
        ("[[c]]\n[d]\n[[c]]", 1, "a = 1\n[[c]]\n[d]\n[[c]]"),
    ],
)
def test_a_toml_edit_keeps_the_layout(source, value, expected):
    assert edited_source(source, "+++", a=value) == expected


def test_json_front_matter_stays_json():
    written = edited(b'{\n  "a": "old",\n  "b": [1]\n}\nText', a="new", c={"k": "v"})
    assert written == b'{\n  "a": "new",\n  "b": [1],\n  "c": {"k": "v"}\n}\nText'


def test_removing_a_key_keeps_the_comments_around_it():
    assert edited_source("# one\na:\n  - x\n# two\nb: 1", without=["a"]) == "# one\n# two\nb: 1"


def test_the_order_of_the_fields_does_not_matter():
    data = b"---\na: 1.0\nb: 2\n---\nText"
    assert markdown.write({"body": "Text", "b": 2, "a": 1}, data) == data


def test_a_page_without_front_matter_gains_it_and_loses_it_again():
    described = edited(b"# Hours\r\n", description="When")
    assert described == b"---\r\ndescription: When\r\n---\r\n# Hours\r\n"
    assert edited(described, without=["description"]) == b"# Hours\r\n"


def test_empty_fences_stay():
    assert edited(b"---\n---\nText", body="New") == b"---\n---\nNew"


def test_a_body_that_looks_like_front_matter_gets_fences_above_it():
    assert edited(b"Text", body="---\na: 1\n---\n") == b"---\n---\n---\na: 1\n---\n"


def test_a_body_starts_below_a_closing_fence_that_ended_the_file():
    assert edited(b"---\na: 1\n---", body="Text") == b"---\na: 1\n---\nText"


def test_a_key_called_body_can_be_edited():
    assert edited_source("body: wide", front_matter_body="narrow") == "body: narrow"


def test_each_line_keeps_its_own_line_end():
    written = edited(b"---\r\na: 1\n---\r\none\ntwo\r\nthree\n", b=2, body="zero\none\n2\nthree\n")
    assert written == b"---\r\na: 1\nb: 2\n---\r\nzero\r\none\n2\r\nthree\n"


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be"), (b"", "utf-16-le"), (b"", "cp1252")],
)
def test_the_encoding_is_kept(mark, encoding):
    written = edited(mark + "Café\n".encode(encoding), title="Thé")
    assert written == mark + "---\ntitle: Thé\n---\nCafé\n".encode(encoding)


def test_a_windows_file_becomes_utf_8_when_it_must():
    assert edited("Café\n".encode("cp1252"), body="Café 東京\n") == "Café 東京\n".encode()


@pytest.mark.parametrize(
    ("fields", "original", "complaint"),
    [
        ({"body": 3}, None, "must be text"),
        ({"body": "a\r\nb"}, None, "carriage return"),
        ({"body": "a\0"}, None, "NUL"),
        ({"score": float("nan")}, None, "'score'"),
        ({"title": "\ud800"}, None, "'title'"),
        ({"tags": {"a"}}, None, "'tags'"),
        ({"notes": "a" * 300_000}, None, "longer than 250,000"),
        ({"a": None}, b"+++\n+++\n", "TOML front matter cannot hold null"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(fields, original, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        markdown.write(fields, original)
