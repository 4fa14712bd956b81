def test_both_routes_say_that_a_profile_with_text_commands_is_cli(site, client_for):
    site.add_profile("small", settings={"$type": "chat", "toolCommands": True})
    client = client_for("admin")
    providers = client.get("/v1/control").json["capabilities"]["providers"]
    assert {each["provider"]: each["interaction_mode"] for each in providers} == {
        "default": "API",
        "small": "CLI",
    }
    assert client.get("/v1/models/small").json["interaction_mode"] == "CLI"
