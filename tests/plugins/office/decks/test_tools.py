import base64
import io
import json
import re

import pytest
from PIL import Image

from copydesk import estimate_tokens
from copydesk_plugins.office.decks import making
from copydesk_plugins.office.decks.document import deck_in
from copydesk_plugins.office.decks.tools import TOOLS
from support.libreoffice import shown
from support.office import use, workspace_of

RESTYLE = [{"op": "restyle", "theme": "dark"}]


def deck(markdown="# A\n---\n# B\n---\n# C"):
    return making.write("a.html", None, markdown, ("", "", ""), {})[0]


def test_the_schemas_are_within_their_share():
    assert estimate_tokens(json.dumps([vars(each.spec) for each in TOOLS])) <= 350


def test_a_deck_is_updated_without_its_original_pictures(site, every_layout, yard):
    workspace = workspace_of(site)
    workspace.write("talks/yard.png", yard)
    said = use(site, "write_deck", path="talks/spring", markdown=every_layout, accent="teal")
    assert said.startswith("Created talks/spring.html. It has 10 slides, theme light.")
    workspace.delete("talks/yard.png")
    operations = [
        {"op": "remove", "slide": 10},
        {"op": "replace", "slide": "6", "markdown": "## Our yard\n![Yard](yard.png)"},
        {"op": "move", "slide": 6, "to": 2},
        {"op": "add", "markdown": "# First\n---\n# Second", "after": 0},
        {"op": "add", "markdown": "# Last"},
        *RESTYLE,
    ]

    said = use(site, "edit_deck", path="talks/spring.html", operations=operations)

    assert re.findall(r"\d+\. (.*) \(", said)[:5] == [
        "First",
        "Second",
        "Spring prices",
        "Our yard",
        "Where we stand",
    ]
    read = use(site, "read_deck", path="talks/spring.html")
    assert read.startswith("12 slides, theme dark, accent #008080")
    assert "Notes: Welcome **everyone**." in read
    assert read.endswith("[Slide 12]\n# Last")
    data = workspace.read("talks/spring.html")
    [embedded] = re.findall(rb"data:image/png;base64,([^\"]+)", data)
    assert Image.open(io.BytesIO(base64.b64decode(embedded))).size == (1920, 960)
    assert "Timber is up" in " ".join(shown("spring.html", data))


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        (
            {"op": "remove", "slide": 3},
            "Operation 2 (remove): there is no slide 3. By now they go from 1 to 2.",
        ),
        ({"op": "restyle", "theme": "neon"}, "light, dark, paper, bold"),
        ({"op": "restyle", "accent": "red;}body{"}, "is no colour"),
        ({"op": "add", "markdown": "![x](gone.png)"}, "There is no file gone.png"),
        ({"op": "add", "markdown": "![x](https://pictures.invalid/a.png)"}, "is not fetched"),
    ],
)
def test_a_batch_is_all_or_nothing(site, operation, message):
    workspace_of(site).write("a.html", deck())

    assert message in use(
        site, "edit_deck", path="a.html", operations=[{"op": "remove", "slide": 1}, operation]
    )
    assert workspace_of(site).read("a.html") == deck()


def test_edits_by_hand_are_not_lost_unasked(site):
    workspace, edited = workspace_of(site), deck().replace(b"<h2>B", b"<h2>Better")
    workspace.write("a.html", edited)

    assert "edited by hand" in use(site, "edit_deck", path="a.html", operations=RESTYLE)
    assert "edited by hand" in use(site, "read_deck", path="a.html")
    assert workspace.read("a.html") == edited
    assert "previous version" in use(site, "edit_deck", path="a.html", operations=RESTYLE, overwrite=True)
    assert deck_in(workspace.read("a.html")).theme == "dark"


def test_another_page_is_not_edited(site):
    workspace_of(site).write("a.html", b"<p>Ours")

    assert "not a deck" in use(site, "edit_deck", path="a.html", operations=RESTYLE, overwrite=True)
    assert workspace_of(site).read("a.html") == b"<p>Ours"


def test_other_line_ends_are_no_edit():
    resaved = b"\xef\xbb\xbf" + deck().replace(b"\n", b"\r\n")

    assert "Warning" not in making.edit("a.html", resaved, RESTYLE, False, {})[1]


def test_a_long_deck_is_read_in_pages():
    data = deck("\n---\n".join(f"# Slide\nNotes: {'word ' * 200}" for _ in range(20)))
    first, second = (making.read("a.html", data, page) for page in (1, 2))

    assert "page=2" in first
    assert re.findall(r"\[Slide (\d+)", first + second) == [str(number) for number in range(1, 21)]
