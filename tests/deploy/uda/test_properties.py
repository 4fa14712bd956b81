import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk import InvalidInput
from copydesk.values import same
from copydesk_deploy.uda.containers import Container
from copydesk_deploy.uda.rendering import INDENTED
from deploy.uda.uda_files import (
    FIRST,
    GROUPS,
    OTHER,
    PROFILE,
    SECOND,
    complete,
    export,
    fresh,
    meaning,
    read,
    sample,
)

AWKWARD = st.sampled_from(['"', "\\", "\\u0022", "\r\n", "\u2028", "\ufeff", "🦆", "},", "]", ": ", "a", "A"])
TEXT = st.lists(AWKWARD | st.characters(codec="utf-8", min_codepoint=1), max_size=4).map("".join)
NAME = TEXT.map("n{}".format)
NAMES = st.lists(NAME, max_size=2)
ID = st.sampled_from([FIRST, SECOND, OTHER, PROFILE])
IDS = st.lists(ID, max_size=3)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


def shape(required=None, /, **optional):
    return st.fixed_dictionaries(required or {}, optional=optional)


def definition(required=None, /, **optional):
    return shape({"alias": st.just("desk"), "name": NAME, **(required or {})}, **optional)


def scope(**rule):
    rules = st.lists(shape(**rule), max_size=3)
    return shape(allowRules=rules, denyRules=rules)


def parts(*choices):
    return st.lists(st.one_of(choices), max_size=3, unique_by=lambda part: part["id"])


def part(type_key, type_id, key, held, **optional):
    return shape(
        {"id": ID, "name": NAME, type_key: st.just(type_id), key: held},
        sortOrder=st.integers(0, 2),
        **optional,
    )


FREE = st.dictionaries(st.sampled_from(["size", "Size", "é"]), JSON, max_size=2)
AGENT_FIELDS = {
    "description": TEXT,
    "profileId": ID,
    "guardrailIds": IDS,
    "scope": scope(sections=NAMES, entityTypes=NAMES),
    "tags": NAMES,
    "isActive": st.booleans(),
    "groupIds": IDS,
    "budget": shape(tokens=st.integers(0, 9), period=st.just("day")),
}
STANDARD = shape(
    {"$type": st.just("standard")},
    instructions=TEXT,
    contextIds=IDS,
    allowedToolIds=NAMES,
    outputSchema=shape(title=TEXT),
    userGroupPermissions=st.dictionaries(
        st.sampled_from([*GROUPS.values(), OTHER]), shape(deniedToolIds=NAMES)
    ),
    maxSteps=st.integers(19, 21),
)
ORCHESTRATED = shape({"$type": st.just("orchestrated")}, workflowId=TEXT, settings=JSON)
CONTEXT = definition(
    resources=parts(
        part("resourceTypeId", "text", "settings", shape(content=TEXT), injectionMode=st.just("OnDemand")),
        part("resourceTypeId", "other", "settings", FREE, description=TEXT),
    )
)
DOCUMENTS = {
    "agent": definition(config=STANDARD, **AGENT_FIELDS),
    "beta1_agent": definition(config=STANDARD, **AGENT_FIELDS),
    "orchestrated_agent": definition(
        {"agentType": st.just("orchestrated")}, config=ORCHESTRATED, **AGENT_FIELDS
    ),
    "connection": definition(
        {"providerId": st.just("openai")},
        settings=shape(apiKey=st.just("$Key"), sendReasoning=st.booleans(), silenceTimeout=st.floats(1, 200)),
        isActive=st.booleans(),
    ),
    "profile": definition(
        {
            "capability": st.just("Chat"),
            "connectionId": ID,
            "model": shape({"providerId": NAME, "modelId": NAME}),
        },
        settings=shape(temperature=st.floats(0, 2), guardrailIds=IDS, toolCalling=st.booleans()),
        price=shape({"input": st.floats(0, 9), "output": st.just(0)}),
    ),
    "context": CONTEXT,
    "beta2_context": CONTEXT,
    "guardrail": definition(
        rules=parts(
            part("evaluatorId", "llm-judge", "config", shape(profileId=ID), phase=st.just("PreGenerate")),
            part("evaluatorId", "other", "config", FREE, action=st.just("Warn")),
        )
    ),
    "prompt": definition(
        {"instructions": NAME},
        optionCount=st.integers(0, 2),
        includeEntityContext=st.booleans(),
        displayMode=st.just("TipTapTool"),
        scope=scope(propertyAliases=NAMES),
    ),
    "settings": shape(
        {"alias": st.just("settings"), "name": st.just("Settings")},
        defaultChatProfileId=ID,
        defaultSpeechToTextProfileId=ID,
    ),
}


@pytest.mark.parametrize("name", DOCUMENTS)
@settings(max_examples=25)
@given(data=st.data())
def test_writing_and_editing_lose_nothing(name, data):
    kind = read(sample(name)).kind
    first, second = (complete(kind, data.draw(DOCUMENTS[name])) for _ in range(2))
    written = fresh(kind, first)
    assert written.isascii()
    assert same(meaning(written), first)
    for origin in (written, sample(name)):
        edited = export(origin, second)
        assert same(meaning(edited), second)
        assert json.loads(edited)["Dependencies"] == json.loads(fresh(kind, second))["Dependencies"]


@settings(max_examples=50)
@given(
    st.dictionaries(TEXT, JSON, min_size=1, max_size=3), st.sampled_from([None, 0, 3, "\t"]), st.booleans()
)
def test_an_object_goes_back_together_as_it_was(value, indent, escaped):
    text = json.dumps(value, indent=indent, ensure_ascii=escaped, separators=(" , ", " :"))
    container = Container(text, INDENTED)
    assert {item.key: json.loads(item.text) for item in container.items} == value
    assert container.text() == text


@settings(max_examples=150)
@given(st.sampled_from(list(DOCUMENTS)), st.data())
def test_any_value_anywhere_is_read_or_refused(name, data):
    holder = parsed = json.loads(sample(name))
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.booleans())):
            break
        holder = holder[key]
    holder[key] = data.draw(JSON)
    try:
        artifact = read(json.dumps(parsed))
    except InvalidInput:
        return
    assert json.dumps(artifact.document)
