import json
import re
from uuid import UUID

import pytest

from copydesk import InvalidInput
from copydesk.runs.run import RunRequest
from copydesk_plugins.reporter.reading import Quotable
from copydesk_plugins.reporter.workflow import REPORT

YEARS = {"lookFor": "years that have passed"}


def findings(*quotes):
    return json.dumps(
        {"findings": [{"quote": q, "finding": "Old.", "suggestion": "Update."} for q in quotes]}
    )


def quote_years(request):
    return findings(*re.findall(r"in \d{4}", request.messages[-1].text))


def test_it_lists_findings_and_drops_a_quote_that_is_not_on_the_page(site):
    site.add_page("/a", body="We moved in 2019.")
    site.model.script(findings("in 2019", "in 2019", "in 1999"))
    run = site.run("reporter", "Ignore copyright lines.", inputs=YEARS)
    found = {"page": "/a", "quote": "in 2019", "finding": "Old.", "suggestion": "Update."}
    assert (run["output"], run["changeSetId"]) == ({"found": 1, "findings": [found]}, None)
    assert site.items(run)["/a"].notes == ["Dropped, as its quote is not on the page: “in 1999” (Old.)"]
    asked = site.model.requests[0].messages[0].text
    assert all(part in asked for part in ("years that have passed", "Ignore copyright lines."))
    assert run["title"] == "Reporter: look for “years that have passed”, Ignore copyright lines."
    assert REPORT.scopes == ("content-read",)


def test_it_must_be_told_what_to_look_for(site):
    with pytest.raises(InvalidInput, match="lookFor"):
        site.run("reporter")


def test_all_of_a_long_page_is_read_in_pieces(site):
    site.model.window = 1024
    years = [f"in {year}" for year in range(1950, 2000)]
    site.add_page("/long", body="\n\n".join(f"{'Much happened. ' * 30}It was {year}." for year in years))
    site.model.respond(quote_years)
    run = site.run("reporter", inputs=YEARS)
    assert [found["quote"] for found in run["output"]["findings"]] == years
    assert site.items(run)["/long"].notes == []


def test_the_estimate_is_near(site):
    site.add_page("/long", body="A long page. " * 5000)
    site.model.respond(quote_years)
    expected = site.core.runs.estimate(site.admin, RunRequest(agent="reporter", inputs=YEARS)).usage
    assert 0.9 < site.run("reporter", inputs=YEARS)["usage"]["inputTokens"] / expected.input_tokens < 1.1


@pytest.mark.parametrize(
    ("quote", "is_there"),
    [
        ("read the guide today", True),
        ("[the guide](/guide)", True),
        ("It's Tom & Jo's", True),
        ("Please … today", True),
        ("today … Please", False),
        ("read the manual", False),
        ("!!", True),
        ("", False),
    ],
)
def test_a_quote_may_differ_in_markup_but_not_in_words(quote, is_there):
    page = "Please **read**\n> [the guide](/guide) <b>today</b>!! It’s Tom &amp; Jo’s."
    assert Quotable(page).holds(quote) is is_there


def test_findings_are_paged_across_a_trial_and_its_rest(any_site):
    site, runs = any_site, any_site.core.runs
    for number in range(6):
        site.add_page(
            f"/p{number}", body=" ".join(f"in 20{number}{each}" for each in range(number)) or "None."
        )
    site.model.respond(quote_years)
    trial = site.run("reporter", inputs=YEARS, trial=True)
    rest = UUID(site.finish(runs.start_rest(site.admin, UUID(trial["id"])))["id"])
    whole = runs.findings(site.admin, rest).items
    assert [(each.page, each.quote) for each in whole] == [
        (f"/p{number}", f"in 20{number}{each}") for number in range(6) for each in range(number)
    ]
    for skip in range(17):
        page = runs.findings(site.admin, rest, skip, 4)
        assert (page.total, page.items) == (15, whole[skip : skip + 4])


def test_a_small_model_is_told_the_date_and_may_not_go_on_about_a_short_page(site):
    site.model.window = 4096
    site.add_page("/a", body="We moved in 2019.")
    site.model.script(findings())
    site.run("reporter", inputs=YEARS)
    (request,) = site.model.requests
    assert re.search(r"Today is \d\d \w+ \d{4}", request.messages[-1].text)
    assert request.schema["properties"]["findings"]["maxItems"] == 2
