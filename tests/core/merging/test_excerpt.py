from copydesk.merging.excerpt import excerpt

LINES = [f"Line number {n} of the text.\n" for n in range(1000)]


def texts(found, kind):
    return [span.text for hunk in found.hunks for span in hunk.spans if span.kind == kind]


def test_more_context_is_offered_until_all_of_the_text_is_shown():
    before = "".join(LINES[:9])
    narrow, wide = (excerpt(before, before.replace("4", "four"), lines, 5000) for lines in (1, 10))
    assert (narrow.hunks[0].line, narrow.has_more_context, narrow.is_cut) == (4, True, False)
    assert (wide.hunks[0].line, wide.has_more_context, texts(wide, "added")) == (1, False, ["four"])


def test_a_text_on_one_line_is_shortened_around_its_edits():
    before = "".join(LINES).replace("\n", " ")
    found = excerpt(before, before.replace(" 200 ", " X ").replace(" 700 ", " Y "), 1, 5000)
    assert (texts(found, "removed"), found.is_cut, found.has_more_context) == (["200", "700"], False, True)
    assert found.size < 1000


def test_a_huge_rewrite_is_cut_and_says_so():
    before = "".join(LINES) * 50
    for after in before.replace("text", "page"), before.replace("00 of", "00 in"), "":
        found = excerpt(before, after, 1, 3000)
        assert found.is_cut
        assert 0 < found.size < 6000
