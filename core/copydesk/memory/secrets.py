"""Telling what must not be remembered."""

import re

_SECRET_KINDS = ("SECRET", "CARD", "IBAN", "ID")
# Anonymisation must know where a value starts and ends. Here it is enough that there seems to be one.
_SEEMING = re.compile(
    r"""
    \b(pass(word|wort|phrase|code|wd)|pwd|mot\ de\ passe|contraseña|credential
        |(api|access|secret|private|licen[cs]e|ssh)[ _-]?(key|token)|(recovery|security|door|alarm)\ code
      )s?\b(?![ -](polic|reset|manager|page|guide|field|form\b|rule))
      [^.!?\n]{0,60}?(\b(is|are|was|to|ist|est|es)\b|[:=]|\d)
    | \b(?=[a-z]{0,200}\d)(?=\d{0,200}[a-z])[a-z\d]{20}  # A long run of letters and digits.
    """,
    re.IGNORECASE | re.VERBOSE,
)


def holds_secret(text: str) -> bool:
    from copydesk.anonymising.identifiers import identifiers_in  # Slow to compile, and recall needs none.

    return bool(_SEEMING.search(text)) or any(span.kind in _SECRET_KINDS for span in identifiers_in(text))
