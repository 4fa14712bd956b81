"""The ways in which a change lets more be spent."""

from collections.abc import Iterator

from copydesk.budgets.budget import Budget, Limit, Price

_DAYS_IN_A_MONTH = 31


def loosened(what: str, old: Limit | None, new: Limit | None) -> Iterator[str]:
    if old is None or old == new or (old.tokens is None and old.cost is None):
        return
    if new is None:
        yield f"Its {what} is removed."
        return
    measures = (("tokens", old.tokens, new.tokens), ("money", old.cost, new.cost))
    for unit, was, now in measures:
        if was is not None and now is None:
            yield f"Its {what} no longer limits {unit}."
        elif was is not None and now is not None and now > was:
            yield f"Its {what} in {unit} rises from {was:,.15g} to {now:,.15g}."
    if (
        isinstance(old, Budget)
        and isinstance(new, Budget)
        and (old.period, new.period) == ("month", "day")
        and any(was is not None and now and now * _DAYS_IN_A_MONTH > was for _, was, now in measures)
    ):
        yield f"Its {what} starts afresh each day instead of each month."


def cheapened(old: Price | None, new: Price | None) -> Iterator[str]:
    if old and new is None and (old.input or old.output):
        yield "Its price is removed, so budgets in money no longer count it."
    elif old and new and (new.input < old.input or new.output < old.output):
        yield "Its price is lowered, so budgets in money last longer."
