"""Identifiers, known by their shape, their check digits or the label before them.

A repeat is either bounded, or possessive and begun at a boundary, so that time grows as the text does.
"""

import ipaddress
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from copydesk.anonymising.addresses import ADDRESSES
from copydesk.anonymising.placeholders import Kind, Span


class Shape(NamedTuple):
    kind: Kind
    pattern: str
    """If it has a group, only that is hidden."""
    check: Callable[[str], object] = bool


def _digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def _is_card(text: str) -> bool:
    digits = _digits(text)
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return 13 <= len(digits) <= 19 and sum(sum(divmod(each, 10)) for each in doubled) % 10 == 0


def _is_iban(text: str) -> bool:
    signs = "".join(filter(str.isalnum, text))
    return len(signs) >= 15 and int("".join(str(int(sign, 36)) for sign in signs[4:] + signs[:4])) % 97 == 1


def _is_address(text: str) -> bool:
    try:
        address = ipaddress.ip_address(text)
    except ValueError:
        return False
    return len(_digits(text)) >= 3 and not (address.is_loopback or address.is_unspecified)


def _is_phone(least: int) -> Callable[[str], bool]:
    return lambda text: least <= len(_digits(text)) <= 17 and not _DATE.match(text)


def _is_dni(text: str) -> bool:
    number = int({"X": "0", "Y": "1", "Z": "2"}.get(text[0], "") + _digits(text))
    return "TRWAGMYFPDXBNJZSQVHLCKE"[number % 23] == text[-1]


def _is_no_word(text: str) -> bool:
    return len(text) >= 6 and not re.fullmatch(r"[A-Z]?[a-z-]+|[A-Z_]+|[$<{\[].*", text)


def _is_no_phrase(text: str) -> bool:
    return not all(part.isalpha() and part.islower() and len(part) < 16 for part in re.split("[-_.]", text))


_DATE = re.compile(r"(?:\d\d?([-./])\d\d?\1(?:19|20)?\d\d|(?:19|20)\d\d([-./])\d\d?\2\d\d?)(?![-./]?\d)")
_START, _END = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"
_NUMBER_START, _NUMBER_END = rf"{_START}(?<!\d[-.,/])", rf"{_END}(?![-.,/]\d)"
_LETTER = "A-Za-z0-9À-ÖØ-öø-ɏЀ-ӿ"
_BLANK = " \u00a0\u202f"
_DIALLED = rf"(?:[-./{_BLANK}\u2011\u2013()]{{0,3}}\d){{5,16}}(?: ?(?:x|ext\.?) ?\d{{1,5}})?"
_IS = r"""["'*]{0,2}(?: is| ist| lautet| est)?"""
_NUMBER = rf"(?:[ _-]?(?:number|nummer|no|nr|id)\b\.?)?{_IS}[\s:#=\"'*]{{1,6}}"
_PASSWORD = "pass(?:word|wort|phrase|code|wd)|pwd|kennwort|mot de passe|contraseña"
_VALUE = r"""((?:[^\s"'`<>]|["'`<>](?=\w)){0,500}[^\s"'`<>.,;)])"""
_PHONE_LABELS = (
    "(?:tele|cell)?phone|tel|telefon|téléphone|teléfono|mobile?|cell|handy|fax|whatsapp"
    "|(?:call|text|reach|ring)(?: me| us| him| her)?(?: at| on)?"
)
_ID_LABELS = (
    "passport|reisepass|personalausweis|licen[cs]e|social security|ssn|national (?:id|insurance)|id card"
    "|identity(?: card)?|tax|steuer|nhs|bsn|pesel|aadhaar|personnummer|account|acct|konto|routing|sort code"
    "|customer|kunden|patient|employee|member(?:ship)?|policy|insurance"
)
_BIRTH_LABELS = (
    r"born(?: in [^\W\d]{2,30}+(?:,? [^\W\d]{3,30}+)?,?(?= on))?|date[ _-]?of[ _-]?birth|d\.?o\.?b\.?"
    r"|birth[ _-]?(?:date|day)|geboren|geb\.|geburts(?:datum|tag)|née?|date de naissance|nacid[oa]"
    "|fecha de nacimiento"
)
_MONTH = (
    r"(?:jan|ene|f[eé][bv]|m[aä]r|a[pbv]r|ma[iy]|ju[nl]|jui|aug|ago|aoû|sep|o[ck]t|nov|d[eé][cz]|dic)"
    r"[^\W\d]{0,7}+"
)
_DAY = r"\d\d?(?:st|nd|rd|th|er)?"
_ANY_DATE = (
    r"\d{4}[-./]\d\d?[-./]\d\d?|\d\d?[-./]\d\d?[-./]\d\d(?:\d\d)?"
    rf"|(?:{_DAY}\.?(?: of| de)?[ -]{_MONTH}|{_MONTH}\.? {_DAY})(?:\.?(?:,| de)?[ -]\d{{4}})?"
)
_KEY_STARTS = (
    "sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|AIza|ya29\\.|hf_|npm_|pypi-|gsk_"
    "|xai-|whsec_|shpat_|SG\\.|cd_"
)
_SHAPES = [
    Shape(
        "EMAIL",
        rf"(?<![{_LETTER}])[{_LETTER}][{_LETTER}._%+'-]{{0,63}}+@"
        rf"(?:[{_LETTER}-]{{1,63}}+\.){{1,8}}(?!(?:png|jpe?g|webp|gif|svg)\b)[A-Za-z]{{2,24}}",
    ),
    Shape(
        "SECRET", rf"(?<![A-Za-z0-9_.-])(?:{_KEY_STARTS})[A-Za-z0-9_.-]{{15,500}}[A-Za-z0-9_-]", _is_no_phrase
    ),
    Shape("SECRET", rf"{_START}A[KS]IA[A-Z0-9]{{16}}{_END}"),
    Shape("SECRET", r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+"),
    Shape("SECRET", r"\b(?:Bearer|Basic) ([\w.~+/-]{16,}+=*+)", _is_no_word),
    Shape("SECRET", r"://([^\s:/@]{0,100}+:[^\s/@]{1,200}+)@"),
    Shape(
        "SECRET",
        rf"(?i)(?:{_PASSWORD}|secret|token|(?:api|access|secret|private|account|licen[cs]e)[ _-]?key)"
        rf"""{_IS}[ :="'`*]{{1,6}}{_VALUE}""",
        _is_no_word,
    ),
    Shape(
        "SECRET",
        rf"""(?im)(?:{_PASSWORD})["']? ?[:=] ?["']?(?!required|optional|none|null|true|false|string)"""
        r"""(\w{4,100}+)(?=["']|$)""",
    ),
    Shape(
        "SECRET",
        rf"""(?i)(?:{_PASSWORD}) (?:for|of|to) (?:[\w.@-]{{1,40}}+ ){{1,4}}?is[ :"'`*]{{1,4}}{_VALUE}""",
        _is_no_word,
    ),
    Shape(
        "SECRET", rf"(?i)\b(?:pin(?: code)?|cv[vc]2?|(?:door|alarm|security) code){_NUMBER}(\d{{3,8}}){_END}"
    ),
    Shape("CARD", rf"{_NUMBER_START}(?:2[2-7]|[3-6]\d)\d{{11,17}}{_END}", _is_card),
    Shape("CARD", rf"(?i)\b(?:card|cc){_NUMBER}(\d(?:[ -]?\d){{11,18}}){_END}"),
    Shape("ID", rf"{_NUMBER_START}\d{{3}}-\d\d-\d{{4}}{_NUMBER_END}"),  # American
    Shape("ID", rf"{_START}[A-CEGHJ-TW-Z]{{2}}(?: ?\d\d){{3}} ?[A-D]{_END}"),  # British National Insurance
    Shape("ID", rf"{_START}(?:[XYZ]-?\d{{7}}|\d{{8}})-?[A-Z]{_END}", _is_dni),  # Spanish
    Shape("ID", rf"{_START}[A-Z]{{6}}\d\d[A-EHLMPRST]\d\d[A-Z]\d{{3}}[A-Z]{_END}"),  # Italian
    Shape(
        "ID",  # French
        rf"{_NUMBER_START}[12](?: ?\d\d){{3}}(?: ?\d{{3}}){{2}} ?\d\d{_END}",
        lambda text: 97 - int(_digits(text)[:13]) % 97 == int(text[-2:]),
    ),
    Shape("ID", rf"{_NUMBER_START}\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d{_END}"),  # Brazilian
    Shape("ID", rf"{_NUMBER_START}756\.\d{{4}}\.\d{{4}}\.\d\d{_END}"),  # Swiss
    Shape("ID", rf"{_START}[A-Z]{{3}}P[A-Z]\d{{4}}[A-Z]{_END}"),  # Indian
    Shape("ID", rf"{_START}(?:[0-9A-Fa-f]{{2}}:){{5}}[0-9A-Fa-f]{{2}}(?![\w:])"),  # A network card's
    Shape(
        "ID",
        rf"{_START}(?i:(?:{_ID_LABELS}){_NUMBER})"
        rf"([A-Z0-9]{{1,20}}+(?:(?:[-./]| (?=\d))[A-Z0-9]{{1,20}}+){{0,5}}){_END}",
        lambda text: len(_digits(text)) >= 5 and not _DATE.match(text),
    ),
    Shape("IP", rf"{_START}(?<!\d\.)\d{{1,3}}(?:\.\d{{1,3}}){{3}}{_END}(?!\.\d)", _is_address),
    Shape("IP", rf"{_START}[0-9A-Fa-f]{{1,4}}+(?:::?[0-9A-Fa-f]{{1,4}}+){{1,7}}{_END}", _is_address),
    Shape("PHONE", rf"{_START}\+ ?\(?[1-9]{_DIALLED}{_END}", _is_phone(8)),
    Shape("PHONE", rf"{_NUMBER_START}(?<!\d[ :])\(?0\d{_DIALLED}{_NUMBER_END}(?!:\d)", _is_phone(9)),
    Shape(
        "PHONE",
        rf"{_NUMBER_START}(?:1[-. ])?(?:\(\d{{3}}\) ?|\d{{3}}[-./ ])\d{{3}}[-. ]\d{{4}}"
        rf"(?:x\d{{1,5}})?{_NUMBER_END}",
    ),
    Shape("PHONE", rf"(?i){_START}(?:{_PHONE_LABELS})\.?{_NUMBER}(\(?\d{_DIALLED}){_END}", _is_phone(7)),
    Shape(
        "DOB",
        rf"""(?i){_START}(?:{_BIRTH_LABELS}){_IS}(?: on(?: the)?| am| le| el)?[\s:="'*]{{1,6}}"""
        rf"({_ANY_DATE})(?!\d)",
    ),
    *(Shape("ADDRESS", pattern) for pattern in ADDRESSES),
]
_COMPILED = [(shape, re.compile(shape.pattern)) for shape in _SHAPES]

_COUNTRY_CODES = (
    "ad ae al at az ba be bg bh bi br by ch cr cy cz de dj dk do ee eg es fi fk fo fr gb ge gi gl gr gt "
    "hn hr hu ie il iq is it jo kw kz lb lc li lt lu lv ly mc md me mk mn mr mt mu ni nl no om pk pl ps "
    "pt qa ro rs ru sa sc sd se si sk sm so st sv tl tn tr ua va vg xk ye "
)
_IBAN_COUNTRIES = frozenset(_COUNTRY_CODES.split())
# These run on into the next word or number, so the longest beginning that passes the check is taken.
_GROUPED: list[tuple[Kind, re.Pattern[str], Callable[[str], bool]]] = [
    (
        "IBAN",
        re.compile(
            rf"{_START}(?=([A-Za-z]{{2}}[0-9]{{2}}(?:[-{_BLANK}]?[A-Za-z0-9]{{4}}){{2,7}}"
            rf"(?:[-{_BLANK}]?[A-Za-z0-9]{{1,3}})?){_END})"
        ),
        lambda text: len(_digits(text)) >= 10 and text[:2].lower() in _IBAN_COUNTRIES and _is_iban(text),
    ),
    (
        "CARD",
        re.compile(
            rf"{_START}(?=((?:2[2-7]|[3-6]\d)\d\d(?:[-{_BLANK}]\d{{4,6}}){{2}}(?:[-{_BLANK}]\d{{1,4}}){{0,2}}){_END})"
        ),
        _is_card,
    ),
]
_GROUP = re.compile(r"\w+")
_PRIVATE_KEY = re.compile(r"PRIVATE KEY(?: BLOCK)?-----((?:[^-]|-(?!-))*+)")
_KEY_LINE = re.compile(r"[A-Za-z0-9+/=]{4,}")


def identifiers_in(text: str) -> Iterator[Span]:
    """They may overlap. Of two in the same place, the first has the more telling kind."""
    for kind, pattern, check in _GROUPED:
        for found in pattern.finditer(text):
            ends = reversed([group.end() for group in _GROUP.finditer(found[1])])
            if end := next((end for end in ends if check(found[1][:end])), None):
                yield Span(found.start(), found.start() + end, kind)
    for shape, pattern in _COMPILED:
        for found in pattern.finditer(text):
            if shape.check(found[pattern.groups]):
                yield Span(*found.span(pattern.groups), shape.kind)
    for found in _PRIVATE_KEY.finditer(text):
        if "BEGIN" in text[max(found.start() - 20, 0) : found.start()]:
            yield from (Span(*line.span(), "SECRET") for line in _KEY_LINE.finditer(text, *found.span(1)))
