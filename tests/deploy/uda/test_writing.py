import dataclasses
import json
from dataclasses import dataclass, field

import pytest

from copydesk_deploy import uda
from copydesk_deploy.uda.deriving import Deriver, pascal
from copydesk_deploy.uda.rendering import render
from deploy.uda.uda_files import OTHER, REGISTRY, changed_lines, fresh, meaning, read, sample, udi


@pytest.mark.parametrize(
    "name",
    [
        *("connection", "profile", "embedding_profile", "context", "guardrail"),
        *("prompt", "agent", "orchestrated_agent", "settings"),
    ],
)
def test_a_fresh_file_has_the_bytes_that_umbraco_writes(name):
    text = sample(name)
    artifact = dataclasses.replace(read(text), document=meaning(text), uda=None)
    assert uda.write(artifact, REGISTRY) == (f"umbraco-ai-{artifact.kind}__{artifact.id.hex}.uda", text)


def test_text_and_numbers_are_spelled_as_dotnet_spells_them():
    assert render("\"&'+<>`/\\\n\r\t\x01\x7fø🦆") == (
        r'"\u0022\u0026\u0027\u002B\u003C\u003E\u0060/\\\n\r\t\u0001\u007F\u00F8\uD83E\uDD86"'
    )
    assert [render(number) for number in (2.0, 0.25, 1e-7, 100)] == ["2", "0.25", "1E-07", "100"]


@pytest.mark.parametrize(
    ("name", "changes", "lines"),
    [
        ("agent", {"openToMembers": True}, ['+"OpenToMembers": true,']),
        ("agent", {"groupIds": [OTHER]}, ['+"GroupIds": [', f'+"{OTHER}"', "+],"]),
        ("agent", {"runBudget": {"cost": 0}}, ['+"RunBudget": {', '+"Tokens": null,', '+"Cost": 0', "+},"]),
        ("prompt", {"displayMode": "TipTapTool"}, ['+"DisplayMode": 1,']),
        ("prompt", {"optionCount": 0, "isActive": False}, ['-"IsActive": true,', '-"OptionCount": 3,']),
    ],
)
def test_what_umbraco_lacks_is_written_when_it_is_set(name, changes, lines):
    assert changed_lines(sample(name), fresh(name, meaning(sample(name)) | changes)) == lines


def test_a_setting_of_our_own_is_written_even_when_it_is_false():
    document = meaning(sample("connection"))
    document["settings"]["sendReasoning"] = False
    assert list(json.loads(fresh("connection", document))["Settings"]) == [
        "apiKey",
        "endpoint",
        "sendReasoning",
    ]


def test_the_speech_default_is_a_dependency():
    written = json.loads(
        fresh("settings", {"alias": "s", "name": "S", "defaultSpeechToTextProfileId": OTHER})
    )
    assert written["DefaultSpeechToTextProfileUdi"] == udi("profile", OTHER)
    assert written["Dependencies"] == [{"Udi": udi("profile", OTHER)}]


def test_a_new_field_needs_only_its_dataclass():
    @dataclass
    class Future:
        labels: list[str] = field(default_factory=list)
        asks_first: bool = True

    record = Deriver(pascal, ("asksFirst",)).record(Future)
    assert record.write({"labels": [], "asksFirst": True}, REGISTRY) == {"Labels": []}
    assert record.write({"labels": [], "asksFirst": False}, REGISTRY) == {"Labels": [], "AsksFirst": False}
