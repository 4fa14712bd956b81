"""Names that the words around them give away, and words that are not always names."""

from collections.abc import Iterator

import regex

_TITLES = "Mr|Mrs|Ms|Mx|Miss|Dr|Prof|Professor|Sir|Dame|Rev|Herr|Herrn|Frau|Mme|Mlle|Monsieur|Madame|Sr|Sra"
_PART = r"\p{Lu}[\p{L}\p{M}]{1,30}+(?:[-'’]\p{Lu}[\p{L}\p{M}]{1,30}+){0,2}|\p{Lu}['’]\p{Lu}\p{L}{1,30}+"
_BETWEEN = r"(?:(?:van|von|de|der|den|da|di|del|la|le|bin|al|\p{Lu}\.) ){0,2}"
_NAME = rf"({_BETWEEN}(?:{_PART})(?: {_BETWEEN}(?:{_PART})){{0,2}})"
_CUES = [
    regex.compile(cue + _NAME)
    for cue in (
        rf"\b(?:(?:{_TITLES})\.? ){{1,3}}",
        r"\b(?i:(?:my|his|her|whose) name is|mein name ist|ich heiße|je m['’]appelle|me llamo|written by) ",
        r"(?m)^(?:Dear|Liebe|Lieber|Chère|Cher) ",
        r"\b(?i:regards|sincerely|best wishes|cheers|grüßen|cordialement),?\s{1,4}",
        r"(?i:\bauthor|\bbyline|\b(?:first|last|full|given|family|sur|author|customer|contact)[ _]?name)"
        r"""["'*]{0,2}: ?["'* ]{0,3}""",
    )
]

NO_NAMES = frozenset(
    f"{_TITLES.lower().replace('|', ' ')} jr the a an and or of to in on at is it i"
    " we you he she they this that all sirs madam colleague colleagues customer customers friend friends"
    " reader readers team staff everyone unknown anonymous admin administrator editor editors viewer author"
    " member user assistant system guest test demo content api bot deploy support marketing copydesk"
    " ask tell call email mail write thank contact meet invite remind dear hi hello".split()
)
"""Never hidden, whatever they follow and whoever has them as a username."""

_ORDINARY = (
    "april art august baker bell best bill bird bishop black blue bob brook brown bush can carol chase "
    "church cook cross dawn day dean drew early east faith field fisher ford fox frank gene glass gold "
    "good grace grant gray green grey guy hall heath hill holly hope house hunt hunter iris ivy jack joy "
    "june key king knight lake lane law lily link little long love major man march mark mason max may "
    "miles more new nick north page park pat patience penny porter post power price ray read reed rice "
    "rich rob rock rose ruby sky small snow spring star stone street strong sue summer swift text title "
    "victor walker wall ward waters way wells west white will winter wise wolf wood woods young van von "
    "de der den da di del la le bin al el do du "
)
ALSO_WORDS = frozenset(_ORDINARY.split())
"""Hidden as part of a whole name or with a capital, and left alone as ordinary words."""


def cued_names(text: str) -> Iterator[str]:
    return (found[1] for cue in _CUES for found in cue.finditer(text))
