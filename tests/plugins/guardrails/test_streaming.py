"""Whatever follows, the findings that start before the settled point are those of the whole text."""

import random

import pytest

from copydesk_plugins.guardrails import unfinished

ATOMS = [
    "a",
    "b",
    "ab",
    "aba",
    "B",
    " ",
    r"\n",
    ".",
    r"\w",
    r"\s",
    r"\W",
    "[ab]",
    "[^a]",
    "[$b]",
    "[]b]",
    r"\$",
]
ANCHORS = [r"\b", r"\B", "^", "$", r"\A", r"\Z", r"\z", r"\m", r"\M", "(?s)", "(?-i)", "(?m)"]
REPEATS = ["?", "*", "+", "??", "*?", "+?", "*+", "{2}", "{1,3}", "{2,}?"]
GROUPS = ["(?:", "(", "(?>", "(?=", "(?!", "(?<=", "(?<!", "(?i:"]


def some_pattern(chance, depth=3):
    def part():
        return some_pattern(chance, depth - 1)

    shapes = [
        lambda: chance.choice(ATOMS),
        lambda: chance.choice(ATOMS) + chance.choice(REPEATS),
        lambda: chance.choice(ANCHORS),
        lambda: part() + part(),
        lambda: part() + part() + part(),
        lambda: f"{part()}|{part()}",
        lambda: f"{chance.choice(GROUPS)}{part()})",
        lambda: f"(?:{part()}){chance.choice(REPEATS)}",
        lambda: f"(?<same>{part()}){part()}(?P=same)" if depth == 3 else part(),
    ]
    return chance.choice(shapes[3:] if depth == 3 else shapes if depth else shapes[:3])()


def check_every_cut(looking, text):
    whole, settled = looking.spans(text), 0
    for cut in range(len(text) + 1):
        earlier, settled = settled, looking.settled(text[:cut], settled)
        assert earlier <= settled <= cut
        for point in (settled, looking.settled(text[:cut])):
            known = [span for span in looking.spans(text[:cut]) if span[0] < point]
            assert known == [span for span in whole if span[0] < point], (looking.config, text, cut)


def test_more_text_alters_no_settled_match(rule):
    chance = random.Random(1)
    for _ in range(1500):
        options = {"multiline": chance.random() < 0.5, "ignoreCase": chance.random() < 0.5}
        looking = rule("regex", pattern=some_pattern(chance), **options)
        for _ in range(4):
            check_every_cut(looking, "".join(chance.choices("aaabbB \n$", k=10)))


def test_more_text_alters_no_settled_phrase(rule):
    chance, letters = random.Random(1), "ssßeeé\u0301\u0323İi \n\u1112\u1161\u11ab하"
    for _ in range(600):
        text = "".join(chance.choices(letters, k=chance.choice([12, 40])))
        start = chance.randrange(len(text))
        if (phrase := text[start : start + chance.randint(1, 4)]).strip():
            check_every_cut(rule("contains", searchPattern=phrase, ignoreCase=chance.random() < 0.7), text)


@pytest.mark.parametrize(
    ("pattern", "text", "held"),
    [
        (r"\d{3}-\d{4}", "Call 555-01", "555-01"),
        (r"\d{3}-\d{4}", "Call 555-0100 now", ""),
        (r"\bcat\b", "a cat", "cat"),
        (r"cat\B", "a cat", "cat"),
        (r"cat$", "a cat\n", "cat\n"),
        (r"cat(?! flap)", "a cat fl", "cat fl"),
        (r"(?i)[\w.]+@\w+\.com", "Write to ann.lee", "ann.lee"),
        (r"(?x) cat  # in doubt", "a dog", "a dog"),
        (r"cat\Kflap", "a dog", "a dog"),
        (r"(?:\d{4} ?){1,4}", "Card 1234 5678", "1234 5678"),
        (r"(?<=key: )\p{L}+", "My key: abc", "abc"),
        (r"(a|aa)+", "a" * 80 + " b", "a" * 80 + " b"),
    ],
)
def test_only_what_could_become_a_match_is_held_back(rule, monkeypatch, pattern, text, held):
    monkeypatch.setattr(unfinished, "MAX_SECONDS", 0.5)
    assert text[rule("regex", pattern=pattern).settled(text) :] == held


def test_a_phrase_holds_back_about_its_own_length(rule):
    text = "The plan is called red \n ki"
    assert text[rule("contains", searchPattern="red kite").settled(text) :] == "led red \n ki"
