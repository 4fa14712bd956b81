import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk import InvalidInput
from copydesk_plugins.markdown import register_formats

_, data_file = register_formats()

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(25))


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("a: 1\nbody: Text", {"a": 1, "body": "Text"}),
        ("---\n- a\n- b\n---\n", {"_value": ["a", "b"]}),
        ("Words\n...\n# End\n", {"_value": "Words"}),
        ("body: [a]\n", {"_value": {"body": ["a"]}}),
        ("_value: 1\n", {"_value": {"_value": 1}}),
        ("'': 1\n", {"_value": {"": 1}}),
        ("# Nothing yet\n---\n", {}),
        ("", {}),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_reading(text, fields, encoding):
    data = text.replace("\n", "\r\n").encode(encoding)
    assert data_file.read(data) == fields
    assert data_file.write(fields, data) == data


@pytest.mark.parametrize(
    ("text", "fields", "expected"),
    [
        ("# A\nb: 'x'  # B\na: 1", {"a": 2, "b": "y"}, "# A\nb: 'y'  # B\na: 2"),
        ("---\na: 1\n...\n", {"a": 1, "b": 2}, "---\na: 1\nb: 2\n...\n"),
        ("# A\n- a\n\n# C\n- c\n", {"_value": ["a", "b", "c"]}, "# A\n- a\n- b\n\n# C\n- c\n"),
        ("# A\n- a\n", {"_value": []}, "# A\n[]\n"),
        ("[a, b] # A\n", {"_value": ["b"]}, "[b] # A\n"),
        ("'a' # A\n", {"_value": "b"}, "'b' # A\n"),
        ("- a\n", {"a": 1}, "a: 1\n"),
        ("---\n", {"_value": [1]}, "---\n- 1\n"),
    ],
)
def test_an_edit_changes_only_its_values(text, fields, expected):
    assert data_file.write(fields, text.encode()).decode() == expected


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a: 1\n---\nb: 2\n", "Line 2: the file holds a second YAML document. Put each document in a file"),
        ("a: [1\n", "Line 1: the file is not valid YAML"),
        (LAUGHS, "repeats too much through aliases"),
        ("[" * 100, "nested more than 32 deep"),
        ("- a\n" * 250_001, "longer than 1,000,000 characters"),
    ],
    ids=range(5),
)
def test_what_cannot_be_read(text, reason):
    with pytest.raises(InvalidInput, match=reason):
        data_file.read(text.encode())


@pytest.mark.parametrize(
    ("fields", "reason"),
    [({"_value": [], "a": 1}, "no place for 'a'"), ({"_value": {"a": 1}}, "Make each key")],
)
def test_what_cannot_be_written(fields, reason):
    with pytest.raises(InvalidInput, match=reason):
        data_file.write(fields, None)


values = st.recursive(
    st.integers(0, 3) | st.sampled_from(["a", "no", "a: b", "two\nlines\n", ""]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("abc"), inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=200)
@given(values, values, st.sampled_from([True, False, None]), st.booleans())
def test_any_value_can_replace_any_other(old, new, flow, marked):
    original = yaml.safe_dump(old, default_flow_style=flow, explicit_start=marked).encode()
    written = data_file.write(new if isinstance(new, dict) else {"_value": new}, original)
    assert yaml.safe_load(written) == new
