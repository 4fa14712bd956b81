def test_search_follows_an_edit_and_a_deletion_and_has_a_page_that_is_added_again_once(site):
    def found(query):
        site.index()
        return [(hit.path, hit.excerpt) for hit in site.search(query)]

    site.add_page("/hours", body="It opens at 9.")
    assert found("opens") == [("/hours", "It opens at 9.")]
    site.edit("/hours", body="It opens at 10.")
    assert found("opens") == [("/hours", "It opens at 10.")]
    site.sets.apply(site.admin, site.stage(lambda content: content.delete("/hours")))
    assert found("opens") == []
    site.add_page("/hours", body="It opens at 10.")
    assert found("opens") == [("/hours", "It opens at 10.")]
