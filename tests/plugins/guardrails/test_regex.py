import subprocess
import sys
import threading

import pytest

from copydesk import CopydeskError, InvalidInput
from copydesk.guardrails.guardrail import GUARDRAIL
from copydesk_plugins.guardrails import patterns


@pytest.mark.parametrize(
    ("config", "text", "found"),
    [
        ({"pattern": r"(?<area>\d{3})-\d{4}"}, "Call 555-0100.", ["555-0100"]),
        ({"pattern": r"\p{Lu}\p{L}+", "ignoreCase": False}, "an Élan", ["Élan"]),
        ({"pattern": r"(?<=key: *)\w+(?!\w*@)"}, "KEY:  abc key: me@", ["abc"]),
        ({"pattern": r"(?x) a \d  # a comment (with {99999} in it"}, "a1", ["a1"]),
        ({"pattern": r"^\w+$"}, "one\ntwo", []),
        ({"pattern": r"^\w+$", "multiline": True}, "one\ntwo", ["one", "two"]),
        ({"pattern": r"x*|secret"}, "a secret xx", ["secret", "xx"]),
        ({"pattern": r"(?:\d{4}[ -]?){4}|[a-f\d]{64}|.{0,100000}!"}, "1234 " * 4, ["1234 " * 4]),
    ],
)
def test_matches_are_found_and_empty_ones_ignored(rule, config, text, found):
    assert rule("regex", **config).found(text) == found


@pytest.mark.parametrize(
    ("pattern", "fault"),
    [
        ("(open", "missing )"),
        ("shut)", "unbalanced"),
        (r"\p{Nonsense}", "unknown property"),
        ("(?a)(?u)x", "incompatible"),
        ("x" * 2001, "2000"),
        ("[a-z-[aeiou]]+", "subtracts"),
        ("(?R)", "recursion"),
        ("(a|(?1)b)", "recursion"),
        ("(?:secret){e<=3}", "fuzzy"),
        ("(" * 60 + ")" * 60, "inside each other"),
        ("(" * 900 + ")" * 900, "inside each other"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_pattern_is_a_fault_of_its_field_on_save(site, pattern, fault):
    rules = [{"evaluatorId": "regex", "name": "Rule", "config": {"pattern": pattern}}]
    with pytest.raises(InvalidInput) as refusal:
        site.core.definitions.create(site.admin, GUARDRAIL, {"alias": "g", "name": "G", "rules": rules})
    assert fault in refusal.value.errors["rules.0.config.pattern"][0]


REFUSING = """
import resource, sys
from copydesk import InvalidInput
from copydesk_plugins.guardrails.patterns import compile_pattern
assert "regex" not in sys.modules
resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
for pattern in sys.argv[1:]:
    try:
        compile_pattern(pattern)
    except InvalidInput as error:
        print(error)
"""


def test_patterns_that_would_fill_the_memory_are_never_compiled():
    bombs = [
        "a{4000000000}",
        "(?:(?:a{1000}){1000}){1000}",
        "(" * 28 + "a" + ")+" * 28,
        "(?x)( ( a {1 000} ) #)\n {1000} ) {1000}",
        "(?V1)(?=(?>(?:[[a]--[)]]{1000}?){1000}+){1000})",
        "(a)(?(1)b|(?:(?:a{1000}){1000}){1000})",
    ]
    command = [sys.executable, "-c", REFUSING, *bombs]
    said = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert said.count("once its repeats are written out") == len(bombs)


def test_the_time_limit_is_for_the_whole_scan(rule, monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.2)
    with pytest.raises(CopydeskError, match="Simplify it") as failure:
        rule("regex", pattern="(a|aa)+c|b").findings(("a" * 18 + "b") * 50_000)
    assert failure.value.code == "pattern_timeout"


def test_other_threads_run_during_a_scan(rule, monkeypatch):
    monkeypatch.setattr(patterns, "MAX_SECONDS", 0.5)
    slow, events = rule("regex", pattern="(a|aa)+$"), []
    slow.findings("")

    def scan():
        with pytest.raises(CopydeskError):
            slow.findings("a" * 80 + "!")
        events.append("scan ended")

    # With switching all but off, this thread gets a turn only if the scan gives it one.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    try:
        thread = threading.Thread(target=scan)
        thread.start()
        events.append("other work")
        thread.join(60)
    finally:
        sys.setswitchinterval(interval)
    assert events == ["other work", "scan ended"]
