"""Schedules, without waiting for their time."""

from copydesk import Schedule


def schedules_of(site, actor=None):
    return site.core.workbench(actor or site.admin).schedules


def schedule(site, actor=None, **fields):
    usual = {"agent": "assistant", "when": "0 9 * * MON", "prompt": "Report.", "time_zone": "UTC"}
    return schedules_of(site, actor).save(Schedule(**usual | fields))


def ring(site, saved):
    """As its timer does. Returns the latest firing."""
    site.core.starter.ring(saved.id, schedules_of(site).get(saved.id).next_at)
    return schedules_of(site).firings(saved.id)[0]


def run_of(site, firing):
    return site.core.runs.get(site.admin, firing.run_id)
