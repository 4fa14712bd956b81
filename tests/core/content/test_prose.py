from copydesk import prose_of


def test_an_entity_with_an_endless_number_costs_no_other_word(site):
    site.add_page("/a", body=f"<p>Fish &amp; chips &#{'1' * 5000}; caf&#233;</p>")
    assert prose_of(site.page("/a")) == "Fish & chips \ufffd café"
