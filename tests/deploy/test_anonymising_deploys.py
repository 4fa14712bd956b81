def test_anonymisation_deploys_and_turning_it_off_is_a_widening(staging, production, joined):
    staging.change("profile", "fast", settings={"anonymise": {"alwaysHide": ["Falcon"]}})
    (change,) = production.plan(staging.export()).changes
    assert not change.widens
    production.deploy(staging.export())
    assert production.get("profile", "fast")["settings"]["anonymise"]["alwaysHide"] == ["Falcon"]

    staging.change("profile", "fast", settings={"anonymise": None})
    (change,) = production.plan(staging.export()).changes
    assert change.widens == ["It no longer hides names and identifiers from the model."]
