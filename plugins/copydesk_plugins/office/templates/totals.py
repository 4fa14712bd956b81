"""The sums of an invoice or a quote, which no model is trusted with."""

import decimal
import re
from decimal import Decimal

from copydesk import InvalidInput

from .fields import Fields, Values

COMPUTED = ("items.amount", "subtotal", "discount", "tax", "vat", "total")
RULE = "The total is the items, less the discount, plus tax. Rates are percentages."

_SHARES = {"discount": -1, "tax": 1, "vat": 1}
_WITHOUT_CENTS = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX VND VUV XAF XOF XPF ₩"
_WITH_THOUSANDTHS = "BHD IQD JOD KWD LYD OMR TND"
_PLACES = dict.fromkeys(_WITHOUT_CENTS.split(), 0) | dict.fromkeys(_WITH_THOUSANDTHS.split(), 3)


def has_totals(fields: Fields) -> bool:
    return "items.quantity" in fields and "items.unit_price" in fields


def inputs(fields: Fields) -> Fields:
    """The fields that the caller gives."""
    if not has_totals(fields):
        return fields
    rates = {f"{name}_rate": fields[name] for name in _SHARES if name in fields}
    return {name: each for name, each in (rates | fields).items() if name not in COMPUTED}


def extras(fields: Fields) -> tuple[str, ...]:
    """What may be given besides. Sums are then computed all the same."""
    return ("currency", "decimal_mark", *COMPUTED) if has_totals(fields) else ()


def unseen(fields: Fields) -> list[str]:
    """The rates that a template needs without showing them."""
    return [name for name, is_required in inputs(fields).items() if is_required and name not in fields]


def missing(left: list[str], values: Values, fields: Fields) -> list[str]:
    """Of the fields that are left, a sum is not missing, but what it is computed from is."""
    if not has_totals(fields):
        return left
    given = [name for name in left if re.sub(r"\.\d+", "", name) not in COMPUTED]
    return given + [name for name in unseen(fields) if not values.get(name)] or left


def with_totals(values: Values, fields: Fields) -> Values:
    """Each line, the discount and the tax are rounded half up. What cannot be known yet is left out."""
    if not has_totals(fields):
        return values
    with decimal.localcontext(prec=60, rounding=decimal.ROUND_HALF_UP):
        return _Sums(values, inputs(fields)).values


class _Sums:
    def __init__(self, given: Values, fields: Fields) -> None:
        self.values = {name: value for name, value in given.items() if name not in COMPUTED}
        self._places = _PLACES.get(str(given.get("currency", "")).upper(), 2)
        self._mark = given.get("decimal_mark") or "."
        if self._mark not in (".", ","):
            raise InvalidInput('decimal_mark must be "." or ",".')
        items = self.values.pop("items", None) or []
        if any(name.startswith("items.") for name in given) or not all(
            isinstance(each, dict) for each in items
        ):
            raise InvalidInput('Give "items" as a list of objects, each with its quantity and unit_price.')
        if items:
            self.values["items"] = [dict(item) for item in items]
        amounts = [self._amount(item, index) for index, item in enumerate(self.values.get("items", ()), 1)]
        rates = {name: self._rate(f"{name}_rate") for name in _SHARES}
        if not amounts or None in amounts:
            return
        total = sum(filter(None, amounts), Decimal(0))
        self.values["subtotal"] = self._written(total, self._places)
        for name, sign in _SHARES.items():
            if (rate := rates[name]) is not None:
                share = self._rounded(sign * total * rate / 100)
                self.values[name] = self._written(share, self._places)
                total += share
            elif fields.get(f"{name}_rate"):
                return
        self.values["total"] = self._written(total, self._places)

    def _amount(self, item: dict[str, str], index: int) -> Decimal | None:
        item.pop("amount", None)
        numbers = []
        for key, places in (("quantity", 0), ("unit_price", self._places)):
            if item.get(key):
                numbers.append(_number(item[key], f"{key} of item {index}"))
                item[key] = self._written(numbers[-1], places)
        if len(numbers) < 2:
            return None
        amount = self._rounded(numbers[0] * numbers[1])
        item["amount"] = self._written(amount, self._places)
        return amount

    def _rate(self, name: str) -> Decimal | None:
        if not self.values.get(name):
            return None
        rate = _number(str(self.values[name]).removesuffix("%"), name)
        if not 0 <= rate <= 100:
            raise InvalidInput(f"{name} is a percentage from 0 to 100.")
        self.values[name] = self._written(rate, 0)
        return rate

    def _rounded(self, amount: Decimal) -> Decimal:
        return amount.quantize(Decimal(1).scaleb(-self._places))

    def _written(self, number: Decimal, places: int) -> str:
        """With at least so many places, and more if it has them."""
        places = max(places, -int(number.normalize().as_tuple().exponent))
        text = f"{number:z,.{places}f}"
        return text.translate(str.maketrans(",.", ".,")) if self._mark == "," else text


def _number(text: str, name: str) -> Decimal:
    """1,234 is refused, since it is a thousand times as much in one country as in the next."""
    digits = text.replace("−", "-").strip("$€£¥₹ \xa0")
    if re.fullmatch(r"-?\d{1,3}(,\d{3})+\.\d+", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"-?\d+,\d{1,2}|-?\d{1,3}(\.\d{3})+,\d+", digits):
        digits = digits.replace(".", "").replace(",", ".")
    if not re.fullmatch(r"-?\d{1,15}(\.\d{1,20})?", digits):
        raise InvalidInput(f"The {name} must be a plain number such as 1234.5, not {text[:40]!r}.")
    return Decimal(digits)
