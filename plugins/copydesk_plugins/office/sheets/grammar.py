"""How a formula is built. Excel calls a whole file damaged if it cannot parse one of its formulas."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from copydesk import InvalidInput

from .references import TOKEN, function_of

MAX_TEXT_CHARACTERS = 255


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_OPERATORS = frozenset("+-*/^&=<>")
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[Ee][-+]?[0-9]+)?")
_ARGUMENTS = {
    name: span
    for span, names in {
        (0, 0): "NA NOW PI RAND TODAY",
        (1, 1): "ABS COUNTBLANK DAY INT ISBLANK ISERROR ISNUMBER LEN LOWER MONTH NOT SQRT TRIM UPPER YEAR",
        (1, 2): "LEFT RIGHT TRUNC WEEKDAY WEEKNUM",
        (1, 255): "AND AVERAGE CONCAT CONCATENATE COUNT COUNTA MAX MEDIAN MIN OR PRODUCT SUM SUMPRODUCT",
        (2, 2): "CEILING COUNTIF DAYS EDATE EOMONTH FLOOR IFERROR IFNA LARGE MOD MROUND POWER ROUND"
        " ROUNDDOWN ROUNDUP SMALL TEXT",
        (2, 3): "AVERAGEIF FIND IF LOOKUP MATCH NETWORKDAYS RANK SEARCH SUMIF WORKDAY",
        (2, 4): "INDEX",
        (2, 255): "CHOOSE COUNTIFS IFS SUBTOTAL",
        (3, 3): "DATE DATEDIF MID TIME",
        (3, 4): "HLOOKUP SUBSTITUTE VLOOKUP",
        (3, 6): "XLOOKUP",
        (3, 255): "AVERAGEIFS LET MAXIFS MINIFS SUMIFS SWITCH TEXTJOIN",
    }.items()
    for name in names.split()
}
_GATHERING = words("""
    AND AVERAGE CONCAT COUNT INDEX LARGE MATCH MAX MEDIAN MIN OR PRODUCT SMALL STDEV STDEV.P STDEV.S SUM
    TEXTJOIN VLOOKUP XLOOKUP XMATCH
""")
_FOR_EACH_VALUE = words("""
    ( ABS DAY EXACT FIND IF IFERROR INT ISBLANK ISERROR ISNUMBER ISTEXT LEFT LEN LOWER MID MOD MONTH RIGHT
    ROUND SEARCH SUBSTITUTE TEXT TRIM UPPER VALUE WEEKDAY YEAR
""")


class _Call(NamedTuple):
    name: str
    """A function's, or the bracket itself."""
    commas: int = 0


def require_well_formed(formula: str) -> None:
    previous, wants_value, closed = None, True, ""
    for token, calls in _within_calls(formula):
        sign, before = token["sign"] or "", previous[0] if previous else ""
        call = calls[-1] if calls else _Call("")
        is_omitted = call.name not in "({" and bool(previous and (previous["function"] or before == ","))
        if sign in (")", "}") and (not calls or (call.name == "{") != (sign == "}")):
            raise InvalidInput(f"The formula has a {sign} that closes nothing.")
        if (sign == ";" and call.name != "{") or (sign == "," and not calls):
            raise InvalidInput("Separate a formula's arguments with commas, and write decimals with a point.")
        if sign in (")", "}", ",", ";"):
            fits = not wants_value or is_omitted
        elif sign in ("+", "-"):
            fits = True
        elif sign in _OPERATORS or sign in (":", "%"):
            fits = not wants_value or formula[token.start() - 1 : token.end()] in ("<=", ">=", "<>")
        elif sign and sign not in "({":
            raise InvalidInput(f"The formula has a stray {sign}. Put text in double quotes.")
        else:
            _require_value(token, call)
            fits = wants_value or (closed == "LAMBDA" and sign == "(") or _intersect(previous, token)
        if not fits:
            where = f"after {before[:40]}" if before else "at its start"
            raise InvalidInput(f"The formula cannot have {token[0][:40]} {where}. Write it as in Excel.")
        if sign == ")":
            _require_arguments(call.name, 0 if previous and previous["function"] else call.commas + 1)
        wants_value = bool(token["function"] or (sign and sign not in "%)}"))
        previous, closed = token, call.name if sign == ")" else ""
    signs = [token["sign"] or "(" * bool(token["function"]) for token in TOKEN.finditer(formula)]
    if wants_value or sum(map(signs.count, "({")) > sum(map(signs.count, ")}")):
        raise InvalidInput("The formula is not finished: a bracket or a value is missing at its end.")


def variables_of(formula: str) -> set[str]:
    """Those that LET and LAMBDA declare."""
    return {
        token["name"].upper()
        for token, calls in _within_calls(formula)
        if token["name"] and not token["name"].startswith("_xlpm.") and _following(token) == "," and calls
        if calls[-1].name == "LAMBDA" or (calls[-1].name == "LET" and calls[-1].commas % 2 == 0)
    }


def gathers_arrays(formula: str, names_of_ranges: Collection[str]) -> bool:
    """As in SUM(B2:B9*C2:C9). Unless it is marked as an array, it sees only the cells of its own row."""
    before = ""
    for token, calls in _within_calls(formula):
        if calls and _is_range(token, names_of_ranges):
            names = {call.name for call in calls}
            is_gathered = names & _GATHERING or names >= {"SUMPRODUCT", "IF"}
            is_for_each = calls[-1].name in _FOR_EACH_VALUE or calls[-1] == ("COUNTIF", 1)
            if is_gathered and (is_for_each or {before, _following(token)} & _OPERATORS):
                return True
        before = token[0]
    return False


def _within_calls(formula: str) -> Iterator[tuple[re.Match[str], list[_Call]]]:
    """Each token, with what is open before it."""
    calls: list[_Call] = []
    for token in TOKEN.finditer(formula):
        yield token, calls
        if token["function"] or token["sign"] in ("(", "{"):
            calls.append(_Call(function_of(token) or token["sign"]))
        elif token["sign"] in (")", "}") and calls:
            calls.pop()
        elif token["sign"] == "," and calls:
            calls[-1] = _Call(calls[-1].name, calls[-1].commas + 1)


def _following(token: re.Match[str]) -> str:
    return token.string[token.end() :].lstrip()[:1]


def _is_range(token: re.Match[str], names_of_ranges: Collection[str]) -> bool:
    if token["columns"]:
        return "#this row" not in token["columns"].lower()
    return ":" in (token["area"] or "") or (token["name"] or "").casefold() in names_of_ranges


def _intersect(first: re.Match[str] | None, second: re.Match[str]) -> bool:
    """A space between two references stands for the cells that they share."""
    return all(
        each and (each["area"] or each["name"]) and each[0].upper() not in ("AND", "OR", "NOT")
        for each in (first, second)
    )


def _require_value(token: re.Match[str], call: _Call) -> None:
    if token.lastgroup is None and not _NUMBER.fullmatch(token[0]):
        raise InvalidInput(f"{token[0][:40]} is no number. Write 1200.5, and a date as DATE(2026,3,1).")
    if len((token["text"] or "")[1:-1].replace('""', '"')) > MAX_TEXT_CHARACTERS:
        raise InvalidInput(
            f"A text in a formula has at most {MAX_TEXT_CHARACTERS} characters. Join several with &."
        )
    is_constant = token.lastgroup in (None, "text", "error") or token[0].upper() in ("TRUE", "FALSE")
    if call.name == "{" and not is_constant:
        raise InvalidInput("Only numbers, texts, TRUE and FALSE can stand between { and }.")


def _require_arguments(function: str, count: int) -> None:
    """Only the commonest functions are checked."""
    least, most = _ARGUMENTS.get(function, (count, count))
    if not least <= count <= most:
        span = least if least == most else f"{least} to {most}"
        raise InvalidInput(f"The number of arguments of {function} is {span}, not {count}.")
