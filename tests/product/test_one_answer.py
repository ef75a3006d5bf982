"""However a page is reached, it uses the same measure and gives a row the same answer as the report and Python."""

import html

import pytest
from browsing import go_to, main_text, pick, shows

import coat_core as cc

PAGES = ("", "data", "similar", "hardness", "inversions", "diagnose", "design", "predict")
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

    for name in PAGES:
        page = visit(f"/{name}{link}")
        assert f"compared {advice.words}, as advised" in page.inner_text(SUBJECT), name
        assert not page.get_by_test_id("stException").count(), name
        if name in ("similar", "predict"):
            shows(page, answer)
        if name in ("", "design"):
            shows(page, f"R² of {advice.score:.2f}")
    go_to(page, "Rank measures")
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
