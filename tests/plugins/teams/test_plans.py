"""Reading and checking plans."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk_plugins.teams.plans.graph import Graph
from copydesk_plugins.teams.plans.plan import MAX_TASKS, Seat, stored_plan
from copydesk_plugins.teams.plans.reading import FaultyPlan, read_plan
from support.teaming import DIAMOND, plan, task

SEATS = [
    Seat(name="boss", role="Orchestrator"),
    Seat(name="team-writer", role="Writer"),
    Seat(name="team-designer", role="Step extractor"),
]
NESTED = plan(task("a"), task("p", "a", subtasks=[task("x"), task("y", "x")]), task("z", "p"))


def deep(levels):
    return task(f"t{levels}", subtasks=[deep(levels - 1)] if levels > 1 else [])


@pytest.mark.parametrize(
    ("faulty", "fault"),
    [
        (plan(task("a", "b"), task("b", "a")), "wait for each other"),
        (plan(task("a", "a")), "wait for each other"),
        (plan(task("p", subtasks=[task("x", "z")]), task("z", "p")), "wait for each other"),
        (plan(task("a"), task("A")), 'More than one task has the id "a"'),
        (plan(task("a", subtasks=[task("a")])), "More than one task"),
        (plan(task("a", "ghost")), 'depends on "ghost"'),
        (plan(task("a", {"id": "b"}), task("b")), 'depends on "?"'),
        (plan(task("a", agent="nobody")), '"nobody", who is not in the team. Choose from: boss, team-writer'),
        (plan(task("../a")), 'needs an "id"'),
        (plan({"description": "Do."}), 'Task number 1 needs an "id"'),
        (plan({"id": "a"}), 'has no "description"'),
        (plan(), "at least one"),
        ("tasks", "at least one"),
        (plan(*(task(f"t{n}") for n in range(MAX_TASKS + 1))), "may have 100 tasks"),
        (plan(deep(5)), "nest 4 levels"),
        (plan(task("a", description="x" * 20_001)), "20,000 characters"),
    ],
)
def test_each_fault_is_named(faulty, fault):
    with pytest.raises(FaultyPlan) as refusal:
        read_plan(faulty, SEATS)
    assert fault in " ".join(refusal.value.faults)


def test_all_faults_are_named_at_once():
    with pytest.raises(FaultyPlan) as refusal:
        read_plan(plan(task("a", "ghost"), task("a"), task("b", agent="nobody")), SEATS)
    assert len(refusal.value.faults) == 3


def test_a_plan_is_read_however_it_is_spelled():
    loose = {
        "Plan": {
            "highLevelGoal": "Launch",
            "Tasks": [
                {"ID": 1, "Description": "One.", "Agent": "Writer", "dependencies": None},
                {"id": "Two", "description": "Two.", "role": "StepExtractor", "depends_on": 1.0},
                {"id": 3, "description": "Three.", "deps": ["two", "Two", ""]},
            ],
        }
    }

    read = read_plan(loose, SEATS)

    assert read.high_level_goal == "Launch"
    assert [(each.id, each.agent, each.deps) for each in read.tasks] == [
        ("1", "team-writer", []),
        ("Two", "team-designer", ["1"]),
        ("3", "boss", ["Two"]),
    ]


def test_subtasks_wait_for_what_their_parent_does_and_others_for_them_all():
    graph = Graph(read_plan(NESTED, SEATS))

    assert graph.needs == {"a": [], "x": ["a"], "y": ["a", "x"], "z": ["x", "y"]}
    assert graph.statuses({"a": "completed", "x": "completed"})["p"] == "running"
    assert graph.statuses({"a": "completed", "x": "failed"}) == {
        "a": "completed", "p": "failed", "x": "failed", "y": "blocked", "z": "blocked"
    }  # fmt: skip


@pytest.mark.parametrize("sound", [DIAMOND, NESTED])
def test_a_saved_plan_reads_as_itself(sound):
    team = {"notes": "Be brief.", "prompts": [{"role": "Writer", "system_prompt": "Rhyme."}]}
    read = read_plan(sound | {"team": team, "roles": ["Writer"]}, SEATS)

    assert read_plan(read.as_json(), SEATS) == stored_plan(read.as_json()) == read


_WORDS = st.sampled_from(
    ["tasks", "subtasks", "id", "deps", "agent", "description", "team", "prompts", "a", "b"]
)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | _WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_WORDS, inner, max_size=5),
)


@given(
    st.lists(st.fixed_dictionaries({"id": _JSON, "description": _WORDS, "deps": _JSON}) | _JSON, max_size=3)
)
def test_any_json_is_a_plan_that_can_end_or_is_refused(tasks):
    with contextlib.suppress(FaultyPlan):
        graph = Graph(read_plan({"tasks": tasks}, SEATS))
        assert all(
            graph.order.index(need) < graph.order.index(key)
            for key in graph.needs
            for need in graph.needs[key]
        )
