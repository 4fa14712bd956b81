"""What the office tools share."""

import io
import re
import subprocess
import sys
from dataclasses import dataclass
from typing import Literal

import pytest
from lxml import etree
from PIL import Image

from copydesk import Cancellation, Cancelled, InvalidInput
from copydesk_plugins.office import runs
from copydesk_plugins.office.apart import apart
from copydesk_plugins.office.operations import Operations
from copydesk_plugins.office.paging import paged, pages_of
from copydesk_plugins.office.pictures import picture
from support.word_files import r


def test_a_child_returns_a_result_or_an_error():
    assert apart(Cancellation(), "paging:paged", ["a", "b"]) == "a\nb"
    with pytest.raises(InvalidInput, match=r"^There is no page 2"):
        apart(Cancellation(), "paging:paged", ["a"], 2)
    with pytest.raises(InvalidInput, match=r"may be damaged \(TypeError"):
        apart(Cancellation(), "paging:paged", None)


def test_an_error_names_no_file_of_the_machine():
    with pytest.raises(InvalidInput, match=r"^[^/]*\(FileNotFoundError\)\.$"):
        apart(Cancellation(), "decks.document:_asset", "gone.css")


def test_a_child_is_ended_when_its_time_is_spent(monkeypatch):
    monkeypatch.setattr("copydesk_plugins.office.apart.MAX_CPU_SECONDS", 0.2)
    with pytest.raises(InvalidInput, match=r"more than 0\.2 seconds"):
        apart(Cancellation(), "word.jobs:create", "- a\n" * 200_000, "", {})


@pytest.mark.skipif(sys.platform != "linux", reason="macOS has no limit on memory")
def test_a_child_has_only_so_much_memory(monkeypatch):
    monkeypatch.setattr("copydesk_plugins.office.apart.MAX_MEMORY_BYTES", 200_000_000)
    with pytest.raises(InvalidInput, match="too much memory"):
        apart(Cancellation(), "operations:coerced", "[" + "[]," * 10_000_000 + "[]]", list, "rows")


def test_a_cancelled_run_starts_no_child():
    cancellation = Cancellation()
    cancellation.request()
    with pytest.raises(Cancelled):
        apart(cancellation, "paging:paged", [])


def test_a_child_imports_no_tools():
    modules = ("templates.jobs", "decks.making", "reports.report", "elements.editing", "elements.reading")
    imports = ", ".join(f"copydesk_plugins.office.{module}" for module in modules)
    code = f"import sys, {imports}; sys.exit('copydesk.tools.tool' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@dataclass
class Point:
    x: float


def draw(
    done, from_: int, line_style: Literal["dashed", "solid"] = "solid", points: list[Point] | None = None
):
    """Draw a line."""
    done.append((from_, line_style, points))


def test_operations_forgive_spelling():
    done = []
    Operations(draw).apply(done, {"op": "Draw", "from": "3", "lineStyle": "DASHED", "points": '[{"x": "1"}]'})
    assert done == [(3, "dashed", [Point(1.0)])]


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        ({}, 'needs "op", one of: draw'),
        ({"op": "paint"}, "Use one of: draw"),
        (
            {"op": "draw"},
            "from is missing.\ndraw(from: integer, line_style?: dashed|solid, points?: [{x: number}])",
        ),
        ({"op": "draw", "from": 1.5}, "from must be integer, not 1.5"),
        ({"op": "draw", "from": 1, "points": [{"y": 1}]}, "no key 'points[0].y'"),
        ({"op": "draw", "from": 1, "points": [{"x": "nan"}]}, "points[0].x must be number"),
    ],
)
def test_a_batch_is_checked_before_any_of_it_runs(operation, message):
    done = []
    with pytest.raises(InvalidInput, match=f"Operation 2.*{re.escape(message)}"):
        Operations(draw).apply(done, [{"op": "draw", "from": 1}, operation])
    assert not done


def test_pages_lose_nothing():
    blocks = ["a b " * 10, "c" * 50, "d"]
    pages = pages_of(blocks, between="", size=16)
    assert "".join(pages) == "".join(blocks)
    assert max(map(len, pages)) <= 16
    assert paged(["a" * 12_000]).endswith("[Page 1 of 2. Call again with page=2 for more.]")


def paragraph(content, namespace=runs.W):
    return etree.fromstring(f'<w:p xmlns:w="{namespace[1:-1]}">{content}</w:p>')


def test_replacing_spans_runs_tabs_and_kinds_of_quotation_mark():
    text = paragraph(r("it’s a") + "<w:r><w:tab/></w:r>" + r("b, it's a\tb!", "<w:b/>"))
    assert runs.replace(text, runs.literal("it's a\tb"), "x\ny") == 2
    assert [runs.text_of(run) for run in text] == ["x\ny", ", x\ny!"]


def test_a_slide_gets_its_line_break_between_runs():
    text = paragraph('<w:r><w:rPr b="1"/><w:t>a b c</w:t></w:r>', runs.A)
    runs.replace(text, runs.literal("b"), "\n")
    assert [(each.tag.removeprefix(runs.A), each[0].get("b")) for each in text] == [
        ("r", "1"),
        ("br", "1"),
        ("r", "1"),
    ]


def test_isolating_splits_only_at_the_ends():
    text = paragraph(r("one tw") + r("o three"))
    assert [runs.text_of(run) for run in runs.isolate(text, 4, 7)] == ["tw", "o"]
    assert runs.text_of(text) == "one two three"


def saved(image, kind, **options):
    data = io.BytesIO()
    image.save(data, kind, **options)
    return data.getvalue()


def test_a_photo_is_upright_and_says_nothing_of_its_camera():
    exif = Image.Exif()
    exif.update({274: 6, 271: "Camera"})
    photo = picture("a.jpg", saved(Image.new("RGB", (40, 20)), "jpeg", exif=exif))
    assert (photo.extension, photo.width, photo.height) == ("jpeg", 20, 40)
    assert b"Camera" not in photo.data


def test_other_formats_become_png():
    assert picture("a.webp", saved(Image.new("RGBA", (4, 4)), "webp")).data.startswith(b"\x89PNG")


def test_a_pixel_bomb_and_a_cut_picture_are_refused():
    with pytest.raises(InvalidInput, match="megapixels"):
        picture("a.png", saved(Image.new("1", (9000, 9000)), "png"))
    with pytest.raises(InvalidInput, match="damaged"):
        picture("a.png", saved(Image.linear_gradient("L"), "png")[:100])
