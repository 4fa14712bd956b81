"""Replies as small models write them. The examples are invented."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import ModelError, parse_output


def shape(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


TEXT = {"type": "string"}
NOTE = shape(note=TEXT)
OPTIONAL_NOTE = NOTE | {"required": []}
NOTES = {"type": "array", "items": NOTE}
WORDS = {"type": "array", "items": TEXT}
STOCK = shape(
    shelfMark=TEXT,
    copies={"type": "integer"},
    lent={"anyOf": [{"type": "boolean"}, {"type": "null"}]},
    state={"$ref": "#/$defs/state"},
) | {"$defs": {"state": {"enum": ["In stock", "Lost"]}}}
HELD = {"shelfMark": "823", "copies": 2, "lent": False, "state": "In stock"}


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        ('{"note": "Ends a line\\n",}', "Ends a line\n"),
        ('{note: "```json\\n{}\\n```"}', "```json\n{}\n```"),
        ("{'note': 'The bakers' guild isn't here'}", "The bakers' guild isn't here"),
        ("{'note': 'Songs of the '90s'}", "Songs of the '90s"),
        ("{“note”: “A “fine” day”}", "A “fine” day"),
        ('{"note": "She said "yes", "no", then "maybe""}', 'She said "yes", "no", then "maybe"'),
        ('{"note": "A 5" nail"}', 'A 5" nail'),
        ('{"note": "<a href="#top">Up</a>"}', '<a href="#top">Up</a>'),
        ('{"note": "Send {"a": "b"} to it"}', 'Send {"a": "b"} to it'),
        ('{"note": "\\w+\\s\\u00e9\\ud83d\\ude00"}', "\\w+\\sé😀"),
        ('{"note": "C:\\Users\\tom"}', "C:\\Users\\tom"),
        ('{/* one */ "note": "a // b" // it\'s "two"\n}', "a // b"),
        ("{note: Closed today}", "Closed today"),
        ('{"note": "Use <think> and </think>",}', "Use <think> and </think>"),
        ('<thinking>{"note": "draft"}</thinking>{"note": "final"}', "final"),
        ('Perhaps {"note": "dra\n</think>\n{"note": "final"}', "final"),
        ('The form is {"note": ...}.\n{"note": "final"}', "final"),
        ('As {note: text}:\n{"note": "final"}', "final"),
        ('{"note": "again"}\n{"note": "ag', "again"),
        ('{"result": {"data": [{"Note": "deep"}]}}', "deep"),
        ('{"type": "object", "properties": {"note": "in the schema"}}', "in the schema"),
        ('Here: "{\\"note\\": \\"twice\\"}"', "twice"),
        ('{\\"note\\": \\"escaped\\"}', "escaped"),
        ('{"name": "reply", "arguments": "{\\"note\\": \\"held\\"}"}', "held"),
        ('{"type": "object", "properties": {"note": "filled"}, "required": ["note"]}', "filled"),
        ('{"note": """She said "no"\nand left"""}', 'She said "no"\nand left'),
        ('{note": "half a quote"}', "half a quote"),
        ('{"note"：\u200b"全角，逗号"}', "全角，逗号"),
    ],
)
def test_spelling_is_repaired_and_the_text_is_kept_exactly(reply, note):
    assert parse_output(reply, NOTE) == {"note": note}


@pytest.mark.parametrize(
    ("reply", "schema", "value"),
    [
        ('{"shelf_mark": 823, "COPIES": "2", "lent": "False", "state": "in_stock"}', STOCK, HELD),
        ("{shelfMark: '823'\n copies: 2\n lent: False, state: 'In stock',}", STOCK, HELD),
        ('["a" "b",\n\'c\',]', WORDS, ["a", "b", "c"]),
        ('{"shelfMark": "823"; "copies": 2，"lent": false, state": "In stock"}', STOCK, HELD),
        ('["a"，"b"、"c"]', WORDS, ["a", "b", "c"]),
        ('{"result": {"Note": "a"}}', OPTIONAL_NOTE, {"note": "a"}),
        ('{"other": {}}', OPTIONAL_NOTE, {"other": {}}),
        ('{"note": null}', OPTIONAL_NOTE, {}),
        ("There are none, so [] it is.", WORDS, []),
        ("42<|im_end|>", {"type": "integer"}, 42),
        ('["a"]', shape(words=WORDS), {"words": ["a"]}),
        ('{"count": 1, "notes": [{"note": "a"}]}', NOTES, [{"note": "a"}]),
        ("As [1] says:\n[4, 5]", {"items": {"type": "integer"}}, [4, 5]),
        ("<think>Six sevens.</think>\n```json\n42\n```", {"type": "integer"}, 42),
    ],
)
def test_a_value_is_brought_to_the_shape_asked_for(reply, schema, value):
    assert parse_output(reply, schema) == value


@pytest.mark.parametrize(
    ("reply", "schema", "code"),
    [
        ('Say {"note": "example"}. So:\n{"note": "The real', NOTE, "truncated"),
        ('{"note": "Send {"note": "b"} to', NOTE, "truncated"),
        ('```json\n{"note": "a"\n```', NOTE, "truncated"),
        ('"{\\"words\\": [], \\"note', WORDS, "truncated"),
        ('<think>{"note": "draft"} or', NOTE, "truncated"),
        ('<think>{"note": "draft"}</think>', NOTE, "empty"),
        ("```json\n```", NOTE, "empty"),
        ("- [ ] Buy milk [1]", WORDS, "no_json"),
        ('["a", "b", ...]', WORDS, "invalid"),
        ('<|channel|>analysis<|message|>{"note": "draft"} or', NOTE, "truncated"),
        ('{1: {"note": "a"}, 2: {"no', NOTE, "truncated"),
        ('{\\"words\\": [], \\"note', WORDS, "truncated"),
        ("{\n  not", NOTE, "truncated"),
        ("<end_of_turn>", NOTE, "empty"),
        ('[{"note": "a", "note": "b"}]', NOTES, "invalid"),
        ('[{note: "a", note: "b"}]', NOTES, "invalid"),
        ('[{"note": "a"}], {"note": "b"}]', NOTES, "invalid"),
        ('[{"note": "a"}]\n[{"note": "b"}]', NOTES, "invalid"),
        ('[{"note": "a"}, // ... and so on\n]', NOTES, "invalid"),
        ('It is [] if there are none.\n[{"note": true}]', NOTES, "invalid"),
        ('Like {"note": "..."}:\n{"note": }', NOTE, "invalid"),
        ('{"error": "I cannot", "details": []}', WORDS, "invalid"),
        ('{"note": "Whole" (but short)}', NOTE, "invalid"),
        ('{"note": }', NOTE, "invalid"),
        ('{"note": "a"}, "more": "b"}', NOTE, "invalid"),
        ('[{"note": "a"}, {"note": "b"}]', NOTE, "invalid"),
        ('{"note": null, "earlier": {"note": "a"}}', NOTE, "invalid"),
        ('{"a": ["x"], "b": ["y"]}', WORDS, "invalid"),
        (json.dumps(HELD | {"copies": "2.5"}), STOCK, "invalid"),
        ("[" * 5000 + "]" * 5000, WORDS, "invalid"),
        ('{"a": 1} ' * 500, NOTE, "invalid"),
    ],
    ids=lambda each: each[:40] if isinstance(each, str) else "",
)
def test_nothing_is_completed_guessed_or_left_out(reply, schema, code):
    with pytest.raises(ModelError) as failure:
        parse_output(reply, schema)
    assert failure.value.code == code


@pytest.mark.parametrize(
    "reply",
    [
        "<|channel|>analysis<|message|>OTHER<|end|><|start|>assistant<|channel|>final<|message|>MEANT",
        "<|begin_of_thought|>OTHER<|end_of_thought|>MEANT",
        "◁think▷OTHER◁/think▷MEANT",
        "<scratchpad>OTHER</scratchpad><answer>MEANT</answer>",
        'Format:\n{"note": "<your note>"}\nAnswer:\nMEANT',
        "For example:\n```json\nOTHER\n```\nMine:\n```json\nMEANT\n```",
        "I weighed OTHER against others.\nMEANT",
        "OTHER\nWait, that is wrong.\nMEANT",
        "MEANT\nActually, OTHER would do too.",
        "MEANT\nOTHER",
    ],
)
def test_a_draft_or_an_example_is_not_taken_for_the_answer(reply):
    reply = reply.replace("OTHER", '{"note": "other"}').replace("MEANT", '{"note": "meant"}')
    assert parse_output(reply, NOTE) == {"note": "meant"}


@pytest.mark.parametrize("reply", ["{'note': 'a'}", '{"Note": "a"}'])
def test_repair_can_be_declined(reply):
    with pytest.raises(ModelError, match="does not fit"):
        parse_output(reply, NOTE, repair=False)


STRINGS = st.text("ab \"'{}[],:\\\n#/“”1", max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-999, 999) | STRINGS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab", min_size=1), inner, max_size=3),
)


@given(VALUES, st.sampled_from([None, 1]))
def test_no_beginning_of_a_value_passes_for_a_whole_one(value, indent):
    whole = json.dumps({"value": value}, indent=indent, ensure_ascii=False)
    for end in range(1, len(whole)):
        with pytest.raises(ModelError) as failure:
            parse_output(f"Here it is:\n{whole[:end]}", {})
        assert failure.value.code == "truncated"


@given(VALUES)
def test_a_repair_changes_nothing_else(value):
    assert parse_output(f"{{value: {json.dumps(value, ensure_ascii=False)},}}", {}) == {"value": value}
