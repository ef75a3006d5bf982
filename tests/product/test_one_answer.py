"""However a page is reached, it uses the same measure and gives a row the same answer as the report and Python."""

import html

import pytest
from browsing import go_to, main_text, pick, shows
from dashboard import open_page, words

import coat_core as cc

PAGES = ("rank", "data", "similar", "hardness", "inversions", "diagnose", "design", "predict")
FEATURES = ["bmi", "bp", "s5"]


def report_text(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="Download a report").click()
    return html.unescape(download.value.path().read_text(encoding="utf-8").partition("</main>")[0])


@pytest.fixture(scope="module")
def advice():
    table = cc.load_dataset("diabetes")  # A number and its range show any difference between two models.
    return cc.advise_cases(cc.select_cases(table, "progression", features=FEATURES), table.reading)


def first_answer(model):
    return cc.CaseFinder.from_model(model).retrieve(rows=[0]).answer_words


@pytest.mark.parametrize("name", PAGES)
def test_a_link_to_any_page_gives_the_advised_measure_and_its_answer(name, advice):
    app = open_page(name, data="Diabetes", features=FEATURES)
    assert f"compared {advice.words}, as advised" in words(app)
    if name in ("similar", "predict"):
        assert first_answer(advice) in words(app, "finding")
    if name in ("rank", "design"):
        assert f"R² of {advice.score:.2f}" in words(app, "finding")


@pytest.mark.browser
def test_the_pages_and_the_report_follow_the_measure_that_is_picked(visit, advice):
    page, answer = visit("/?data=Diabetes" + "".join(f"&features={name}" for name in FEATURES)), first_answer(advice)
    report = report_text(page)
    assert advice.headline in report and f"like row 1 suggest {answer}" in report
    assert "442 rows and 3 features" in report and report.count("<figure>") == 5
    assert "#000001" not in report  # A placeholder colour of the dashboard's own chart template.

    go_to(page, "Similar cases")
    pick(page, "Measure", "Chebyshev distance")
    other = first_answer(cc.CoATRegressor("chebyshev").fit_cases(advice.cases))
    assert other != answer
    shows(page, other)
    go_to(page, "Predict with CoAT")
    shows(page, other)
    go_to(page, "Rank measures")
    assert "compared by Chebyshev distance, as you picked" in main_text(page)
    assert f"like row 1 suggest {other}" in report_text(page)
