import io
import json

import pytest
from PIL import Image

from copydesk import estimate_tokens
from copydesk_plugins.office.reports.tools import TOOLS
from support.libreoffice import convert, pages_of
from support.office import use, workspace_of


def test_the_schema_is_within_its_share():
    assert estimate_tokens(json.dumps([vars(each.spec) for each in TOOLS])) <= 200


def test_a_report_from_a_file_with_its_pictures_opens_in_libreoffice(site):
    workspace, saved = workspace_of(site), io.BytesIO()
    Image.new("RGB", (40, 30), "teal").save(saved, "png")
    workspace.write("pictures/the yard.png", saved.getvalue())
    workspace.write("notes/a.md", "# Café prices\r\n![Yard](../pictures/the%20yard.png)".encode("utf-16"))

    assert (
        use(site, "write_pdf", path="out/prices", source="notes/a.md")
        == "Created out/prices.pdf. It has 1 page."
    )

    data = workspace.read("out/prices.pdf")
    assert b"/Subtype /Image" in data
    assert "Café prices" in pages_of(data)[0]
    assert "Café prices" in convert("prices.pdf", data, "fodg").decode()


def test_no_picture_comes_from_outside_the_workspace(site, tmp_path):
    Image.new("RGB", (9, 9)).save(tmp_path / "a.png")
    markdown = f"![a]({tmp_path}/a.png) ![b](../../a.png) ![c](https://pictures.invalid/a.png)"

    said = use(site, "write_pdf", path="a.pdf", markdown=markdown)

    assert said.count("Warning: A picture is left out.") == 3
    assert "is not fetched" in said
    assert b"/Subtype /Image" not in workspace_of(site).read("a.pdf")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"path": "a.docx", "markdown": "x"}, "ends in .pdf"),
        ({"path": "../a.pdf", "markdown": "x"}, "cannot leave the workspace"),
        ({"path": "a.pdf"}, "either markdown, or source"),
        ({"path": "a.pdf", "source": "gone.md"}, "no file gone.md"),
        ({"path": "a.pdf", "markdown": "x", "paper": "A9"}, "A4 or Letter"),
    ],
)
def test_bad_calls_write_nothing(site, arguments, message):
    assert message in use(site, "write_pdf", **arguments)
    assert workspace_of(site).files() == []
