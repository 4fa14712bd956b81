"""The README and the manual lead where they say."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def without_blocks(page):
    return re.sub(r"^(`{3,}).*?^\1$", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """Each local one as its file and its anchor."""
    prose = re.sub(r"(`+).+?\1", "code", without_blocks(page))
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        name, _, anchor = target.partition("#")
        yield (page.parent / name if name else page).resolve(), anchor


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", without_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    dead = [
        f"{page.name}: {file.name}#{anchor}"
        for page in [README, *PAGES]
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert dead == []


def test_the_readme_links_to_every_page():
    linked = {file for file, _ in links(README)}
    assert [page.name for page in PAGES if page.resolve() not in linked] == []
