import pytest

from copydesk_plugins.rewrite.replies import Fault
from support.rewriting import rewritten

PAGE = """\
## Fees

A card costs 1,200 cents, as [the list](/list) and `fees` will tell **any** reader.

- {% if a %}Pay now{% endif %} at the desk.
"""
FEES = "A card costs 1,200 cents, as <1>the list</1> and <2/> will tell **any** reader."


def swap(old, new):
    return lambda text: text.replace(old, new)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        (lambda text: " ", "was empty"),
        (swap("<2/>", "it"), "lost the placeholder <2/> in the line that begins “A card"),
        (swap("<2/>", "<2/> <2/>"), "repeated the placeholder <2/>"),
        (swap("<2/>", "<2/> <9/>"), "invented the placeholder <9/>"),
        (swap("<1>the list</1>", "</1>the list<1>"), "misplaced the placeholder </1>"),
        (swap("<1>the list</1>", "the list<1></1>"), "left nothing between"),
        (swap("<3/>Pay now<4/>", "<4/>Pay now<3/>"), "changed the order"),
        (swap("## ", "### "), "did not keep “##”"),
        (swap("- ", ""), "did not keep “-”"),
        (swap("A card", "- A card"), "put a list or heading mark"),
        (swap("## Fees\n\n", ""), "wrong number of lines: 2 for 3"),
        (lambda text: f"{text}\n\nI hope that this helps!", "wrong number of lines: 4 for 3"),
        (lambda text: f"Voici la traduction :\n{text}", "wrong number of lines"),
        (swap("A card", "Here is the edited text: A card"), "remark of the model's own"),
        (swap("Fees", "I'm sorry, no"), "remark of the model's own"),
        (swap("1,200", "1,300"), "lost the number 1200"),
        (swap(" at the desk.", " at"), "stopped in mid sentence"),
        (swap(FEES, "<1>a</1><2/>."), "left out much"),
        (swap("Fees", "Fees " * 20), "added much"),
        (swap("**any**", "every"), "changed the emphasis"),
        (swap("card", "`card`"), "added the markup `"),
        (swap("card", "card | pass"), "added the markup |"),
        (swap("card", "{{ card }}"), "added the markup {"),
        (swap("card", "&lt;script&gt;"), "added the markup <"),
        (swap("card", "card (https://a.org)"), "markup of its own (address)"),
    ],
)
def test_a_fault_is_named(change, fault):
    with pytest.raises(Fault) as raised:
        rewritten(PAGE, change)
    assert fault in str(raised.value)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: f"Sure! Here is the edited text:\n\n{text}",
        lambda text: f"```markdown\n{text}\n```",
        swap("\n\n", "\n"),
        swap("\n", "\r\n"),
        swap(" will", "\nwill"),
        swap("- ", "* "),
        swap("<2/>", "<2>"),
        swap("<2/>", "<2 />"),
        swap("<1>the list</1>", "the list"),
        swap("<1>the list</1>", "<1> the list </1>"),
        swap("**any**", "any"),
        swap(FEES, f'"{FEES}"'),
    ],
)
def test_a_slip_that_leaves_no_doubt_is_mended(change):
    assert rewritten(PAGE, lambda text: change(text.replace("Fees", "Costs"))) == PAGE.replace(
        "Fees", "Costs"
    )


@pytest.mark.parametrize("number", ["1.200", "1200", "1\u202f200", "١٢٠٠"])
def test_a_number_may_be_written_as_another_language_does(number):
    assert rewritten(PAGE, swap("1,200", number)) == PAGE.replace("1,200", number)


def test_links_and_code_may_change_places():
    new = rewritten(PAGE, swap("<1>the list</1> and <2/>", "<2/> and <1>the list</1>"))
    assert "`fees` and [the list](/list)" in new


def test_a_model_adds_no_tag_to_html():
    with pytest.raises(Fault, match="HTML tag"):
        rewritten("<p>Pay now.</p>", swap("now", "<img src=x> now"), "html")
