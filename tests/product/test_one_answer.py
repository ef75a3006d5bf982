"""However a page is reached, it uses the same measure and gives a row the same answer as the report and Python."""

import html
from functools import cache

import pytest
from browsing import go_to, main_text, pick, shows
from dashboard import open_page, words

import coat_core as cc

PAGES = (
    "Similar cases",
    "Data",
    "Hardness",
    "Inversions",
    "Diagnose",
    "Design a measure",
    "Predict with CoAT",
    "Rank measures",
)
SUBJECT = ".st-key-subject"


def report_text(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a report").click()
    return html.unescape(download.value.path().read_text(encoding="utf-8").partition("</main>")[0])


@pytest.mark.browser
def test_every_page_and_the_report_give_one_measure_and_one_answer(visit):
    table = cc.load_dataset("diabetes")  # A number and its range show any difference between two models.
    features = ["bmi", "bp", "s5"]
    link = "?data=Diabetes" + "".join(f"&features={name}" for name in features)
    cases = cc.select_cases(table, "progression", features=features)
    advice = cc.advise_cases(cases, table.reading)
    answer = cc.CaseFinder.from_model(advice).retrieve(rows=[0]).answer_words

    page = visit(f"/similar{link}", charts=False)
    for title in PAGES:
        if title != PAGES[0]:
            go_to(page, title)
        assert f"compared {advice.words}, as advised" in page.inner_text(SUBJECT), title
        if title in ("Similar cases", "Predict with CoAT"):
            shows(page, answer)
        if title in ("Rank measures", "Design a measure"):
            shows(page, f"R² of {advice.score:.2f}")
    report = report_text(page)
    assert advice.headline in report and f"like row 1 suggest {answer}" in report
    assert "442 rows and 3 features" in report and report.count("<figure>") == 5
    assert "#000001" not in report  # A placeholder colour of the dashboard's own chart template.

    go_to(page, "Similar cases")
    pick(page, "Measure", "Chebyshev distance")
    other = cc.CaseFinder.from_model(cc.CoATRegressor("chebyshev").fit_cases(cases)).retrieve(rows=[0]).answer_words
    assert other != answer
    shows(page, other)
    go_to(page, "Predict with CoAT")
    shows(page, other)
    go_to(page, "Rank measures")
    assert "compared by Chebyshev distance, as you picked" in main_text(page)
    assert f"like row 1 suggest {other}" in report_text(page)


@pytest.mark.parametrize("name", ["rank", "data", "similar", "hardness", "inversions", "diagnose", "design", "predict"])
def test_a_link_to_any_page_opens_on_the_advised_measure(name, less_work):
    assert f"compared {iris_advice().words}, as advised" in words(open_page(name, data="Iris"))


@cache
def iris_advice():
    return cc.advise(cc.load_dataset("iris"), "species")
