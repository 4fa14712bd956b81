import json

import pytest

from copydesk import InvalidInput, ModelError, parse_output

TAGS = {"type": "object", "properties": {"tags": {"type": "array"}}, "required": ["tags"]}


@pytest.mark.parametrize(
    "text",
    ['{"tags": ["a"]}', '```json\n{"tags": ["a"]}\n```', 'For {TITLE}, see [1]: {"tags": ["a"]}. Enjoy!'],
)
def test_the_value_is_found_among_prose(text):
    assert parse_output(text, TAGS) == {"tags": ["a"]}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (" \n", "empty"),
        ("I would rather not.", "no_json"),
        ('{"tags": "a"}', "invalid"),
        ('{"tags": [NaN]}', "invalid"),
        ('{"tags": ["a", "b', "truncated"),
        ('{"inner": {"tags": ["a"]}, "more":', "truncated"),
    ],
)
def test_an_unusable_reply_says_why(text, code):
    with pytest.raises(ModelError) as failure:
        parse_output(text, TAGS)
    assert failure.value.code == code


def test_a_schema_cannot_make_the_server_fetch_anything(model_server):
    with pytest.raises(InvalidInput, match=r"Define it under \$defs"):
        parse_output("{}", {"$ref": f"{model_server.url}/schema.json"})
    assert model_server.requests == []


def doubling(keyword, levels=40):
    definitions = {f"d{n}": {keyword: [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {"$defs": definitions | {f"d{levels}": {"type": "string"}}, "items": {"$ref": "#/$defs/d0"}}


def unevaluated(levels):
    return {"allOf": [unevaluated(levels - 1)], "unevaluatedProperties": False} if levels else {}


@pytest.mark.parametrize(
    ("schema", "fault"),
    [
        ({"type": "text"}, "at $.type"),
        ({"properties": {"a": {"pattern": "("}}}, "at $.properties.a.pattern"),
        ({"pattern": "((a{1000}){1000}){1000}"}, "regex"),
        ({"properties": 1, "allOf": "x", "$defs": []}, "cannot be used"),
        ({"items": {"$ref": "#/$defs/absent"}}, "Define it under $defs"),
        ({"items": {"$ref": "other.json"}}, "Define it under $defs"),
        ({"$ref": 1}, "Define it under $defs"),
        ({"items": {"$id": "urn:inner", "$ref": "#"}}, "below its top level"),
        ({"$ref": "#"}, "circle"),
        ({"$defs": {"a": {"not": {"$ref": "#/$defs/b"}}, "b": {"anyOf": [{"$ref": "#/$defs/a"}]}}}, "circle"),
        (doubling("allOf"), "too long"),
        (doubling("anyOf"), "too long"),
        (unevaluated(14), "too long"),
    ],
)
def test_an_unusable_schema_is_a_fault_of_its_field_on_save(site, schema, fault):
    with pytest.raises(InvalidInput) as refusal:
        site.add_agent("shaped", outputSchema=schema)
    assert fault in refusal.value.errors["config.outputSchema"][0]


def test_a_schema_reads_no_file_and_fetches_no_meta_schema(tmp_path, model_server):
    (tmp_path / "any.json").write_text("{}")
    with pytest.raises(InvalidInput, match="Define it"):
        parse_output("{}", {"$ref": (tmp_path / "any.json").as_uri()})
    assert parse_output("{}", {"$schema": f"{model_server.url}/meta.json"}) == {}
    assert model_server.requests == []


def test_a_schema_may_be_recursive_and_look_ahead():
    node = {"properties": {"name": {"pattern": "^(?!draft)"}, "parts": {"items": {"$ref": "#/$defs/a~1b"}}}}
    schema, tree = {"$defs": {"a/b": node}, "$ref": "#/$defs/a~1b"}, {"name": "leaf"}
    for _ in range(8):
        tree = {"name": "branch", "parts": [tree, tree]}
    assert parse_output(json.dumps(tree), schema) == tree
    with pytest.raises(ModelError, match=r"at \$\.parts\[0\]\.name"):
        parse_output('{"parts": [{"name": "draft"}]}', schema)


@pytest.mark.parametrize(
    ("schema", "text", "fault"),
    [
        ({"pattern": "^(a+)+$"}, json.dumps("a" * 500 + "!"), "does not match"),
        ({"pattern": r"^(a|aa)+\1(?=x)$"}, json.dumps("a" * 500), "backtracking"),
        ({"pattern": "(?=.*x)a"}, json.dumps("a" * 500_000), "too long"),
        ({"patternProperties": {"(?=.*x)a": {}}}, json.dumps({"a" * 500_000: 1}), "too long"),
        ({"anyOf": [{"items": {"$ref": "#"}, "minItems": 2}] * 4}, "[" * 30 + "]" * 30, "too long"),
    ],
    ids=range(5),
)
def test_no_reply_keeps_the_check_busy_for_ever(schema, text, fault):
    with pytest.raises(ModelError, match=fault):
        parse_output(text, schema)
