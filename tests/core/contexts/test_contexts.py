from uuid import uuid4

from copydesk.testing import call

SPELLING = {
    "resourceTypeId": "text",
    "name": "Spelling",
    "settings": {"content": "Write okay."},
    "sortOrder": 2,
}
VOICE = {
    "resourceTypeId": "brand-voice",
    "name": "Voice",
    "settings": {"toneDescription": "Warm.", "avoidPatterns": "Jargon."},
}
PRICES = {
    "resourceTypeId": "text",
    "name": "Prices",
    "description": "What things cost.",
    "injectionMode": "OnDemand",
    "settings": {"content": "Tea is 2."},
}


def test_the_contexts_of_profile_and_agent_follow_the_instructions_in_order(site):
    house = site.define("context", "house", resources=[SPELLING, VOICE])
    legal = site.define(
        "context", "legal", resources=[SPELLING | {"name": "Legal", "settings": {"content": "No libel."}}]
    )
    site.change("profile", "default", settings={"contextIds": [house], "systemPromptTemplate": "Be brief."})
    site.add_agent("writer", instructions="Write.", contextIds=[legal, house])
    site.model.script("Okay.")
    site.run("writer", "Hi")
    (request,) = site.model.requests
    assert request.messages[0].text == (
        "Be brief.\n\nWrite.\n\n## Voice\nTone: Warm.\nAvoid: Jargon.\n\n"
        "## Spelling\nWrite okay.\n\n## Legal\nNo libel."
    )
    assert list(request.tools) == []


def test_a_resource_on_demand_is_named_and_fetched_only_when_asked_for(site):
    site.define("context", "other", resources=[PRICES | {"name": "Wages"}])
    site.add_agent("waiter", contextIds=[site.define("context", "menu", resources=[PRICES])])
    site.model.script(
        call("list_context_resources"),
        call("get_context_resource", name="Wages"),
        call("get_context_resource", name="prices"),
        "Two.",
    )
    site.run("waiter", "Tea?")
    system = site.model.requests[0].messages[0].text
    assert ("- Prices: What things cost." in system, "Tea is 2." in system) == (True, False)
    listed, refused, fetched = (m.text for m in site.model.requests[-1].messages if m.role == "tool")
    assert ("Prices" in listed, "Wages" in listed) == (True, False)
    assert (refused.startswith("Error: There is no resource"), fetched) == (True, "Tea is 2.")


def test_a_workflow_speaks_in_its_profiles_voice_and_leaves_room_for_it(site):
    long = SPELLING | {"settings": {"content": "Write okay. " * 150}}
    house = site.define("context", "house", resources=[VOICE, long, PRICES])
    site.change("profile", "default", settings={"contextIds": [house], "contextWindow": 1024})
    site.add_page("/hours", body="We are open late. " * 500)
    site.model.script("Our hours.")
    assert site.run("describer")["items"]["done"] == 1
    system = site.model.requests[0].messages[0].text
    assert ("Tone: Warm." in system, "Prices" in system) == (True, False)


def test_what_is_unknown_is_skipped_with_a_warning(site):
    odd = site.define(
        "context", "odd", resources=[{"resourceTypeId": "glossary", "name": "Terms", "settings": {"a": 1}}]
    )
    site.add_agent("writer", contextIds=[str(uuid4()), odd])
    site.model.script("Hello.")
    run = site.run("writer", "Hi")
    missing, unknown = (event.data["message"] for event in site.events(run) if event.type == "warning")
    assert (run["output"], "does not exist" in missing, "'glossary' is unknown" in unknown) == (
        "Hello.",
        True,
        True,
    )
