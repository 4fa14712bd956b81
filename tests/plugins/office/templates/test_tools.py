import json

import pytest

from copydesk import estimate_tokens
from copydesk_plugins.office.templates.tools import TOOLS
from support.office import use, workspace_of
from support.word_files import cells, found, p, table, texts, word_file


@pytest.fixture
def workspace(site):
    workspace = workspace_of(site)
    workspace.write("templates/Memo.docx", word_file(p("To {{to}}"), p("On {{date}}")))
    return workspace


def fill(site, **arguments):
    return use(site, "fill_template", path="out.docx", **arguments)


def add_by_hand(site):
    use(site, "edit_docx", path="out.docx", operations=[{"op": "add", "markdown": "By hand"}])


def test_the_schemas_are_small():
    assert estimate_tokens(json.dumps([vars(tool.spec) for tool in TOOLS])) <= 350


def test_types_are_listed_and_the_users_own_win(site, workspace):
    listing = use(site, "list_templates")
    assert "memo: the user's templates/Memo.docx" in listing
    assert "items.unit_price" in listing
    assert use(site, "list_templates", type="memo").startswith("Fields: to, date.")
    assert "Use one of: contract, invoice" in fill(site, type="bill", values={})


def test_missing_fields_write_nothing(site, workspace):
    assert "missing: date." in fill(site, type="memo", values={"to": "Ann"})
    assert workspace.find("out.docx") is None


def test_a_draft_is_completed_and_changed_but_a_new_document_starts_afresh(site, workspace):
    assert "for: date." in fill(site, type="memo", values={"to": "Ann"}, draft=True)
    assert fill(site, type="memo", values={"date": "Monday"}) == "Edited out.docx."
    fill(site, values={"to": "Bo"})
    assert texts(workspace.read("out.docx")) == ["To Bo", "On Monday"]
    assert "missing: date." in fill(site, type="memo", values={"to": "Cy"})


def test_an_edited_draft_keeps_its_edits(site, workspace):
    fill(site, type="memo", values={"to": "{{date}} {{x}}"}, draft=True)
    add_by_hand(site)
    assert "only its open fields can be set: date." in fill(site, values={"to": "Bo", "date": "Monday"})
    assert fill(site, values={"date": "Monday"}) == "Edited out.docx."
    assert texts(workspace.read("out.docx")) == ["To {{date}} {{x}}", "On Monday", "By hand"]
    assert not found(workspace.read("out.docx"), "//w:highlight")


def test_an_edited_draft_gets_its_totals(site, workspace):
    rows = table(["{{items.quantity}}", "{{items.unit_price}}", "{{items.amount}}"])
    workspace.write("templates/bill.docx", word_file(rows, p("{{vat}} {{total}}")))
    items = [{"quantity": 2, "unit_price": 5}, {"quantity": 1}]
    assert "items.2.unit_price, vat_rate." in fill(site, type="bill", values={"items": items}, draft=True)
    add_by_hand(site)
    items[1]["unit_price"] = 90
    assert "The total is 120.00." in fill(site, values={"items": items, "vat_rate": 20})
    assert cells(workspace.read("out.docx")) == [["2", "5.00", "10.00"], ["1", "90.00", "90.00"]]


def test_a_moved_draft_is_completed(site, workspace):
    workspace.write("out.docx", word_file(p("To Ann, {{date}}")))
    fill(site, values={"date": "Monday"})
    assert texts(workspace.read("out.docx")) == ["To Ann, Monday"]


def test_a_template_is_made_and_updated(site, workspace):
    assert "needs a field" in use(site, "save_template", type="note", markdown="Nothing")
    assert use(site, "save_template", type="Thank You", markdown="Thanks, {{name}}").startswith(
        "Created templates/thank_you.docx. Fields: name."
    )
    operations = [{"op": "add", "markdown": "{{gift?}}"}]
    assert "Fields: name, gift?." in use(site, "save_template", type="thank-you", operations=operations)
    fill(site, type="thank you", values={"name": "Ann", "gift": "Tea"})
    assert texts(workspace.read("out.docx")) == ["Thanks, Ann", "Tea"]


def test_changing_a_built_in_template_makes_it_the_users(site, workspace):
    use(site, "save_template", type="letter", operations=[{"op": "header", "text": "Acme, {{branch}}"}])
    assert "branch" in use(site, "list_templates", type="letter").splitlines()[0]


def test_a_template_is_not_filled_over_itself(site, workspace):
    told = use(site, "fill_template", path="templates/Memo.docx", type="memo", values={}, draft=True)
    assert "the template itself" in told


def test_a_damaged_template_gets_an_error(site, workspace):
    workspace.write("templates/invoice.docx", b"PK nonsense")
    assert "templates/invoice.docx is damaged" in fill(site, type="invoice", values={}, draft=True)


def test_a_built_in_template_needs_no_folder(site):
    values = {"to": "Ann", "from": "Bo", "date": "Monday", "subject": "Tea", "body": "More."}
    assert fill(site, type="Memo", values=values) == "Created out.docx."
    assert cells(workspace_of(site).read("out.docx"))[1] == ["From", "Bo"]
