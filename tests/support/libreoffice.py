"""Opening files with LibreOffice, to see that another program reads them, and what it shows."""

import atexit
import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

import pypdfium2

from support.services import missing


@functools.cache
def _profile():
    """One for each process: two programs cannot share one, and making it takes seconds."""
    folder = tempfile.mkdtemp(prefix="libreoffice-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder).as_uri()


def convert_all(files, to="pdf"):
    """Takes and returns bytes by the files' names. Starting the program is what takes the time."""
    program = shutil.which("soffice") or missing("LibreOffice")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sources = [folder / f"{number}{Path(file).suffix}" for number, file in enumerate(files)]
        for source, data in zip(sources, files.values(), strict=True):
            source.write_bytes(data)
        options = [f"-env:UserInstallation={_profile()}", "--headless", "--convert-to", to]
        command = [program, *options, "--outdir", folder / "out", *sources]
        said = subprocess.run(command, capture_output=True, text=True, timeout=300)
        converted = {}
        for file, source in zip(files, sources, strict=True):
            result = folder / "out" / f"{source.stem}.{to.partition(':')[0]}"
            assert result.exists(), f"LibreOffice cannot open {file}: {said.stdout}{said.stderr}"
            converted[file] = result.read_bytes()
        return converted


def convert(name, data, to="pdf"):
    return convert_all({name: data}, to)[name]


def pages_of(pdf):
    """The text of each page."""
    with pypdfium2.PdfDocument(pdf) as document:
        return [page.get_textpage().get_text_bounded().replace("\r\n", "\n") for page in document]


def shown(name, data):
    """The text of each page that LibreOffice prints."""
    return pages_of(convert(name, data))


def pictures_of(pdf, scale=1):
    """Each page as a Pillow image."""
    with pypdfium2.PdfDocument(pdf) as document:
        return [page.render(scale=scale).to_pil().copy() for page in document]
