"""Holding the site against the ledger. Each check yields a sentence for whatever is wrong."""

from collections import Counter

from faults.clients import BODY, FINAL, edition, paths_in
from faults.outside import last_words, stamped

STATUS_AFTER = {"apply": "applied", "undo": "undone", "reject": "rejected"}
MODELS_CODES = {"rate_limited", "interrupted"}
ANY_FAULTS_CODES = {"timeout", "database", "crashed"}
"""A paused or busy process can time out on a model that is well."""


def audit(ledger, site):
    checks = _accepted_runs, _each_run, _decisions, _pages, _letters, _deployments
    return [*ledger.surprises, *(problem for check in checks for problem in check(ledger, site))]


def _accepted_runs(ledger, site):
    runs, marks = {run["id"]: run for run in site.runs}, Counter(run["mark"] for run in site.runs)
    for write in ledger.asked("start", "chat"):
        if write.answer and write.answer["id"] not in runs:
            yield f"The run {write.subject} was accepted, and is gone."
        if marks[write.subject] > 1:
            yield f"The run {write.subject} was asked for once, and exists {marks[write.subject]} times."
    for run_id, status in ledger.endings:
        if run_id in runs and runs[run_id]["status"] != status:
            yield f"The run {runs[run_id]['mark']} was said to be {status}, and is {runs[run_id]['status']}."


def _each_run(ledger, site):
    # A turn is cancelled when its client leaves or its server stops.
    cancellable = {write.subject for write in ledger.asked("cancel", "chat")}
    for run in site.runs:
        if run["status"] not in FINAL:
            problems = [f"has not ended: it is {run['status']}"]
        else:
            problems = [*_events(ledger, run), *_reasons(ledger, run), *_items(run), *_staged(run)]
        if run["status"] == "cancelled" and run["mark"] not in cancellable:
            problems.append("is cancelled, which nobody asked for")
        yield from (f"The run {run['mark']} ({run['id']}) {problem}." for problem in problems)


def _events(ledger, run):
    events, streamed = run["events"], ledger.events.get(run["id"], [])
    if [event["number"] for event in events] != list(range(1, len(events) + 1)):
        yield "has a gap in its events' numbers"
    endings = [event["type"] for event in events if event["type"].removeprefix("run.") in FINAL]
    if endings != [f"run.{run['status']}"] or events[-1]["type"] != endings[0]:
        yield f"is {run['status']}, but its events do not end once, with that: {endings}"
    if streamed != events[: len(streamed)]:
        yield "streamed other events than it has kept"
    told = Counter((event["item"], event["type"]) for event in events if event["type"].startswith("item."))
    if told != Counter((item["item"], f"item.{item['status']}") for item in run["finished"]):
        yield "does not have one event for each finished item"


def _reasons(ledger, run):
    if bool(run["error"]) != (run["status"] == "failed"):
        yield f"is {run['status']}, with the error {run['error']}"
    possible = ANY_FAULTS_CODES | (MODELS_CODES if run["mark"] in ledger.spoiled else set())
    if not run["mark"].startswith("chat"):
        possible -= {"database"}  # A background run outlasts that, and gives up only after five starts.
        if sum(event["type"] == "run.running" for event in run["events"]) < 5:
            possible -= {"crashed"}
    for error in filter(None, [run["error"], *(item["error"] for item in run["finished"])]):
        if error["code"] not in possible:
            yield f"blames what did not happen: {error}"


def _items(run):
    counts, found = run["items"], Counter(item["status"] for item in run["finished"])
    if any(counts[status] != found[status] for status in ("done", "failed", "skipped")):
        yield f"counts {counts}, but lists {dict(found)}"
    if run["status"] == "completed" and run["request"]["each"]:
        paths = paths_in(run["request"]["each"][0].removeprefix("under:"))
        if sorted(item["item"] for item in run["finished"]) != paths or counts["total"] != len(paths):
            yield f"is completed, without having finished each of its {len(paths)} pages once"


def _succeeded(run):
    """The model's last words, by the path of each page that is said to be done."""
    if run["mark"].startswith("chat"):
        return {"/chat/0": run["output"]} if run["status"] == "completed" else {}
    return {item["item"]: item["output"] for item in run["finished"] if item["status"] == "done"}


def _staged(run):
    mark, succeeded = run["mark"], _succeeded(run)
    changes = [change for each in run["sets"] for change in each["changes"]]
    staged = Counter((change["path"], change["field"]) for change in changes)
    # A turn's edits are saved just before its end, so one that is cut short may have them all, or none.
    is_cut_short = mark.startswith("chat") and staged and not succeeded
    paths = ["/chat/0"] if is_cut_short else succeeded
    if staged != Counter((path, field) for path in paths for field in ("body", "stamp")):
        yield f"has done {sorted(succeeded)}, but staged {sorted(staged.elements())}"
    for change in changes:
        if change["after"] != (stamped(change["before"], mark) if change["field"] == "body" else mark):
            yield f"staged something other than its one edit to {change['path']}"
    for path, output in succeeded.items():
        if output != last_words(mark):
            yield f"calls {path} done, with the reply {output!r}"


def _decisions(ledger, site):
    asked = {(write.subject, write.verb) for write in ledger.asked(*STATUS_AFTER)}
    sets = {each["id"]: each for run in site.runs for each in run["sets"]}
    for write in ledger.asked(*STATUS_AFTER):
        status = sets.get(write.subject, {}).get("status")
        if (
            write.answer
            and status != STATUS_AFTER[write.verb]
            and (write.verb, status) != ("apply", "undone")
        ):
            yield f"The change set {write.subject} was {STATUS_AFTER[write.verb]}, and is now {status}."
    for run in site.runs:
        is_hasty = run["feature"]["alias"] == "hasty" and run["status"] == "completed"
        is_held = any(event["type"] == "warning" for event in run["events"])
        for each in run["sets"]:
            possible = {status for verb, status in STATUS_AFTER.items() if (each["id"], verb) in asked}
            if each["status"] not in possible | {"applied" if is_hasty and not is_held else "pending"}:
                yield f"The change set of {run['mark']} is {each['status']}, which nobody asked for."
            status = each["status"] if each["status"] in ("applied", "undone") else "proposed"
            if any(change["status"] != status for change in each["changes"]):
                yield f"The change set of {run['mark']} is {each['status']}, but not all of its changes are."


def _pages(ledger, site):
    """Every word must be accounted for, and every version."""
    edits = {write.subject: write.answer for write in ledger.asked("edit")}
    sets = [(run["mark"], each) for run in site.runs for each in run["sets"]]
    for page in site.pages:
        path, words = page["path"], Counter(page["fields"]["body"].split())
        own = [
            (mark, each["status"]) for mark, each in sets if any(c["path"] == path for c in each["changes"])
        ]
        applied = [mark for mark, status in own if status == "applied"]
        # An edit that got no answer may be there or not.
        edited = [
            mark for mark, answer in edits.items() if (answer["path"] == path if answer else words[mark])
        ]
        expected = Counter([*BODY.split(), *applied, *edited])
        if lost := expected - words:
            yield f"{path} has lost {sorted(lost)}."
        if extra := words - expected:
            yield f"{path} has too many of {sorted(extra)}."
        if page["fields"].get("stamp") not in (applied or [None]):
            yield f"{path} has the stamp {page['fields'].get('stamp')}, which is of no applied change set."
        versions = 1 + len(edited) + len(applied) + 2 * sum(status == "undone" for _, status in own)
        if page["version"] != versions:
            yield f"{path} has {page['version']} versions, where {versions} were made."


def _letters(ledger, site):
    sent, approved = Counter(ledger.letters), {write.subject for write in ledger.asked("approve")}
    acknowledged = {write.subject for write in ledger.asked("approve") if write.answer}
    for mark, times in sent.items():
        if times > (mark in approved):
            yield f"The letter {mark} was sent {times} times, but approved {int(mark in approved)} times."
    for run in site.runs:
        if run["feature"]["alias"] == "postman" and run["status"] == "completed":
            mark, output = run["mark"], run["output"]
            if sent[mark]:
                is_true = output == last_words(mark, "Sent.")
            else:
                is_true = "Error" in output and mark not in acknowledged
            if not is_true and "outcome is unknown" not in output:
                yield f"The letter {mark} was sent {sent[mark]} times, but its run says {output!r}."


def _deployments(ledger, site):
    for seen in [*ledger.editions, site.deployed]:
        if seen and seen != edition(min(seen.values())):
            yield f"A deployment was seen half applied: {seen}."
    history = {each["number"]: each for each in site.deployments}
    messages = Counter(each["message"] for each in site.deployments)
    if sorted(history) != list(range(1, len(site.deployments) + 1)) or max(messages.values(), default=0) > 1:
        yield "The history of deployments has a gap or a double."
    for write in ledger.asked("deploy", "rollback"):
        entry = write.answer and history.get(write.answer["deployment"], {})
        if write.answer and entry.get("message") != write.subject:
            yield f"The {write.verb} of {write.subject} was acknowledged, and is not in the history."
        elif write.answer and write.verb == "rollback" and not entry["rolledBackAt"]:
            yield f"The rollback of {write.subject} was acknowledged, but it is in effect."
    reversed_ones = {write.subject for write in ledger.asked("rollback")}
    for each in site.deployments:
        if each["rolledBackAt"] and each["message"] not in reversed_ones:
            yield f"The deployment {each['message']} is rolled back, which nobody asked for."
    in_effect = [each["message"] for _, each in sorted(history.items()) if not each["rolledBackAt"]]
    if site.deployed != (edition(in_effect[-1]) if in_effect else {}):
        yield f"The history says that {in_effect[-1:]} is in effect, but the site has {site.deployed}."
