"""The telephone and Telegram share one PIN and one lockout."""

import contextlib

from copydesk import SpeechEngine
from support.services import until
from support.site import Desk, offering
from support.telegram import BOT, Telegram
from support.telephone import free_udp_port, try_pin
from support.telephone_speech import QuickSpeech

PIN = "271828"


def test_wrong_pins_lock_both_channels_across_a_restart(tmp_path, database_url):
    port, quick = free_udp_port(), offering(speech=[SpeechEngine(id="quick", open=lambda _: QuickSpeech())])

    @contextlib.contextmanager
    def started():
        with Desk(tmp_path / "home", plugins=[quick], database_url=database_url) as site:
            site.core.worker.start()
            desks = [site.core.workbench(site.admin).channel(name) for name in ("sip", "telegram")]
            until(lambda: [desk.status()["phase"] for desk in desks] == ["on", "on"])
            yield site

    with Desk(tmp_path / "home", database_url=database_url) as site:
        site.add_user("guest")
        bench, common = site.core.workbench(site.admin), {"enabled": True, "user": "guest"}
        bench.channel("sip").configure(common | {"listenPort": port})
        bench.channel("telegram").configure(common | BOT | {"pin": PIN})

    with Telegram() as telegram:
        eve = telegram.person("eve")
        with started() as site:
            assert try_pin(port, PIN) == "admitted"
            eve.says("000000")
            telegram.settle(site)
            assert try_pin(port, "111111") == "wrong"
        with started():
            assert try_pin(port, "222222") == "locked"
        with started() as site:
            eve.says(PIN)
            telegram.settle(site)
            assert (try_pin(port, PIN), eve.received) == ("locked", [])

            site.core.workbench(site.admin).channel("sip").unlock()
            assert eve.asks(PIN).startswith("Welcome")
            assert try_pin(port, PIN) == "admitted"
