import pytest

from copydesk import InvalidInput
from copydesk_plugins.office.templates import jobs, library, totals
from copydesk_plugins.office.templates.fields import fields_in
from support.libreoffice import convert_all, pages_of
from support.word_files import cells, found, opened, p, parts_of, r, table, texts, word_file

PRICES = word_file(
    table(["{{items.quantity}}", "{{items.unit_price}}", "{{items.amount}}"]),
    *map(p, ["{{subtotal}}", "{{discount?}}", "{{tax}}", "{{total}}"]),
)


def filled(template, draft=False, **values):
    return jobs.filled("t.docx", template, {}, values, {}, draft)[0]


def items(*pairs):
    return [{"quantity": quantity, "unit_price": price} for quantity, price in pairs]


def test_a_field_is_found_across_runs_and_in_headers():
    template = word_file(p("Dear {", r("{ Client", "<w:b/>"), " Name }}!"), header=p("{{client.city}}"))
    data = filled(template, clientName="Ann", client={"city": "York"})
    assert (texts(data), found(data, "//w:t/text()", "header")) == (["Dear Ann!"], ["York"])


def test_a_value_is_only_text():
    value = r"{{b}} **x** <w:p/> {% if 1 %} \1 &amp;"
    assert texts(filled(word_file(p("{{a}} {{b}}")), a=value, b="two\x00\nlines")) == [f"{value} two\nlines"]


def test_template_code_is_left_and_reported():
    data, _, warnings = jobs.filled("t.docx", word_file(p("{{a}} {{ 7*7 }}")), {}, {"a": 1}, {}, False)
    assert texts(data) == ["1 {{ 7*7 }}"]
    assert "is no field" in warnings[0]


def test_rows_repeat_together_without_doubling_a_bookmark():
    marked = p('<w:bookmarkStart w:id="1" w:name="x"/><w:bookmarkEnd w:id="1"/>', "{{people.name}}")
    template = word_file(table(["Name"], [marked], ["{{people.role}} at {{firm}}"], ["End"]), p())
    people = [{"name": "Ann", "role": "Chair"}, {"name": "Bo", "role": "Clerk"}]
    data = filled(template, people=people, firm="Acme")
    assert cells(data) == [["Name"], ["Ann"], ["Chair at Acme"], ["Bo"], ["Clerk at Acme"], ["End"]]
    assert len(found(data, "//w:bookmarkStart")) == 1
    assert cells(filled(template, people=[], firm="Acme")) == [["Name"], ["End"]]


def test_texts_are_paragraphs_alone_and_a_phrase_within_one():
    data = filled("- {{names}}\n\nWith {{names}}.\n\n{{body}}", names=["A", "B"], body="One\n\nTwo")
    assert texts(data) == ["A", "B", "With A, B.", "One", "Two"]


def test_an_optional_field_takes_only_its_label_with_it():
    template = (
        "Ref: {{a?}}\nDear {{a?}}{{name}},\nFax: {{a?}}\n{{a?}}\n\n{{a?}}\n\n|x|y|\n|-|-|\n|Copy|{{a?}}|"
    )
    data = filled(template, name="Bo")
    assert (list(filter(None, texts(data))), cells(data)) == (["Dear Bo,"], [["x", "y"]])


def test_missing_fields_are_listed_down_to_the_item():
    with pytest.raises(InvalidInput, match=r"missing: items\.2\.unit_price, tax_rate\. "):
        filled(PRICES, items=items((1, 2), (1, None)))


def test_a_draft_highlights_only_what_is_missing():
    data = filled(word_file(p("{{a}} and {{b}} too")), draft=True, a="x", b=" ")
    assert found(data, "//w:r[w:rPr/w:highlight]/w:t/text()") == ["{{b}}"]


@pytest.mark.parametrize(
    ("values", "sums"),
    [
        ({"items": items((3, 0.1), (1, 1.005)), "tax_rate": 0}, ["1.31", "0.00", "1.31"]),
        (
            {"items": items((2, "€1,000.25")), "tax_rate": "7.7%", "discount_rate": 10, "total": 1},
            ["2,000.50", "-200.05", "138.63", "1,939.08"],
        ),
        ({"items": items((1.5, 333)), "tax_rate": 10, "currency": "jpy"}, ["500", "50", "550"]),
        (
            {"items": items(("1,5", "1.000,00"), (-1, 100)), "tax_rate": 19, "decimal_mark": ","},
            ["1.400,00", "266,00", "1.666,00"],
        ),
    ],
)
def test_totals_are_exact(values, sums):
    assert texts(filled(PRICES, **values)) == sums


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"items": items((1, "1,234"))}, "unit_price of item 1 must be a plain number"),
        ({"items": items(("NaN", 1))}, "plain number"),
        ({"items": "tea"}, "no field items"),
        ({"items.quantity": 1}, "list of objects"),
        ({"items": [{"price": 1}]}, r"no field items\.price\. The fields are: .*items\.unit_price"),
        ({"tax_rate": 120}, "0 to 100"),
        ({"items": [{}] * 1001}, "1,000 items"),
    ],
)
def test_a_doubtful_value_is_refused(values, message):
    with pytest.raises(InvalidInput, match=message):
        filled(PRICES, draft=True, **values)


def test_a_dotx_gives_a_document():
    kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml"
    data = filled(word_file(p("{{a}}"), main_type=kind), a=1)
    assert texts(data) == ["1"]
    assert b"template" not in parts_of(data)["[Content_Types].xml"]


def test_libreoffice_shows_each_built_in_template_filled():
    files = {}
    for name, template in library.built_in().items():
        values = {}
        for field in totals.inputs(fields_in([template])):
            group, _, key = field.rpartition(".")
            (values.setdefault(group, [{}])[0] if group else values)[key] = "10"
        files[f"{name}.docx"] = filled(template, **values)
    shown = {name: pages_of(pdf) for name, pdf in convert_all(files).items()}
    assert len(shown) == 7
    assert all(len(pages) == 1 and "{" not in pages[0] for pages in shown.values())
    assert "Total due 99.00" in shown["invoice.docx"][0]
    assert opened(files["invoice.docx"]).core_properties.title == "Invoice 10"
