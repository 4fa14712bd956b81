import copy

import marshmallow
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from copydesk import schemas
from copydesk.agents.agent import Agent

GROUP = "a1c0ffee-0000-4000-8000-00000000000a"
WHOLE = schemas.dump(
    schemas.load(
        Agent,
        {
            "description": "Edits",
            "groupIds": [GROUP],
            "tags": ["a"],
            "scope": {"allowRules": [{"sections": ["content"]}]},
            "budget": {"tokens": 5, "cost": 1.5},
            "config": {"$type": "standard", "userGroupPermissions": {GROUP: {"deniedToolIds": ["b"]}}},
        },
        "It",
    )
)
ODD = [
    None,
    True,
    0,
    -1,
    1.5,
    10**20,
    "",
    "7",
    "true",
    "DAY",
    "\x00",
    "a" * 2000,
    GROUP,
    [],
    [None],
    [""],
    {},
    {"a": 1},
]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def outcome(document, unknown):
    try:
        return repr(schemas.schema_for(Agent)().load(document, unknown=unknown))
    except marshmallow.ValidationError as error:
        return error.messages


@settings(max_examples=400)
@given(st.data(), st.sampled_from([marshmallow.RAISE, marshmallow.EXCLUDE]))
def test_the_short_cut_loads_what_marshmallow_would(data, unknown):
    document = copy.deepcopy(WHOLE)
    for _ in range(data.draw(st.integers(1, 2))):
        holder, key = data.draw(st.sampled_from(list(places(document))))
        value = holder.pop(key)
        if isinstance(holder, list):
            holder.append(copy.deepcopy(data.draw(st.sampled_from(ODD))))
        elif name := data.draw(st.sampled_from([key, key, key.upper(), f"{key}x", None])):
            holder[name] = copy.deepcopy(data.draw(st.sampled_from([value, *ODD])))
    quick = outcome(document, unknown)
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(schemas._Derived, "load")
        assert quick == outcome(document, unknown)
