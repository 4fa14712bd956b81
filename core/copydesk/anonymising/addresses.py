"""The common ways of writing a street address or a postcode. Towns and countries are left alone."""

_CAPITAL = "A-ZÀ-ÖØ-ÞČĎŁŘŚŠŻŽ"
_WORD = rf"[{_CAPITAL}][^\W\d_]{{0,30}}+(?:['’-][^\W\d_]{{1,30}}+){{0,3}}"
_START = r"(?<![\w$£€#])(?<!\d[-.,:/])"
_HOUSE = r"\d{1,5}[A-Za-z]?(?:[-/]\d{1,4})?(?!\w|[.,:]\d)"
_FLAT = r"(?:,? (?:Apt|Apartment|Suite|Ste|Unit|Flat)\.? #?\d{1,5}[A-Za-z]?\b)?"
_NO_YEAR = r"(?!(?i:(?<=\bin )|(?<=\bthe )|(?<=\bsince )|(?<=\ba ))(?:1[89]|20)\d\d )"
_PARTICLES = r"(?:(?:de|du|des|del|della|dei|di|da|do|dos|das|la|las|le|los) |[dl]['’]){0,2}"
_NAMED = rf"{_PARTICLES}{_WORD}(?: {_PARTICLES}{_WORD}){{0,3}}"

_ENGLISH = (
    "Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Boulevard|Blvd|Court|Ct|Place|Square|Terrace|Close|Crescent"
    "|Way|Highway|Hwy|Parkway|Pkwy|Gardens|Grove|Mews|Circle|Plaza|Row"
)
_ENDINGS = "straße|strasse|str\\.|weg|allee|platz|gasse|straat|laan|gracht|gatan|vägen|gade|vej|veien|katu"
_FRENCH = "[Rr]ue|[Aa]venue|[Bb]oulevard|[Aa]llée|[Cc]hemin|[Ii]mpasse|[Qq]uai|place"
_LEADING = "[Cc]alle|Avenida|Avda\\.|Av\\.|Paseo|Rua|Via|Viale|Piazza|Corso|ul\\."

_STREETS = (
    rf"{_START}{_NO_YEAR}{_HOUSE},? (?:(?:{_WORD}|[NSEW]\.|St\.|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}"
    rf"(?:{_ENGLISH}|{_ENGLISH.upper()})\b(?! Journal)(?:\.?(?=,? [ASUF]){_FLAT}(?<=\w))?",
    rf"{_START}(?=[{_CAPITAL}])(?:[\w-]{{2,40}}?(?:{_ENDINGS})|[\w-]{{2,40}}[ -](?:{_ENDINGS.title()}))"
    rf" {_HOUSE}(?<!\d{{4}})",
    rf"{_START}{_HOUSE}(?: bis| ter)?,? (?:{_FRENCH}) {_NAMED}",
    rf"{_START}(?:{_LEADING}) {_NAMED},? {_HOUSE}",
    rf"{_START}(?:P\.? ?O\.? ?(?i:box)|Postfach|Postbus) \d{{1,6}}\b",
)
_POSTCODES = (
    rf"{_START}[A-PR-UWYZ][A-HK-Y]?\d[A-Z\d]? \d(?!GB|TB|HZ|ST|ND|RD|TH)[ABD-HJLNP-UW-Z]{{2}}\b",  # British
    rf"{_START}[ABCEGHJ-NPRSTVXY]\d[A-Z] \d[A-Z]\d\b",  # Canadian
    r"(?<=[a-z]), [A-Z]{2} {1,2}(\d{5}(?:-\d{4})?)\b",  # American, after the town and the state
    r"""(?i:\b(?:zip|zip[ _]?code|post(?:al)?[ _]?code|plz))["'*]{0,2}(?: is|:)[ "'*]{1,3}"""
    r"(\d{4,5}(?:-\d{4})?)\b",
)
_LABELLED = (
    r"""(?i:address|street|adresse|anschrift|straße)[ _]?[12]?["'*]{0,2}:[ "'*]{1,3}"""
    rf"({_HOUSE},? {_NAMED}|{_NAMED} {_HOUSE})"
)
ADDRESSES = (*_STREETS, *_POSTCODES, _LABELLED)
