import json
import re

import pytest

from copydesk.testing import call
from support.chat_api import openai_client

TEXT = "Dr Ada Byron, ada@example.org"
BY_RULES = {"anonymise": {"findNames": "rules"}}


@pytest.fixture(autouse=True)
def anonymising(site):
    site.change("profile", "default", settings=BY_RULES)


def test_an_admin_sees_what_the_model_would(site, api):
    site.model.script("Noted.")
    site.run("assistant", TEXT)
    preview = api("POST", "profiles/default/anonymise", {"text": TEXT})
    assert preview["text"] == site.model.requests[0].messages[-1].text
    assert [each["value"] for each in preview["hidden"]] == ["Ada", "Byron", "ada@example.org"]
    assert preview["isOn"]


@pytest.mark.parametrize(
    ("key", "text", "status"), [("default", "a" * 20_001, 400), ("none", "a", 404)], ids=["long", "unknown"]
)
def test_a_bad_sample_is_refused(api, key, text, status):
    assert api("POST", f"profiles/{key}/anonymise", {"text": text}, status)["status"] == status


def test_an_openai_client_gets_real_text_in_streams_and_in_its_tools_arguments(site, app):
    client = openai_client(app, site.core.accounts.create_token(site.admin, "admin"))
    asking = {"model": "assistant", "messages": [{"role": "user", "content": TEXT}]}
    site.model.respond(lambda request: request.messages[-1].text)
    chunks = client.chat.completions.create(**asking, stream=True)
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == TEXT

    site.model.respond(lambda request: call("mail", to=request.messages[-1].text))
    tool = {"type": "function", "function": {"name": "mail", "description": "Writes to Mr Babbage."}}
    [made] = client.chat.completions.create(**asking, tools=[tool]).choices[0].message.tool_calls
    assert json.loads(made.function.arguments) == {"to": TEXT}
    assert not re.search("Ada|Byron|example.org|Babbage", repr(site.model.requests))
