from copydesk.testing import call


def test_renaming_needs_no_model_and_lists_what_it_left_alone(site):
    site.change("settings", "settings", defaultChatProfileId=None)
    site.add_page("/a", title="Kite Cloud", body="Try Kite\nCloud, or run `Kite Cloud`.")
    site.add_page("/b", body="Nothing here.")
    run = site.run("renamer", inputs={"old": "Kite Cloud", "new": "Wren Sky"})
    assert (run["items"]["total"], run["output"]["renamed"]) == (1, 2)
    assert [(place["path"], place["line"]) for place in run["output"]["leftAlone"]] == [("/a", 2)]
    assert site.items(run)["/a"].notes[0].startswith("Left alone in body, line 2")
    site.apply(run)
    assert site.page("/a").fields == {"title": "Wren Sky", "body": "Try Wren\nSky, or run `Kite Cloud`."}


def test_an_agent_can_rename_with_the_tool(site):
    site.add_page("/a", body="Kite is at /Kite/home.")
    site.model.script(call("rename_term", path="/a", old="Kite", new="Wren"), "Done.")
    site.apply(site.run("assistant", "Rename it"))
    assert site.page("/a").fields["body"] == "Wren is at /Kite/home."
    assert site.model.requests[-1].messages[-1].text.startswith("Places renamed: 1.\nLeft alone")


def test_a_field_whose_type_refuses_the_new_name_is_left_alone_and_variants_follow_their_field(site):
    brand = {"name": "brand", "type": "choice", "choices": ["Kite"]}
    site.define("content-type", "page", fields=[brand], allowsOtherFields=True)
    site.add_page("/a", brand="Kite", body="Kite.", **{"title@de": "Kite", "slug@de": "Kite"})
    run = site.run("renamer", inputs={"old": "Kite", "new": "Wren"})
    assert (run["output"]["renamed"], [place["field"] for place in run["output"]["leftAlone"]]) == (
        2,
        ["slug@de", "brand"],
    )
    site.apply(run)
    assert site.page("/a").fields == {"brand": "Kite", "body": "Wren.", "title@de": "Wren", "slug@de": "Kite"}
