URL = "https://shop.example.org/mcp"


def widened(plan):
    return {change.alias: change.widens for change in plan.changes}


def test_a_server_deploys_without_its_secret_and_the_plan_says_what_it_widens(staging, production):
    staging.define("mcp-server", "shop", settings={"url": URL, "token": "s3cret"}, safeTools=["price"])
    staging.add_agent("buyer", allowedToolIds=["mcp__shop__price"])
    files = staging.export()
    assert "s3cret" not in "".join(files.values())
    plan = production.deploy(files)
    assert widened(plan) == {
        "shop": [f"Calls to its tools go to {URL!r}.", "Its tool 'price' runs without approval."],
        "buyer": ["It gains the tool 'mcp__shop__price'."],
    }
    assert [each.code for each in plan.warnings] == ["missing_secret"]
    assert production.plan(files).changes == []

    staging.change("mcp-server", "shop", settings={"program": "till"}, safeTools=["price", "order"])
    staging.configure("buyer", allowedToolScopeIds=["mcp:shop"])
    assert widened(production.plan(staging.export())) == {
        "shop": ["It runs the program 'till'.", "Its tool 'order' runs without approval."],
        "buyer": ["It gains the tool scope 'mcp:shop'."],
    }


def test_a_plan_calls_out_new_trust_in_a_servers_results(staging, production):
    staging.define("mcp-server", "shop", settings={"url": URL}, countsAsOutsideText=True)
    production.deploy(staging.export())
    staging.change("mcp-server", "shop", countsAsOutsideText=False)
    assert widened(production.plan(staging.export())) == {
        "shop": ["What its tools return no longer counts as text from outside."]
    }


def test_a_plan_warns_of_a_server_that_the_target_lacks(staging, production):
    staging.add_agent("buyer", allowedToolIds=["mcp__shop__price"], allowedToolScopeIds=["mcp:Shop"])
    (warning,) = production.plan(staging.export()).warnings
    assert warning.message.endswith("names what the target lacks: the mcp-server 'shop'.")
    production.define("mcp-server", "shop", settings={"url": URL})
    assert production.plan(staging.export()).warnings == []
