"""Changing text files. Each function returns what it did, in words."""

import codecs
import re

from copydesk import DecodedText, InvalidInput, Workspace, WorkspaceFile, decode_text

from ..paths import PICTURES, name_of, suffix_of, tidy
from ..wording import count, size
from .reading import plain_text
from .tables import is_table, without_formulas

MAX_CHARACTERS = 50_000_000

_LINE_END = re.compile(r"(?>\r\n|\r|\n)")
_NEW_FILE = DecodedText("", "utf-8", b"")
_NOT_TEXT = {
    ".docx .docm .dotx .doc .odt .rtf": "Use a tool for Word documents, or write Markdown as .md.",
    ".xlsx .xlsm .xltx .xlsb .xls .ods": "Use a tool for workbooks, or write the table as .csv.",
    ".pptx .pptm .potx .ppsx .ppt .odp": "Use a tool for presentations, or write Markdown as .md.",
    ".pdf": "Use a tool for PDF reports, or write Markdown as .md.",
    f"{' '.join(PICTURES)} .bmp .tif .tiff .ico .heic .avif": "A drawing can be written as .svg.",
    ".zip .gz .tar .7z .rar .epub .exe .dll .sqlite .mp3 .wav .mp4 .mov": "Use .txt or .md.",
}


def write(workspace: Workspace, path: str, content: str) -> str:
    _require_text_name(path)
    if path.rstrip().endswith(("/", "\\")):
        raise InvalidInput("That is a folder's path. Write a file in it, and the folder is made too.")
    with workspace.locked():
        verb = "Replaced" if workspace.find(path) else "Wrote"
        return _save(workspace, path, _NEW_FILE, content.removeprefix("\ufeff"), verb)


def append(workspace: Workspace, path: str, content: str) -> str:
    """It begins on a line of its own."""
    with workspace.locked():
        if not workspace.find(path):
            return write(workspace, path, content)
        old = _opened(workspace, path)
        is_mid_line = old.text and not old.text.endswith(("\r", "\n"))
        if is_mid_line and content and not _LINE_END.match(content):
            content = f"\n{content}"
        return _save(workspace, path, old, old.text + _with_line_ends(content, old.text), "Added to")


def replace(workspace: Workspace, path: str, old: str, new: str, *, everywhere: bool) -> str:
    """Literally, except that any line end stands for any other."""
    if not old:
        raise InvalidInput("old is empty. Give the text to replace, or append with write_file.")
    pattern = re.compile(_LINE_END.pattern.join(map(re.escape, _LINE_END.split(old))))
    with workspace.locked():
        file = _opened(workspace, path)
        places = sum(1 for _ in pattern.finditer(file.text))
        if not places:
            raise InvalidInput(f"{tidy(path)} does not hold that text. Read it, and copy the text exactly.")
        if places > 1 and not everywhere:
            raise InvalidInput(
                f"{tidy(path)} holds that text {places:,} times. Give more of what is around it, or set all."
            )
        if places * len(new) > MAX_CHARACTERS:
            raise InvalidInput(f"That would make the file larger than {size(MAX_CHARACTERS)}.")
        new = _with_line_ends(new, file.text)
        edited = pattern.sub(lambda _: new, file.text)
        return _save(workspace, path, file, edited, f"Changed {count(places, 'place')} in")


def move(workspace: Workspace, path: str, to: str) -> WorkspaceFile:
    """To a new path, or into a folder. A new suffix must not make of a text what `write` would refuse."""
    with workspace.locked():
        if to.endswith(("/", "\\")) or not tidy(to) or workspace.files(to):
            to = f"{to}/{name_of(path)}"
        if suffix_of(to) != suffix_of(path) and (text := plain_text(workspace.read(path))) is not None:
            _require_text_name(to)
            if is_table(to) and without_formulas(to, text)[1]:
                raise InvalidInput(
                    f"As {name_of(to)}, a spreadsheet would run some of its text as formulas."
                    " Write the table as a new file instead."
                )
        return workspace.move(path, to)


def _require_text_name(path: str) -> None:
    suffix = suffix_of(path)
    for suffixes, advice in _NOT_TEXT.items():
        if suffix in suffixes.split():
            raise InvalidInput(f"A {suffix} file is not plain text, and nothing would open it. {advice}")


def _opened(workspace: Workspace, path: str) -> DecodedText:
    _require_text_name(path)
    data = workspace.read(path)
    if plain_text(data) is None:
        raise InvalidInput(f"{tidy(path)} is not text in a known encoding, so it is left as it is.")
    return decode_text(data)


def _with_line_ends(addition: str, text: str) -> str:
    first = _LINE_END.search(text)
    return _LINE_END.sub(first[0], addition) if first else addition


def _save(workspace: Workspace, path: str, old: DecodedText, text: str, verb: str) -> str:
    if "\0" in text:
        raise InvalidInput("A text file cannot hold the character NUL. Leave it out.")
    mark, remarks = old.byte_order_mark, []
    if is_table(path):
        text, guarded = without_formulas(path, text, old.text)
        if guarded:
            remarks.append(f"An apostrophe keeps {count(guarded, 'cell')} from being run as a formula.")
        if old.encoding == "utf-8" and old.text.isascii() and not text.isascii():
            mark = codecs.BOM_UTF8  # Without it, Excel does not read UTF-8.
    try:
        data = mark + text.encode(old.encoding)
    except UnicodeEncodeError:
        data = codecs.BOM_UTF8 + text.encode()
        remarks.append("It is UTF-8 now, since its encoding lacks some of the new characters.")
    file = workspace.write(path, data, f"{verb} {tidy(path)}")
    return " ".join([f"{verb} {file.path} ({size(file.size)}).", *remarks])
