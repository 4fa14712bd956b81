"""The page and the server read plans, replies and file names alike."""

import dataclasses
import json
import random

import pytest

from copydesk import ModelError
from copydesk_plugins.bundle.linking import link
from copydesk_plugins.bundle.stock_team import STOCK_TEAM
from copydesk_plugins.bundle.writing import PAGE
from copydesk_plugins.teams.agents import AGENTS
from copydesk_plugins.teams.file_names import place_among, safe_path
from copydesk_plugins.teams.plans.graph import Graph
from copydesk_plugins.teams.plans.plan import Seat
from copydesk_plugins.teams.plans.reading import FaultyPlan, read_plan
from copydesk_plugins.teams.replies import read_reply

SEATS = [Seat(name="lead", role="Team"), Seat(name="ann", role="Step extractor"), Seat(name="bo", role="Ann")]
IDS = ["a", "b", "c", "d", "e", "f", "g", "h", "é1", "constructor", 7, "two words"]
ODD = [None, "", " ", True, 0, 1.5, 2.0, [], {}, ["a"], {"id": "a"}, "A", "_x", "../x", "😀" * 201, "x" * 61]
AGENT_NAMES = ["ann", "BO", "StepExtractor", "step_extractor", "team", ""]
NAME_PARTS = [
    *["..", ".", "", " ", "a", "A", "b.txt", "c. .", " d", "C:", "CON", "nul .txt", "com1", ".git", ".GIT"],
    *["plan.json", "Inputs", "feedback", "__step_1", "__proto__", "e\u0301", "a\0\n", "\u202egpj", "\ud800"],
    *["é" * 60 + ".md", "😀" * 30, "x" * 99 + " y", "$&"],
]


@pytest.fixture(scope="module")
def in_page(browser):
    """Gives a JavaScript function's result for each list of arguments, or what it threw."""
    page = browser.new_page()
    seats = json.dumps([dataclasses.asdict(seat) for seat in SEATS])

    def call(module, function, cases):
        script = f"""(cases) => {{ {link(PAGE / module).removesuffix("}" + chr(10))}
          const seats = {seats};
          return JSON.stringify(JSON.parse(cases).map((each) => {{
            try {{ return ({function})(...each); }} catch (error) {{ return error.faults ?? error.message; }}
          }}));
        }} }}"""
        return json.loads(page.evaluate(script, json.dumps(cases)))

    return call


def some_plan(chance):
    """Most are nearly right, so that each rule is met with the others satisfied."""
    ids, slips = chance.sample(IDS, len(IDS)), chance.choice([0, 0, 0.02, 0.2])
    used = []

    def either(usual):
        return chance.choice([*ODD, "stranger"]) if chance.random() < slips else usual

    def task(depth):
        used.append(key := ids.pop() if ids else "a")
        subtasks = [task(depth + 1) for _ in range(chance.choice([0, 0, 0, 1, 2]) if depth < 5 else 0)]
        return either(
            {
                chance.choice(["id", "ID"]): either(key),
                "description": either(" Write it "),
                "agent": either(chance.choice(AGENT_NAMES)),
                "role": either(chance.choice(AGENT_NAMES)),
                chance.choice(["deps", "depends_on", "Dependencies"]): either(
                    [either(chance.choice(used)) for _ in range(chance.choice([0, 1, 1, 2]))]
                ),
                chance.choice(["subtasks", "subTasks"]): either(subtasks),
            }
        )

    tasks = [task(1) for _ in range(chance.randint(1, 4))]
    if chance.random() < 0.3 and isinstance(tasks[0], dict):
        tasks[0]["deps"] = [used[-1]]
    told = {"agent": either(chance.choice(AGENT_NAMES)), "role": "Team", "systemPrompt": either("Rhyme")}
    plan = {
        chance.choice(["high_level_goal", "goal"]): either("A goal"),
        "reasoning": either("Why"),
        "roles": either([either("Poet"), {"title": either("Critic"), "purpose": either("Judges")}]),
        "tasks": either(tasks),
        "team": either(
            {"notes": either("Note"), "prompts": told, "subscriptions": [told | {"topics": either("A b")}]}
        ),
    }
    return chance.choice([plan, plan, {"Plan": plan}, tasks])


def outcome(function, *arguments, **options):
    try:
        return dataclasses.asdict(function(*arguments, **options))
    except FaultyPlan as error:
        return error.faults
    except ModelError as error:
        return error.message


def assert_alike(cases, in_python, in_browser):
    for case, expected, found in zip(cases, in_python, in_browser, strict=True):
        assert found == expected, case


def test_plans_are_read_alike(in_page):
    chance = random.Random(1)
    one = {"id": "a", "description": "Write"}
    limits = [
        *([one | {"id": f"t{n}"} for n in range(size)] for size in (100, 101)),
        *([one | {"description": "😀" * size}] for size in (20_000, 20_001)),
        [one | {"deps": ["a"] * 101}],
        [one | {"deps": ["A"]}],
        [{}] * 30,
        {"tasks": None, "plan": {"tasks": [one]}},
    ]
    cases = [
        (plan, chance.random() < 0.3) for plan in (*ODD, *limits, *(some_plan(chance) for _ in range(2000)))
    ]
    expected = [outcome(read_plan, plan, SEATS, adopting=adopting) for plan, adopting in cases]
    assert sum(isinstance(each, dict) for each in expected) > 150
    assert sum("wait for each other" in str(each) for each in expected) > 100
    reading = "(plan, isAdopting) => readPlan(plan, seats, isAdopting)"
    assert_alike(cases, expected, in_page("plans/reading.js", reading, cases))


def test_tasks_wait_and_stand_alike(in_page):
    chance, cases, expected = random.Random(2), [], []
    while len(cases) < 500:
        try:
            plan = read_plan(some_plan(chance), SEATS)
            graph = Graph(plan)
        except FaultyPlan:
            continue
        stands = ["running", "completed", "completed", "failed"]
        known = {key: chance.choice(stands) for key in graph.needs if chance.random() < 0.5}
        cases.append((plan.as_json(), [{"taskId": key, "status": each} for key, each in known.items()]))
        expected.append([graph.needs, graph.statuses(known)])
    standing = (
        "(plan, tasks) => [new Graph(plan).needs, new Graph(plan).statuses(tasks)].map(Object.fromEntries)"
    )
    assert_alike(cases, expected, in_page("plans/graph.js", standing, cases))


def test_file_names_are_made_safe_and_placed_alike(in_page):
    chance = random.Random(3)

    def name(parts, most):
        return chance.choice("/\\").join(chance.choices(parts, k=chance.randint(1, most)))

    cases = [(name(NAME_PARTS, chance.choice([1, 3, 12])),) for _ in range(2000)]
    assert_alike(
        cases, [safe_path(*each) for each in cases], in_page("team/file_names.js", "safePath", cases)
    )
    few = [[safe_path(name(["a", "A", "a_", "b"], 3)) for _ in range(4)] for _ in range(500)]
    cases = [(path, list({each.lower(): each for each in taken}.values())) for path, *taken in few]
    expected = [place_among(*each) for each in cases]
    assert_alike(cases, expected, in_page("team/file_names.js", "placeAmong", cases))


def test_replies_are_read_alike(in_page):
    file = {"path": "./a.md", "content": 'Text {with} [brackets] // and "quotes"\\'}
    values = [
        *({"output": each} for each in ODD if each != 2.0),
        *({"output": "Done", key: each} for key in ("artifact", "files", "messages", "team") for each in ODD),
        *({"artifact": each} for each in (file, [file], {"files": [file] * 50}, {"files": [file] * 51})),
        {"Output": " Done ", "reasoning": "Why", "files": {"name": "../x.json", "content": {"a": [1, "é"]}}},
        {"artifact": {"files": [{"content": "No name"}, {"path": "empty", "content": ""}, {"path": "none"}]}},
        {
            "output": "",
            "messages": [{"topic": "The Tone", "message": "Dry"}] * 21,
            "subscribe": ["A b", "a-b"],
        },
        {"output": "", "team": {"prompts": [{"role": "step extractor", "system_prompt": "Count."}]}},
        {"title": "Not in the format"},
        {"entry": "a.js", "output": {"path": "dist"}},
        {"output": "Done", "status": "ok"},
        *({key: {"files": {"a.md": "Ay", "b": None}}} for key in ("artifact", "artifacts")),
        {"artifacts": [{"file_name": "a.md", "text": "Ay"}, {"task": "t1", "files": [file]}, {"no": "dot"}]},
    ]
    texts = [
        *(json.dumps(each) for each in values),
        *["", " \n", "Plain words.", "Use {name} or [1].", '{"output": "Cut o', '[{"output": "In a list"}]'],
        'Here it is:\n```json\n{"output": "Fenced"}\n```\nAnything else?',
        *(f'{"Words. " * times}{{"output": "Ay", "files": {{"a.md": "A"}}}} So.' for times in (2, 28, 29)),
        '{"output": "Two\nlines", "messages": ["a", "b",],}',
        "{'output': 'It\\'s \"so\"', reasoning: None, // why\n 'subscribe': ['a']}",
        '{"output": "No comma"\n"reasoning": "C:\\dir"}}',
        '{"artifact": {"files": [{"output": "Within"}, ',
    ]
    cases = [(text,) for text in texts]
    expected = [outcome(read_reply, text, SEATS) for text in texts]
    assert_alike(cases, expected, in_page("team/replies.js", "(text) => readReply(text, seats)", cases))


def test_a_new_site_has_every_agent_of_the_stock_team():
    assert {(each["alias"], each["name"]) for each in STOCK_TEAM} <= {(e["alias"], e["name"]) for e in AGENTS}
