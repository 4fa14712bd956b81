"""Comparing facts and questions by their words."""

import re

from copydesk.search.keywords import words_in

_FILLER = frozenset(
    words_in(
        "a about all also always am an and any are as at be been but by can could did do does for from had "
        "has have he her here his how i if in is it its just let ll m me mine my now of on or our please re "
        "s she should so than that the their them then there these they this to us user users ve was we "
        "were what when where which who why will with would you your "
    )
)
# A model that restates "I am" or "use" brings these in, and they carry no fact of their own.
_RESTATING = frozenset(["prefer", "lik", "want", "nam", "call", "us", "work", "liv"])
_ENDING = re.compile(r"(?<=\w\w)(ing|ed|es|e|(?<!s)s)$")


def key_words(text: str) -> frozenset[str]:
    """Without case, accents, filler or the commonest English endings."""
    return frozenset(_ENDING.sub("", word) for word in words_in(text) if word not in _FILLER)


def telling_words(text: str) -> frozenset[str]:
    return key_words(text) - _RESTATING


def rests_on(fact: str, said: str) -> bool:
    """Whether the fact is in the speaker's own words, and so was neither made up nor found elsewhere.

    One word in four may be new, as long as it is neither a number nor part of an address.
    """
    words, known = telling_words(fact), key_words(said)
    exact = (key_words(part) for part in fact.split() if re.search(r"\d|\w[.@/:]+\w", part))
    return bool(words) and len(words - known) * 4 <= len(words) and all(part <= known for part in exact)
