"""Usage and cost. An admin sees everyone's, and anyone else their own."""

import dataclasses
from datetime import timedelta

from copydesk.accounts.actor import Actor, Right
from copydesk.audit.queries import UsageQuery
from copydesk.audit.standings import Standing, all_holders, standings, user_holders
from copydesk.audit.usage import Dimension, Granularity, UsagePoint, UsageShare, UsageSummary
from copydesk.errors import Forbidden
from copydesk.policy import read_policy
from copydesk.storage import Database
from copydesk.values import Listing

_LONGEST_HOURLY = timedelta(days=7, hours=1)  # A period's start is moved back to the full hour.


class Analytics:
    def __init__(self, database: Database) -> None:
        self._database = database

    def summary(self, actor: Actor, query: UsageQuery) -> UsageSummary:
        with self._database.read() as uow:
            sums, currency = uow.usage.sums(_permitted(actor, query)), read_policy(uow).currency
        requests = sums.request_count or 1
        return UsageSummary(
            **vars(sums),
            total_requests=sums.request_count,
            success_rate=sums.success_count / requests,
            average_duration_ms=sums.duration_ms // requests,
            currency=currency,
        )

    def time_series(
        self, actor: Actor, query: UsageQuery, granularity: Granularity | None
    ) -> list[UsagePoint]:
        """Oldest first, and only where there was a call. By default hourly for up to a week."""
        start, end = query.period()
        granularity = granularity or ("Hourly" if end - start <= _LONGEST_HOURLY else "Daily")
        step = timedelta(hours=1) if granularity == "Hourly" else timedelta(days=1)
        with self._database.read() as uow:
            series, currency = uow.usage.sums_every(step, _permitted(actor, query)), read_policy(uow).currency
        return [UsagePoint(**vars(sums), timestamp=at, currency=currency) for at, sums in series.items()]

    def breakdown(self, actor: Actor, query: UsageQuery, by: Dimension) -> list[UsageShare]:
        """Those with the most requests first."""
        with self._database.read() as uow:
            shares, currency = uow.usage.sums_by(by, _permitted(actor, query)), read_policy(uow).currency
        requests = sum(share.sums.request_count for share in shares)
        return [
            UsageShare(
                **vars(share.sums),
                dimension=share.key,
                dimension_name=share.name,
                percentage=100 * share.sums.request_count / requests,
                currency=currency,
            )
            for share in sorted(shares, key=lambda share: (-share.sums.request_count, share.name, share.key))
        ]

    def budgets(self, actor: Actor, skip: int = 0, take: int = 100) -> Listing[Standing]:
        """Users' budgets, then agents'."""
        with self._database.read() as uow:
            policy = read_policy(uow)
            holders = (
                list(all_holders(uow, policy)) if _sees_all(actor) else user_holders([actor.user], policy)
            )
            return Listing(len(holders), list(standings(uow, holders[skip : skip + take], policy.currency)))


def _sees_all(actor: Actor) -> bool:
    return actor.decide(Right.ADMINISTER).allowed


def _permitted(actor: Actor, query: UsageQuery) -> UsageQuery:
    if _sees_all(actor):
        return query
    if query.user_id not in (None, actor.id):
        raise Forbidden("Only an admin sees other people's usage. Leave userId out to see your own.")
    return dataclasses.replace(query, user_id=actor.id)
