import json

import pytest

from copydesk import InvalidInput
from deploy.uda.uda_files import changed_lines, edit, file_of, read, sample

SECRET = "hunter2hunter2hunter2"


def connection(provider="openai", **settings):
    return file_of("connection", ProviderId=provider, Settings=settings)


def assert_hidden(artifact):
    assert SECRET not in artifact.uda.text + " ".join(artifact.cautions)
    assert read(artifact.uda.text).stored_secrets == ()


def test_a_reference_is_passed_on_for_a_setting_of_any_type():
    text = connection(apiKey="$Harbour:Key", silenceTimeout="$Patience")
    assert read(text).document["settings"] == {"apiKey": "$Harbour:Key", "silenceTimeout": "$Patience"}
    assert edit(text, {"name": "Bench"}) == text.replace("Desk", "Bench")


@pytest.mark.parametrize("provider", ["openai", "not-installed"])
@pytest.mark.parametrize("literal", [SECRET, f"$ {SECRET}"])
def test_a_literal_key_is_in_the_document_alone(provider, literal):
    artifact = read(connection(provider, apiKey=literal, endpoint="http://localhost/v1"))
    assert artifact.document["settings"]["apiKey"] == literal
    assert artifact.uda.text == connection(provider, endpoint="http://localhost/v1")


@pytest.mark.parametrize(
    ("provider", "spelled", "key"),
    [
        ("openai", "APIKEY", "apiKey"),
        ("openai", "endpoint", "endpoint"),
        ("openai", "pin", "pin"),
        ("other", "pin", "pin"),
    ],
)
def test_an_encrypted_value_is_reported_as_unusable(provider, spelled, key):
    artifact = read(connection(provider, **{spelled: f"ENC:{SECRET}"}))
    assert (artifact.document["settings"], artifact.stored_secrets) == ({}, (key,))
    [caution] = artifact.cautions
    assert caution.startswith(f"Settings.{spelled} is unusable")
    assert "$Name" in caution
    assert artifact.uda.text == connection(provider)


@pytest.mark.parametrize(
    "text",
    [
        connection(clientSecret=SECRET),
        connection(headers={"Authorization": SECRET, "Accept": "*"}),
        connection("other", apiKeys=[SECRET, SECRET]),
        connection("other", login={"user": "me", "password": SECRET}),
        file_of("connection", ProviderId="openai", ApiKey=SECRET),
        file_of("guardrail", Rules=[{"EvaluatorId": "pii", "Name": "R", "Config": {"pin": f"ENC:{SECRET}"}}]),
        file_of("agent", AgentType="Orchestrated", Config=json.dumps({"settings": [1, f"ENC:{SECRET}"]})),
    ],
    ids=["unknown", "header", "list", "nested", "misplaced", "evaluator", "workflow"],
)
def test_a_secret_that_could_not_be_sealed_is_left_out_of_everything(text):
    artifact = read(text)
    assert SECRET not in json.dumps(artifact.document)
    assert artifact.cautions
    assert_hidden(artifact)


def test_what_only_resembles_a_secret_stays():
    text = connection(maxTokensParameter="max_tokens", tokenLimit=5)
    assert (read(text).uda.text, read(text).document["settings"]) == (
        text,
        {"maxTokensParameter": "max_tokens"},
    )
    text = sample("guardrail").replace("heron", "ENC:")
    assert read(text).document["rules"][0]["config"]["searchPattern"] == "ENC:"


@pytest.mark.parametrize(
    "text",
    [
        connection(apiKey=SECRET, ApiKey=SECRET),
        connection(maxTokensParameter=SECRET),
        connection(sendReasoning=SECRET),
        connection(apiKey=[SECRET]),
        connection(apiKey=SECRET)[:-1],
    ],
    ids=["twice", "choice", "flag", "list", "cut short"],
)
def test_an_error_repeats_no_secret(text):
    with pytest.raises(InvalidInput) as raised:
        read(text)
    assert SECRET not in f"{raised.value.message} {raised.value.errors}"


def test_a_reference_can_take_the_place_of_a_secret():
    text = sample("connection").replace("$Harbour:Key", SECRET)
    assert changed_lines(text, edit(text, {})) == [f'-"apiKey": "{SECRET}",']
    assert edit(text, {"settings.apiKey": "$Harbour:Key"}) == sample("connection")
