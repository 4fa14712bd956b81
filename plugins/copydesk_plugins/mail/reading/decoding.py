"""From bytes to text, whatever a mail program has claimed about them."""

import binascii
import codecs
import contextlib
import re
from email.errors import HeaderParseError
from email.header import decode_header

from copydesk import InvalidInput, decode_text

# Programs name the standard that they once wrote, and write its successor.
_SUCCESSORS = {
    "iso8859-1": "cp1252", "iso8859-9": "cp1254", "tis-620": "cp874", "iso8859-11": "cp874",
    "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932", "big5": "cp950",
    "iso2022_jp": "iso2022_jp_ext",
}  # fmt: skip
_OTHER_NAMES = {"windows-874": "cp874", "windows-31j": "cp932", "unicode-1-1-utf-7": "utf-7"}
_SAYS_NOTHING = ("ascii", "idna", "punycode", "unicode-escape", "raw-unicode-escape", "charmap")
_MAY_PASS_FOR_UTF8 = ("gb18030", "cp949", "cp932", "cp950", "euc_jp")
# Those that mail is written in. Among all charsets, a rare one too often fits by chance.
_GUESSES = [*_MAY_PASS_FOR_UTF8, "koi8_r", "cp874", *(f"cp{number}" for number in range(1250, 1257))]
_JAPANESE_ESCAPE = re.compile(rb"\x1b\$[B@]")
_WORD = r"=\?[!->@-~]{1,50}\?[bBqQ]\?[ ->@-~]*\?="
_ENCODED_WORDS = re.compile(rf"{_WORD}(?:\s*{_WORD})*")
_UNPRINTABLE = re.compile(
    # With the marks that reverse text, and the invisible letters that a model reads and a person does not.
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
_BASE64_LINE = re.compile(rb"^[ \t]*([A-Za-z0-9+/=!*]+)[ \t]*\r?$", re.MULTILINE)


def decoded(data: bytes, charset: str | None) -> str:
    codec = _codec(charset or "")
    if _JAPANESE_ESCAPE.search(data) and not (codec or "").startswith("iso2022"):
        codec = "iso2022_jp_ext" if data.isascii() else codec
    is_utf8_likelier = not data.isascii() and codec not in _MAY_PASS_FOR_UTF8
    tried = ["utf-8", codec] if is_utf8_likelier else [codec, "utf-8"]
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in data[:4]:
        tried = [codec] if (codec or "").startswith(("utf-16-", "utf-32-")) else []
    for each in filter(None, tried):
        with contextlib.suppress(UnicodeError):
            return data.decode(each)
    return _mostly(data, codec or "utf-8") or _guessed(data)


def header_text(raw: str, charset: str | None = None) -> str:
    """One line. Raw 8-bit text in it is taken to be in the charset of the message's body."""
    return one_line(with_words_decoded(from_raw(raw, charset)))


def from_raw(raw: str, charset: str | None) -> str:
    """The parser keeps bytes beyond ASCII as surrogates."""
    is_wide = (_codec(charset or "") or "").startswith(("utf-16", "utf-32", "utf-7"))
    return decoded(raw.encode("utf-8", "surrogateescape"), None if is_wide else charset)


def with_words_decoded(text: str) -> str:
    """RFC 2047. Words side by side are decoded together, since a character may be split between them."""

    def decode(words: re.Match[str]) -> str:
        try:
            pieces = decode_header(words[0])
        except HeaderParseError:
            return words[0]
        return "".join(each if isinstance(each, str) else decoded(each, charset) for each, charset in pieces)

    return _ENCODED_WORDS.sub(decode, text)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", re.sub(r"\r\n?", "\n", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def from_base64(data: bytes) -> tuple[bytes, bool]:
    """The bytes, and whether it was sound. It may be cut off, in pieces, or followed by a list's footer."""
    with contextlib.suppress(binascii.Error):
        return binascii.a2b_base64(data.translate(None, b" \t\r\n"), strict_mode=True), True
    paragraph = re.split(rb"\n\r?\n", data.strip(), maxsplit=1)[0]
    if not (letters := b"".join(_BASE64_LINE.findall(paragraph)).translate(None, b"!*")):
        return data, False
    saved = bytearray()
    for piece in (found[0] for found in re.finditer(rb"[^=]+", letters)):
        saved += binascii.a2b_base64((piece[:-1] if len(piece) % 4 == 1 else piece) + b"==")
    return bytes(saved), False


def unflowed(text: str, *, deletes_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next one, if that is quoted as deeply."""
    paragraphs: list[list[str]] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth or words == "-- ":
            paragraphs.append([">" * depth + " " * bool(depth)])
        flows = words.endswith(" ") and words != "-- "
        paragraphs[-1].append(words[:-1] if flows and deletes_space else words)
        open_depth = depth if flows else None
    return "\n".join(map("".join, paragraphs))


def _codec(charset: str) -> str | None:
    label = charset.partition("*")[0].strip("\"' ").lower().removeprefix("x-")
    label = _OTHER_NAMES.get(label, label.removesuffix("-i").replace("cp-", "cp"))
    try:
        name = codecs.lookup(label).name
        b"a".decode(name, "replace")  # Fails for what is no charset, such as zlib.
    except (LookupError, ValueError):
        return None
    return None if name in _SAYS_NOTHING else _SUCCESSORS.get(name, name)


def _mostly(data: bytes, codec: str) -> str | None:
    """The text, if only a few stray bytes speak against the codec."""
    text = data.decode(codec, "replace")
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    return text if text.count("\ufffd") * 3 <= beyond_ascii and "\0" not in text else None


def _guessed(data: bytes) -> str:
    with contextlib.suppress(InvalidInput):
        return decode_text(data).text
    from charset_normalizer import from_bytes

    best = from_bytes(data[:100_000], cp_isolation=_GUESSES).best()
    return data.decode(best.encoding if best else "utf-8", "replace")
