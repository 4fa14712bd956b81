import re

from support.remembering import end, facts, recalled, remembered, say


def test_a_fact_is_noted_and_recalled_without_the_model_seeing_who_it_is_about(site):
    site.change("profile", "default", settings={"anonymise": {"findNames": "rules"}})
    conversation = say(site, "My dentist is Dr Okafor.")
    [name] = set(re.findall(r"NAME_\d{6}", repr(site.model.requests)))
    end(site, conversation, facts(f"Their dentist is Dr {name}."))
    assert remembered(site) == {"Their dentist is Dr Okafor."}
    assert recalled(site, "Who is my dentist?") == [f"Their dentist is Dr {name}."]
    assert "Okafor" not in repr(site.model.requests)
