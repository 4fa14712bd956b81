"""Telling what must not be remembered. It errs on the side of caution."""

import re

_SECRET = re.compile(
    r"""
    \b(pass(word|wort|phrase|code|wd)|pwd|mot\ de\ passe|contraseña|credentials?|cvv|cvc
        |(api|access|secret|private|licen[cs]e|ssh)[ _-]?(key|token)|(recovery|security|door|alarm)\ code
      )s?\b[^.!?\n]{0,60}?(\b(is|are|was|to|ist|est|es)\b|[:=]|\d)
    | \b(pin|token|secret|key)\s*(\bis\b|[:=])?\s*["'`]?[^\s\d]{0,40}\d\S{2}
    | \b(sk|pk|rk|cd|ghp|gho|hf|xox[a-z]|glpat)[-_][\w-]{16}
    | \bAKIA[0-9A-Z]{12} | -----BEGIN | ://[^\s/:@]{1,100}:[^\s/@]{1,100}@
    | \b(?=[a-z]{0,200}\d)(?=\d{0,200}[a-z])[a-z\d]{20}  # A long run of letters and digits.
    | \b\d{4}([ -]?\d){9,15}\b  # A card.
    | \b[a-z]{2}\d\d(\ ?[a-z\d]{4})(\ ?\d{4}){2}  # A bank account.
    | \b\d{3}-\d\d-\d{4}\b  # A social security number.
    """,
    re.IGNORECASE | re.VERBOSE,
)


def holds_secret(text: str) -> bool:
    return _SECRET.search(text) is not None
