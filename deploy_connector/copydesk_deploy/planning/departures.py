"""What earlier deploys created, and has no artifact now."""

from collections.abc import Iterator, Sequence

from copydesk.wording import some_of
from copydesk_deploy import uda
from copydesk_deploy.documents import completed
from copydesk_deploy.planning.intent import Intent
from copydesk_deploy.planning.matching import Match, name_of
from copydesk_deploy.report import Report, Subject
from copydesk_deploy.state import State


def departures(state: State, matches: Sequence[Match], report: Report, *, prunes: bool) -> Iterator[Intent]:
    if any(problem.code in ("bad_file", "no_artifacts") for problem in report.problems):
        return  # Nobody can tell what a broken file held.
    matched = {match.id for match in matches}
    kinds = uda.KINDS if all(match.artifact.uda for match in matches) else state.registry.kinds.keys()
    left = [
        base
        for base in state.bases.values()
        if base.is_created and base.id not in matched and base.kind in kinds
    ]
    if prunes:
        for base in left:
            kind, record = state.kind(base.kind), state.records.get(base.id)
            about = Subject(base.kind, record.alias if record else base.document["alias"])
            document = completed(kind, base.document)
            yield Intent(kind=kind, id=base.id, about=about, base=document, wanted=None, next_base=None)
    elif living := [name_of(each.kind, each.alias) for base in left if (each := state.records.get(base.id))]:
        report.notes.append(
            f"Deployed earlier, but not among these artifacts: {some_of(living)}."
            " If this is a whole export, pruning deletes what it lacks."
        )
