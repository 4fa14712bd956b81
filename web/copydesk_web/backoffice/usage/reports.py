"""Cost and tokens over time, and who and what they went to."""

import dataclasses

from flask import render_template

from copydesk.audit.queries import UsageQuery
from copydesk.audit.usage import Dimension
from copydesk.values import now
from copydesk_web.backoffice.moments import zone
from copydesk_web.backoffice.pages import may, query
from copydesk_web.backoffice.runs.choices import chosen, chosen_id
from copydesk_web.backoffice.usage.periods import PERIODS
from copydesk_web.backoffice.usage.scales import short, ticks
from copydesk_web.context import actor, site


def charts() -> str:
    analytics, key, moment = site().audit.analytics, chosen("period", PERIODS) or "month", now()
    period = PERIODS[key]
    start, end = period.window(moment, zone())
    earlier_start, earlier_end = period.window_before(moment, zone())
    wanted = UsageQuery(
        from_=start,
        to=end,
        user_id=chosen_id("user"),
        feature_id=chosen_id("agent"),
        profile_id=chosen_id("profile"),
        model_id=query("model") or None,
    )
    earlier = dataclasses.replace(wanted, from_=earlier_start, to=earlier_end)
    points = analytics.time_series(actor(), wanted, "Daily" if period.unit == "month" else "Hourly")
    dimensions: list[Dimension] = ["agent", "model", "profile", "user"]
    by = chosen("by", dimensions) or "agent"
    shown = [each for each in dimensions if each == by or query(each)]
    shares = {each: analytics.breakdown(actor(), wanted, each) for each in shown}
    return render_template(
        "usage/charts.html",
        periods=PERIODS,
        key=key,
        total=analytics.summary(actor(), wanted),
        before=analytics.summary(actor(), earlier),
        buckets=period.buckets(period.starts(moment, zone()), points),
        dimensions=[each for each in dimensions if each != "user" or may("administer")],
        by=by,
        shares=sorted(shares[by], key=lambda share: (-share.cost, -share.total_tokens)),
        filters={
            each: shares[each][0].dimension_name if shares[each] else "" for each in shown if query(each)
        },
        pricing=site().audit.budgets.pricing(actor()),
        ticks=ticks,
        short=short,
    )
