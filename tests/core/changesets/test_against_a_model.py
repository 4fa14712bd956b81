"""People and agents do random things to a few pages, and the site must agree with a plain model of them.

In the model a text is a row of slots with a word in each, so a merge is decided slot by slot. On the site
the slots are words in the lines of a real text.
"""

import collections
import copy
import itertools
import os
from dataclasses import dataclass
from uuid import UUID

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from copydesk.errors import Conflict, InvalidInput
from copydesk.values import ABSENT

TEXTS = {
    "body": "Opening red{} before green{} here.\n\nClosing blue{} there.\n",
    "title": "The name{} of it",
    "summary": "In short{} only",
}
NAMES = ["a", "b", "c", "d"]
BLANK = {"body": ""}
NEW = {"body": (0, 0, 0), "title": (0,)}

DEEDS = ["edit"] * 7 + ["create", "move", "delete"]

# Drawn one by one, Hypothesis's choices crowd at the simplest, and almost no edits need merging.
DICE = st.randoms(use_true_random=True)


class Clash(Exception):
    pass


@dataclass
class Page:
    name: str
    fields: dict
    deleted: bool = False


@dataclass
class Proposal:
    page: object
    kind: str
    field: str | None
    before: object
    after: object
    left_out: bool = False
    found: object = None
    written: object = None
    id: UUID | None = None


@dataclass
class Set:
    id: UUID
    proposals: list
    status: str = "pending"


def merged(base, present, wanted):
    if wanted in (base, present):
        return present
    if present == base:
        return wanted
    if all(isinstance(side, tuple) for side in (base, present, wanted)):
        return tuple(map(merged, base, present, wanted))
    raise Clash


def rewritten(name, value, dice):
    """Of a few words only, so that two sides sometimes make the very same edit."""
    words = list(value or (0,) * TEXTS[name].count("{}"))
    for _ in range(2):
        words[dice.randrange(len(words))] = dice.randrange(3)
    return tuple(words)


def text_of(name, value):
    return ABSENT if value is None else TEXTS[name].format(*value) if value else ""


def texts_of(fields):
    return {name: text_of(name, value) for name, value in fields.items()}


def living(pages):
    return [key for key, page in pages.items() if not page.deleted]


def free_names(pages):
    return sorted(set(NAMES) - {pages[key].name for key in living(pages)})


def differences(before, after):
    """What a run must stage, if it left the pages so."""
    for key, page in after.items():
        was = before.get(key)
        if page.deleted:
            if was and not was.deleted:
                yield Proposal(key, "delete", None, was.fields, None)
            continue
        if not was or was.name != page.name:
            yield Proposal(key, "move" if was else "create", None, was and was.name, page.name)
        fields = was.fields if was else BLANK
        for name, value in page.fields.items():
            if value != fields.get(name):
                yield Proposal(key, "edit", name, fields.get(name), value)


def part(page, proposal):
    if proposal.field:
        return page.fields.get(proposal.field)
    return None if page.deleted else page.name


def shift(page, proposal, base, wanted):
    if page.deleted:
        raise Clash
    if proposal.field:
        fields = page.fields | {proposal.field: merged(base, part(page, proposal), wanted)}
        page.fields = {name: value for name, value in fields.items() if value is not None}
    else:
        page.name = merged(base, page.name, wanted)


def remove(page, expected):
    if not page.deleted and page.fields != expected:
        raise Clash
    page.deleted = True


def forward(pages, proposal, _):
    page = pages.setdefault(proposal.page, Page(proposal.after, BLANK, deleted=True))
    proposal.found = part(page, proposal)
    if proposal.kind == "create":
        page.deleted = False
    elif proposal.kind == "delete":
        remove(page, proposal.before)
    else:
        shift(page, proposal, proposal.before, proposal.after)
    proposal.written = part(page, proposal)


def backward(pages, proposal, all_of_them):
    page, own = pages[proposal.page], [each for each in all_of_them if each.page == proposal.page]
    if proposal.kind == "create":
        remove(page, BLANK | {each.field: each.written for each in own if each.field})
    elif own[0].kind == "create" or proposal.found == proposal.written:
        pass
    elif proposal.kind == "delete":
        page.deleted = False
    else:
        shift(page, proposal, proposal.written, proposal.found)


def played(pages, proposals, direction):
    """The pages afterwards, the proposals that clash, and whether two pages would share a path."""
    pages, clashing = copy.deepcopy(pages), set()
    for proposal in proposals:
        try:
            direction(pages, proposal, proposals)
        except Clash:
            clashing.add(proposal.id)
    names = [pages[key].name for key in living(pages)]
    return pages, clashing, len(names) > len(set(names))


def having(status):
    return precondition(lambda newsroom: newsroom.sets_that_are(status))


class Newsroom(RuleBasedStateMachine):
    """Each example has a folder of its own in one site, since making a site costs more than the example."""

    def __init__(self, site, folder, script, seen):
        super().__init__()
        self.site, self.admin, self.core = site, site.admin, site.core
        self.folder, self.script, self.seen = folder, script, seen
        self.pages, self.versions, self.sets = {}, collections.Counter(), []

    def path(self, name):
        return f"{self.folder}/{name}"

    def sets_that_are(self, status):
        return [each for each in self.sets if each.status == status]

    def become(self, pages):
        """Whatever changes a page adds exactly one version to it."""
        self.versions.update(key for key, page in pages.items() if page != self.pages.get(key))
        self.pages = pages

    def do(self, pages, hands, dice, key=None, name=None):
        """Do a random thing to `pages`, and the same through `hands`."""
        deed, names = dice.choice(DEEDS), free_names(pages)
        if not living(pages) or (deed == "create" and names):
            place = dice.choice(names)
            pages[hands.create(self.path(place), texts_of(NEW)).id] = Page(place, NEW)
            return
        page = pages[key or dice.choice(living(pages))]
        if deed == "move" and names:
            place = dice.choice(names)
            hands.move(self.path(page.name), self.path(place))
            page.name = place
        elif deed == "delete":
            hands.delete(self.path(page.name))
            page.deleted = True
        else:
            name = name or dice.choice(["body", "body", *TEXTS])
            page.fields = page.fields | {name: rewritten(name, page.fields.get(name), dice)}
            hands.set_field(self.path(page.name), name, text_of(name, page.fields[name]))

    @initialize(dice=DICE)
    def begin(self, dice):
        """Hypothesis tries a few of the rules at a time, so each should find something to work on."""
        self.become({self.site.add_page(self.path(n), **texts_of(NEW)).id: Page(n, NEW) for n in NAMES[:2]})
        for _ in range(3):
            self.agent_stages(dice)
        for status, decide in ("pending", self.apply), ("pending", self.apply), ("applied", self.undo):
            if self.sets_that_are(status):
                decide(dice)

    @rule(dice=DICE)
    def person_acts(self, dice, key=None, name=None):
        pages = copy.deepcopy(self.pages)
        self.do(pages, Person(self.site), dice, key, name)
        self.become(pages)

    def meddle(self, chosen, dice):
        """A person works on what a set is about. Left to chance, few edits would meet."""
        for proposal in dice.choices(chosen.proposals, k=dice.randrange(3)):
            if proposal.page in living(self.pages):
                self.person_acts(dice, proposal.page, proposal.field)
                self.check_conflicts(chosen)

    @rule(dice=DICE)
    def agent_stages(self, dice):
        """In up to three steps, each of which must see what the earlier ones staged."""
        pages = copy.deepcopy(self.pages)

        def step(content):
            for _ in range(dice.randint(1, 2)):
                self.do(pages, content, dice)

        self.script[:] = [step] * dice.randint(1, 3)
        run = self.site.run("scripted")
        assert run["status"] == "completed", run["error"]
        proposals = list(differences(self.pages, pages))
        assert bool(run["changeSetId"]) == bool(proposals)
        if proposals:
            ids = {(c.item_id, c.kind, c.field): c.id for c in self.site.changes(run["changeSetId"])}
            for proposal in proposals:
                proposal.id = ids.pop((proposal.page, proposal.kind, proposal.field))
            assert not ids
            self.sets.append(Set(UUID(run["changeSetId"]), proposals))
            self.check_set(self.sets[-1])

    @having("pending")
    @rule(dice=DICE)
    def leave_out_or_take_back(self, dice):
        chosen = dice.choice(self.sets_that_are("pending"))
        proposal = dice.choice(chosen.proposals)
        own, left_out = (
            [each for each in chosen.proposals if each.page == proposal.page],
            not proposal.left_out,
        )
        self.site.sets.leave_out(self.admin, chosen.id, proposal.id, left_out)
        # A new page's fields go and come with it, and none of them comes without it.
        is_whole = own[0].kind == "create" and (proposal is own[0] or own[0].left_out)
        for each in own if is_whole else [proposal]:
            each.left_out = left_out
        self.check_set(chosen)

    @having("pending")
    @rule(dice=DICE)
    def amend(self, dice):
        chosen = dice.choice(self.sets_that_are("pending"))
        proposal, over = dice.choice(chosen.proposals), []
        if proposal.field is None:
            with pytest.raises(InvalidInput):
                self.site.sets.amend(self.admin, chosen.id, proposal.id, "/elsewhere")
            return
        if dice.random() < 0.5 and proposal.page in self.pages:
            proposal.before = part(self.pages[proposal.page], proposal)
            over = [self.site.sets.present_value(self.admin, chosen.id, proposal.id)]
        proposal.after = rewritten(proposal.field, proposal.after, dice)
        self.site.sets.amend(
            self.admin, chosen.id, proposal.id, text_of(proposal.field, proposal.after), over
        )
        self.check_set(chosen)

    @having("pending")
    @rule(dice=DICE)
    def apply(self, dice):
        chosen = dice.choice(self.sets_that_are("pending"))
        self.meddle(chosen, dice)
        if kept := [each for each in chosen.proposals if not each.left_out]:
            self.decide(chosen, kept, forward, "applied", lambda: self.site.sets.apply(self.admin, chosen.id))
        else:
            with pytest.raises(InvalidInput):
                self.site.sets.apply(self.admin, chosen.id)

    @having("applied")
    @rule(dice=DICE)
    def undo(self, dice):
        chosen = dice.choice(self.sets_that_are("applied"))
        self.meddle(chosen, dice)
        kept = [each for each in chosen.proposals if not each.left_out]
        spared = dice.sample(kept, dice.choice([0, 0, 1]))
        whole = {each.page for each in kept if each.kind == "create"} & {each.page for each in spared}
        undone = [each for each in kept if each not in spared and each.page not in whole]
        ids = [each.id for each in spared]
        self.decide(
            chosen, undone, backward, "undone", lambda: self.site.sets.undo(self.admin, chosen.id, ids)
        )

    @precondition(lambda self: len(self.sets_that_are("pending")) > 1)
    @rule(dice=DICE)
    def reject(self, dice):
        chosen = dice.choice(self.sets_that_are("pending"))
        self.site.sets.reject(self.admin, chosen.id)
        chosen.status = "rejected"
        self.check_set(chosen)

    def decide(self, chosen, proposals, direction, status, decision):
        pages, clashing, is_crowded = played(self.pages, proposals, direction)
        if clashing or is_crowded:
            with pytest.raises(Conflict) as refusal:
                decision()
            named = {clash.change_id for clash in refusal.value.clashes}
            assert named >= clashing if is_crowded else named == clashing
            self.seen.add(f"not {status}")
        else:
            decision()
            self.seen.add(status)
            self.become(pages)
            chosen.status = status
            with pytest.raises(Conflict):
                decision()
        self.check_set(chosen)

    def check_set(self, chosen):
        assert self.site.sets.get(self.admin, chosen.id).status == chosen.status
        changes = {change.id: change for change in self.site.changes(chosen.id)}
        assert len(changes) == len(chosen.proposals)
        for proposal in chosen.proposals:
            change, values = changes[proposal.id], [proposal.before, proposal.after]
            assert (change.status == "leftOut") == proposal.left_out
            if proposal.field:
                assert [change.before, change.after] == [text_of(proposal.field, each) for each in values]
            elif proposal.after:
                assert change.after == self.path(proposal.after)
        if chosen.status in ("pending", "applied"):
            self.check_conflicts(chosen)

    def check_conflicts(self, chosen):
        """The site remembers them between readings, so each step must make it forget the right ones."""
        proposals = copy.deepcopy([each for each in chosen.proposals if not each.left_out])
        direction = forward if chosen.status == "pending" else backward
        pages, clashing, is_crowded = played(self.pages, proposals, direction)
        told = {clash.change_id for clash in self.site.sets.conflicts(self.admin, chosen.id)}
        assert told >= clashing if is_crowded else told == clashing
        # That two pages would return to one free path shows only when the undo is tried.
        names = [pages[key].name for key in living(pages)]
        staying = {
            page.name
            for key, page in self.pages.items()
            if not page.deleted and not pages[key].deleted and pages[key].name == page.name
        }
        if is_crowded and (direction is forward or any(names.count(name) > 1 for name in staying)):
            assert told

    @invariant()
    def pages_agree(self):
        listed = self.core.content.listing(self.admin, self.folder).items
        assert {page.id: (page.path, page.fields, page.version) for page in listed} == {
            key: (self.path(self.pages[key].name), texts_of(self.pages[key].fields), self.versions[key])
            for key in living(self.pages)
        }


class Person:
    """A draft's methods, done to the site itself."""

    def __init__(self, site):
        self.site = site

    def create(self, path, fields):
        return self.site.add_page(path, **fields)

    def set_field(self, path, name, value):
        self.site.edit(path, **{name: value})

    def move(self, path, new_path):
        self.site.core.links.move(self.site.admin, path, new_path)

    def delete(self, path):
        self.site.core.bin.put(self.site.admin, self.site.page(path).id)


def test_editing_staging_applying_and_undoing_agree_with_the_model(any_site):
    script, seen, folders = [], set(), itertools.count()

    def follow_script(flow):
        for number, work in enumerate(script):
            flow.step(str(number), lambda step, work=work: work(step.content))

    any_site.add_workflow(follow_script, "scripted")
    run_state_machine_as_test(
        lambda: Newsroom(any_site, f"/{next(folders)}", script, seen),
        settings=settings(
            max_examples=int(os.environ.get("COPYDESK_TEST_EXAMPLES", 15)),
            stateful_step_count=10,
            phases=[Phase.generate],  # A seed cannot be made simpler.
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert {"applied", "not applied", "undone", "not undone"} == seen, "the examples were too tame"
