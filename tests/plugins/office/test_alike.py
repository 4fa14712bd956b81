"""What Word files, reports and decks have in common."""

import json

import pytest

from copydesk import InvalidInput
from copydesk_plugins.office import dialect
from copydesk_plugins.office.decks import making
from copydesk_plugins.office.paging import with_warnings
from copydesk_plugins.office.reports.report import make
from copydesk_plugins.office.word import jobs
from support.libreoffice import pages_of
from support.office import use, workspace_of
from support.word_files import png

PICTURE = "![Yard](<the yard.png>)"
ADDING = {"op": "add", "path": "/body", "type": "markdown", "text": PICTURE}
MAKERS = {
    "create_docx": ("out/a.docx", {"path": "out/a", "markdown": PICTURE}),
    "write_pdf": ("out/a.pdf", {"path": "out/a", "markdown": PICTURE}),
    "write_deck": ("out/a.html", {"path": "out/a", "markdown": PICTURE}),
    "office_edit": ("out/a.docx", {"file": "out/a.docx", "create": True, "operations": [ADDING]}),
}


def in_word(markdown):
    return jobs.read("a.docx", jobs.create(markdown, "", {})[0], 1, False, 1)


def in_report(markdown):
    return "\n".join(pages_of(make(markdown, {}, "a", {"title": "", "author": "", "paper": "A4"}, False)[0]))


def in_deck(markdown):
    return making.write("a.html", None, markdown, ("", "", ""), {})[0].decode().partition("</main>")[0]


each_format = pytest.mark.parametrize("shown", [in_word, in_report, in_deck])


@pytest.mark.parametrize("tool", MAKERS)
def test_a_file_that_is_there_is_replaced_and_pictures_are_found_beside_it(site, tool):
    site.set_policy(tools={"office": True})
    workspace, (path, arguments) = workspace_of(site), MAKERS[tool]
    workspace.write(path, b"Theirs")
    workspace.write("out/the yard.png", png())

    said = use(site, tool, **arguments)

    assert said.startswith(f"Replaced {path}. The old file is kept as a version.")
    assert "Warning" not in said
    assert workspace.read(path, workspace.versions(path)[1].id) == b"Theirs"


def test_a_copy_that_is_the_file_itself_is_an_edit(site):
    workspace_of(site).write("a.docx", jobs.create("a", "", {})[0])
    operations = [{"op": "add", "markdown": "b"}]

    assert use(site, "edit_docx", path="a.docx", operations=operations, save_as="./a") == "Edited a.docx."


@each_format
def test_a_line_that_only_looks_like_a_links_definition_is_kept(shown):
    text = shown(
        "Tea[^1] at [the shop][s]\n\n[^1]: https://tea.example\n\n[Ann]: Agreed.\n\n[s]: https://a.example"
    )

    assert all(each in text for each in ("Tea[^1]", "[^1]: ", "tea.example", "[Ann]: Agreed."))
    assert "[s]" not in text


@each_format
def test_front_matter_is_not_shown_even_after_a_byte_order_mark(shown):
    text = shown("\ufeff---\r\ndraft: maybe\r\n---\r\n# Prices")

    assert "Prices" in text
    assert "maybe" not in text


@each_format
def test_a_chart_is_checked_alike(shown):
    chart = {"type": "pie", "labels": ["a", "b"], "series": {"Oak": [1]}}

    with pytest.raises(InvalidInput, match="'Oak' has 1 values for 2 categories"):
        shown(f"```chart\n{json.dumps(chart)}\n```")


def test_an_address_may_hold_brackets():
    [paragraph] = dialect.blocks_of("See https://a.example/Tea_(drink).<br>Or not")

    links = [node.attrs["href"] for node in paragraph.walk() if node.type == "link"]
    assert links == ["https://a.example/Tea_(drink)"]


def test_a_report_is_never_without_a_page():
    with pytest.raises(InvalidInput, match="has no text"):
        in_report("\\pagebreak")
    assert "1 / 1" in in_report(">")


def test_warnings_beyond_twenty_are_counted():
    assert with_warnings("Done.", ["Odd."] * 23).splitlines()[-2:] == [
        "Warning: Odd.",
        "There are 3 more warnings.",
    ]
