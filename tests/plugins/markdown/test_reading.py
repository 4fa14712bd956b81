import subprocess
import sys

import pytest

from copydesk import InvalidInput
from copydesk_plugins.markdown import register_formats
from support.awkward_text import BOMBS

markdown, _ = register_formats()


def read(text):
    return markdown.read(text.encode())


def test_the_format_claims_the_markdown_suffixes():
    assert (markdown.id, markdown.suffixes) == ("markdown", (".md", ".markdown", ".mdx"))


def test_registering_loads_no_parser():
    script = (
        "import sys; from copydesk import *; before = set(sys.modules);"
        "import copydesk_plugins.markdown as plugin; plugin.register_formats();"
        "print(*sorted(set(sys.modules) - before))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert loaded.split() == ["copydesk_plugins", "copydesk_plugins.markdown"]


def test_keys_become_fields_in_file_order_and_the_body_is_verbatim():
    fields = read("---\ntitle: Hours\ndraft: false\n---\n\n{% note %}  Open \\n\t\n---\n")
    assert list(fields.items()) == [
        ("title", "Hours"),
        ("draft", False),
        ("body", "\n{% note %}  Open \\n\t\n---\n"),
    ]


@pytest.mark.parametrize(
    "front_matter",
    [
        "---\ntitle: Hours\n---\n",
        "--- \ntitle: Hours \n---\t\n",
        "\n\n---\ntitle: Hours\n---\n",
        "---\n\n# note\ntitle:\tHours\n...\n",
        "---\n  title: Hours\n---\n",
        "---\n{title: Hours}\n---\n",
        "---\ntitle: Old\ntitle: Hours\n---\n",
        '+++\ntitle = "Hours"\n+++\n',
        '---toml\ntitle = "Hours"\n---\n',
        '---json\n{"title": "Hours"}\n---\n',
        '{\n\t"title": "Hours"\n}\n',
    ],
)
def test_each_way_to_fence_front_matter(front_matter):
    assert read(front_matter + "Text") == {"title": "Hours", "body": "Text"}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Text\n",
        "Title\n---\na: b\n---\n",
        "---\n\nA rule opens this page.\n",
        "---\n\nTwo rules.\n\n---\nText",
        "---\n\nNote: this: is prose.\n\n---\nText",
        "{{< banner >}}\n",
        "{/* an MDX comment */}\n",
    ],
)
def test_a_page_without_front_matter_is_all_body(text):
    assert read(text) == {"body": text}


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("", None),
        ("~", None),
        ("True", True),
        ("-3", -3),
        ("1.5", 1.5),
        ("'3'", "3"),
        ("!!str 3", "3"),
        ("no", "no"),
        ("01234", "01234"),
        ("12:30", "12:30"),
        (".inf", ".inf"),
        ("9" * 25, "9" * 25),
        ("2024-02-30", "2024-02-30"),
        ("!!python/name:os.system a", "a"),
        (">\n  one\n  two", "one two\n"),
        (r'"\ud83d\ude00"', "😀"),
        (r"'\ud83d\ude00'", r"\ud83d\ude00"),
        ("pasted\u2028text", "pasted\u2028text"),
        ("[a, {1: b}]", ["a", {"1": "b"}]),
        ("\n  base: &b {x: 1}\n  more: {<<: *b, z: 2}", {"base": {"x": 1}, "more": {"x": 1, "z": 2}}),
    ],
)
def test_yaml_values(source, value):
    found = read(f"---\nkey: {source}\n---\n")["key"]
    assert (found, type(found)) == (value, type(value))


def test_toml_values():
    fields = read("+++\ndate = 2024-03-01T09:00:00Z\nbig = inf\nn = 0x10\n[[menu]]\non = true\n+++\n")
    assert fields == {
        "date": "2024-03-01T09:00:00Z",
        "big": "inf",
        "n": 16,
        "menu": [{"on": True}],
        "body": "",
    }


def test_json_escapes():
    assert read('{"title": "a\\/b \\ud83d\\ude00"}\n')["title"] == "a/b 😀"


def test_a_key_called_body_does_not_hide_the_body():
    assert read("---\nbody: wide\n---\nText") == {"front_matter_body": "wide", "body": "Text"}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_page_reads_the_same_however_it_was_saved(encoding, line_end):
    data = "---\ntitle: Café\n---\n“Open” – daily\n".replace("\n", line_end).encode(encoding)
    assert markdown.read(data) == {"title": "Café", "body": "“Open” – daily\n"}


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (b"---\ntitle: Hours\nText", "opens on line 1 never ends"),
        (b"---\na: 1\ntitle: Hours: late\n---\n", "Line 3: .* not valid YAML"),
        (b'---\ntitle: "Hours\na: 1\nb: 2\n---\n', "Line 2: .* not valid YAML"),
        (b"---\na:\n\t- b\n---\n", "Line 3: .* not valid YAML"),
        (b"---\n- a\n---\n", "Line 2: .* not a map"),
        (b"---\ntitle: {{ name }}\n---\n", "Line 2: .* Put quotes"),
        (b"---\na: 1\ntitle: *bold*\n---\n", "Line 3: "),
        (b"---\na: &a [*a]\n---\n", r"Line 2: .* uses \*a before"),
        (b"---\na: 1\nb: \x07\n---\n", r"Line 3: .* U\+0007"),
        (b"+++\na = 1\ntitle = Hours\n+++\n", "Line 3: .* not valid TOML"),
        (b'{\n"a": 1\n"b": 2\n}\n', "Line 3: .* not valid JSON"),
        (b"---js\n{a: 1}\n---\n", "Line 1 .* JavaScript"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "Line 1 holds binary data"),
        (b"One\nTw\x00o\n", "Line 2 holds binary data"),
        ("One\nПривет, мир".encode("cp1251"), "Line 2 .* save it as UTF-8"),
        ("Café\n".encode() + b"Caf\xe9", "Line 2 .* save it as UTF-8"),
    ],
)
def test_a_broken_file_says_what_and_where(data, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        markdown.read(data)


@pytest.mark.parametrize("name", BOMBS)
def test_bombs_are_refused(name):
    with pytest.raises(InvalidInput, match=r"too much|deep|nest|longer than"):
        read(BOMBS[name])
