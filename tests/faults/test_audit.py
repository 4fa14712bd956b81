"""The audit must notice each way in which a site can be wrong."""

import pytest

from faults.audit import audit
from faults.clients import BODY, PEOPLES_END, edition, paths_in
from faults.ledger import Ledger, Write
from faults.outside import last_words, stamped
from faults.survey import Survey

PATHS = paths_in("/brief")


def run_of(mark, agent, types, each=(), **more):
    events = [{"number": n} | event for n, event in enumerate([*types, {"type": "run.completed"}], 1)]
    run = {"id": mark, "mark": mark, "status": "completed", "error": None, "feature": {"alias": agent}}
    counts = {"total": len(types), "done": len(types), "failed": 0, "skipped": 0}
    return (
        run
        | {"request": {"each": each}, "items": counts, "events": events, "finished": [], "sets": []}
        | more
    )


class Sound:
    """One applied sweep, one edit, one letter and two deployments, of which the second was rolled back."""

    def __init__(self):
        changes = [
            {"path": path, "field": field, "before": before, "after": after, "status": "applied"}
            for path in PATHS
            for field, before, after in (("body", BODY, stamped(BODY, "s1")), ("stamp", None, "s1"))
        ]
        self.set = {"id": "set", "status": "applied", "changes": changes}
        items = [
            {"item": path, "status": "done", "error": None, "output": last_words("s1")} for path in PATHS
        ]
        told = [{"type": "item.done", "item": path} for path in PATHS]
        self.sweep = run_of("s1", "stamper", told, ["under:/brief"], finished=items, sets=[self.set])
        self.letter = run_of("l1", "postman", [], output=last_words("l1", "Sent."))
        pages = [
            {"path": path, "version": 2, "fields": {"body": stamped(BODY, "s1"), "stamp": "s1"}}
            for path in PATHS
        ]
        self.page = pages[0]
        self.page["version"] = 3
        self.rewrite(PEOPLES_END, f"e1 {PEOPLES_END}")
        history = [
            {"number": n, "message": f"d{n}", "rolledBackAt": "then" if n == 2 else None} for n in (2, 1)
        ]
        self.site = Survey([self.sweep, self.letter], pages, history, edition("d1"))
        writes = [
            Write("start", "s1", {"id": "s1"}),
            Write("apply", "set", {"id": "set"}),
            Write("edit", "e1", {"path": PATHS[0]}),
            Write("edit", "e2"),
            Write("approve", "l1", {"id": "l1"}),
            Write("deploy", "d1", {"deployment": 1}),
            Write("deploy", "d2", {"deployment": 2}),
            Write("rollback", "d2", {"deployment": 2}),
        ]
        self.ledger = Ledger(writes, endings=[("s1", "completed")], letters=["l1"])

    def rewrite(self, old, new):
        self.page["fields"]["body"] = self.page["fields"]["body"].replace(old, new)


SPOILERS = {
    "was accepted, and is gone": lambda s: s.site.runs.remove(s.sweep),
    "exists 2 times": lambda s: s.site.runs.append(s.sweep | {"id": "another"}),
    "has not ended": lambda s: s.letter.update(status="running"),
    "was said to be failed": lambda s: s.ledger.endings.append(("s1", "failed")),
    "is cancelled, which nobody asked for": lambda s: s.letter.update(status="cancelled"),
    "has a gap in its events": lambda s: s.sweep["events"][-1].update(number=9),
    "do not end once": lambda s: s.sweep["events"].append({"number": 5, "type": "run.completed"}),
    "streamed other events": lambda s: s.ledger.events["s1"].append({"number": 1, "type": "item.failed"}),
    "one event for each finished item": lambda s: s.sweep["events"][0].update(item=PATHS[1]),
    "with the error None": lambda s: s.letter.update(status="failed"),
    "blames what did not happen": lambda s: s.letter.update(status="failed", error={"code": "interrupted"}),
    "did not happen: {'code': 'crashed'}": lambda s: s.letter.update(
        status="failed", error={"code": "crashed"}
    ),
    "but lists": lambda s: s.sweep["items"].update(done=4),
    "without having finished each": lambda s: s.sweep["finished"].pop(),
    "but staged": lambda s: s.set["changes"].pop(),
    "other than its one edit": lambda s: s.set["changes"][0].update(after=stamped(stamped(BODY, "s1"), "s1")),
    "done, with the reply": lambda s: s.sweep["finished"][0].update(output="About s1: All"),
    "was applied, and is now pending": lambda s: s.set.update(status="pending"),
    "is undone, which nobody asked for": lambda s: s.set.update(status="undone"),
    "not all of its changes": lambda s: s.set["changes"][0].update(status="proposed"),
    "has lost ['s1']": lambda s: s.rewrite("s1 ", ""),
    "has lost ['e1']": lambda s: s.rewrite("e1 ", ""),
    "too many of ['s1']": lambda s: s.rewrite("s1", "s1 s1"),
    "too many of ['e2']": lambda s: s.rewrite("e1", "e1 e2 e2"),
    "has the stamp None": lambda s: s.page["fields"].pop("stamp"),
    "has 3 versions, where 4 were made": lambda s: s.rewrite("e1", "e1 e2"),
    "was sent 2 times": lambda s: s.ledger.letters.append("l1"),
    "but approved 0 times": lambda s: s.ledger.letters.append("l2"),
    "was sent 0 times": lambda s: s.ledger.letters.clear(),
    "seen half applied": lambda s: s.ledger.editions.append(edition("d1") | {"deployed-0": "d2"}),
    "has a gap or a double": lambda s: s.site.deployments[0].update(message="d1"),
    "is not in the history": lambda s: s.site.deployments.pop(0),
    "but it is in effect": lambda s: s.site.deployments[0].update(rolledBackAt=None),
    "is rolled back, which nobody asked for": lambda s: s.site.deployments[1].update(rolledBackAt="then"),
    "but the site has": lambda s: s.site.deployed.clear(),
    "got 500": lambda s: s.ledger.surprises.append("GET runs got 500"),
}


def test_a_sound_site_passes_whether_or_not_an_unanswered_edit_is_there():
    sound = Sound()
    assert audit(sound.ledger, sound.site) == []

    sound.rewrite("e1", "e1 e2")
    sound.page["version"] += 1
    assert audit(sound.ledger, sound.site) == []


@pytest.mark.parametrize("complaint", SPOILERS)
def test_each_wrong_is_noticed(complaint):
    spoilt = Sound()
    SPOILERS[complaint](spoilt)

    assert complaint in " ".join(audit(spoilt.ledger, spoilt.site))
