import itertools
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import InvalidInput
from copydesk.schedules.timing import in_words, machines_zone, next_time, settled, zone_named

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2030, 1, 1, 12, tzinfo=UTC)


def times(when, zone, start, number):
    found = [datetime.fromisoformat(start).replace(tzinfo=zone).astimezone(UTC)]
    for _ in range(number):
        found.append(next_time(when, zone, found[-1]))
    return [f"{each.astimezone(zone):%d %H:%M%z}" for each in found[1:]]


def test_nine_stays_nine_when_the_clocks_change():
    assert times("0 9 * * MON", BERLIN, "2030-03-20", 2) == ["25 09:00+0100", "01 09:00+0200"]


def test_a_skipped_hour_fires_once():
    assert times("30 2 * * *", BERLIN, "2030-03-30", 3) == ["30 02:30+0100", "31 03:30+0200", "01 02:30+0200"]
    assert times("30 * * * *", BERLIN, "2030-03-31 01:00", 3) == [
        "31 01:30+0100",
        "31 03:30+0200",
        "31 04:30+0200",
    ]


def test_a_doubled_hour_fires_once():
    assert times("30 2 * * *", BERLIN, "2030-10-27", 2) == ["27 02:30+0200", "28 02:30+0100"]
    assert times("30 * * * *", BERLIN, "2030-10-27 02:00", 2) == ["27 02:30+0200", "27 03:30+0100"]


@given(
    st.sampled_from(
        ["America/New_York", "Australia/Lord_Howe", "America/Santiago", "Europe/Dublin", "Asia/Kathmandu"]
    ),
    st.integers(0, 3),
    st.sampled_from([0, 15, 30]),
)
def test_a_daily_time_fires_once_on_each_day_of_a_year(name, hour, minute):
    zone, found = ZoneInfo(name), [NOW]
    for _ in range(365):
        found.append(next_time(f"{minute} {hour} * * *", zone, found[-1]))
    days = [each.astimezone(zone).date() for each in found[1:]]
    assert {later - earlier for earlier, later in itertools.pairwise(days)} == {timedelta(days=1)}


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("2030-07-01 9:00", "2030-07-01T09:00:00+02:00"),
        ("2030-07-01T07:00Z", "2030-07-01T09:00:00+02:00"),
        ("2030-03-31 02:30", "2030-03-31T03:30:00+02:00"),
        ("In 2 Hours", "2030-01-01T15:00:00+01:00"),
        ("in a week", "2030-01-08T13:00:00+01:00"),
        (" 0  9 * * mon", "0 9 * * MON"),
        ("Published", "published"),
    ],
)
def test_a_when_is_stored_in_one_form(typed, stored):
    assert settled(typed, BERLIN, NOW) == stored
    assert in_words(stored)


@pytest.mark.parametrize(
    "typed",
    [
        "Mondays",
        "* * * * * *",
        "61 * * * *",
        "0 9 31 2 *",
        "2030-13-01 09:00",
        "2030-07-01",
        "in 999999 weeks",
        "9999-12-31 23:59",
    ],
)
def test_what_is_no_time_is_refused(typed):
    with pytest.raises(InvalidInput) as refused:
        settled(typed, BERLIN, NOW)
    assert list(refused.value.errors) == ["when"]


def test_zones_are_known_by_name_only(monkeypatch):
    assert zone_named("america/new york").key == "America/New_York"
    for name, hint in (
        ("Europe/Berln", "Europe/Berlin"),
        ("../../etc/passwd", "no time zone"),
        ("CEST", "Paris"),
    ):
        with pytest.raises(InvalidInput, match=hint):
            zone_named(name)
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert machines_zone() == "Asia/Tokyo"
