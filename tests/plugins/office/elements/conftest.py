import functools
import io
import json
import zipfile

import pytest
from lxml import etree
from PIL import Image

from copydesk import InvalidInput
from copydesk_plugins.office.elements import editing, reading
from copydesk_plugins.office.elements.integrity import package_problems


def _png(size, colour):
    Image.new("RGB", size, colour).save(file := io.BytesIO(), "png")
    return file.getvalue()


IMAGES = {"wide.png": _png((400, 200), "teal"), "tall.png": _png((100, 200), "red")}


class File:
    """What the child process does to a file, without the process. Every edit must leave a sound package."""

    def __init__(self, name, data=None):
        self.name, self.data = name, data

    def edit(self, *operations):
        self.data, report = editing.edit(self.name, self.data, list(operations), IMAGES, self.name)
        assert list(package_problems(self.data)) == []
        return "\n".join(report)

    def add(self, path, kind, **properties):
        return self.edit({"op": "add", "path": path, "type": kind, "props": properties})

    def set(self, path, **properties):
        return self.edit({"op": "set", "path": path, "props": properties})

    def refusal(self, *operations):
        with pytest.raises(InvalidInput) as refused:
            self.edit(*operations)
        return refused.value.message

    def read(self, action="view", path="/", page=1, **query):
        query = {"type": "", "text": "", "where": ""} | query
        return reading.read(self.name, self.data, action, path, query, page)

    def get(self, path):
        return json.loads("{" + self.read("get", path).splitlines()[0].partition(" {")[2])

    def text(self, path):
        return self.get(path).get("text", "")

    def found(self, **query):
        return [line.split(" ")[0] for line in self.read("query", **query).splitlines()[1:]]

    @property
    def parts(self):
        with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def xml(self, part):
        return etree.fromstring(self.parts[part])

    def repack(self, parts):
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            for name, content in parts.items():
                archive.writestr(name, content)
        self.data = file.getvalue()

    def patch(self, part, old, new):
        parts = self.parts
        assert old.encode() in parts[part]
        self.repack(parts | {part: parts[part].replace(old.encode(), new.encode(), 1)})

    def take(self, document):
        """What a library has made."""
        document.save(file := io.BytesIO())
        self.data = file.getvalue()

    @property
    def stream(self):
        return io.BytesIO(self.data)


@pytest.fixture
def images():
    return IMAGES


@pytest.fixture
def deck():
    return File("deck.pptx")


@functools.cache
def _four_slides():
    deck = File("deck.pptx")
    deck.edit(*({"op": "add", "type": "slide", "title": title, "body": "Point"} for title in "ABCD"))
    return deck.data


@pytest.fixture
def four_slides():
    return File("deck.pptx", _four_slides())


@pytest.fixture
def document():
    return File("letter.docx")


@pytest.fixture
def book():
    return File("prices.xlsx")
