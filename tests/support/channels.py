"""Switching a channel on in a test site, as a server would run it."""

import contextlib

from copydesk import Cancellation
from support.services import until


@contextlib.contextmanager
def running(site, channel_id, phase="on", **settings):
    """Gives the channel's desk once it is in that phase. The site's other background work stays off."""
    desk, stopping = site.core.workbench(site.admin).channel(channel_id), Cancellation()
    desk.configure({"enabled": True, **settings})
    site.core.channels.look(stopping)
    try:
        until(lambda: desk.status()["phase"] in (phase, "err"))
        assert desk.status()["phase"] == phase, desk.status()
        yield desk
    finally:
        stopping.request()
        site.core.channels.close()
