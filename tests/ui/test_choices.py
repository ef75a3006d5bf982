"""A change keeps every other choice that is still valid, and says what it had to drop."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from browsing import go_to, pick, shows, upload_file
from dashboard import labelled, open_page, switch_page, upload, words
from playwright.sync_api import expect

import coat_core as cc
from benchmarks.serving import settle

RANDOM = np.random.default_rng(0)
GRADES = RANDOM.integers(0, 3, 60)
TABLE = pd.DataFrame(
    {
        "id": [f"P{number:03}" for number in range(60)],
        "size": (GRADES + RANDOM.normal(size=60)).round(2),
        "zone": RANDOM.integers(1, 5, 60),
        "site": np.repeat(list("abcdefghij"), 6),
        "leak": GRADES * 10,
        "grade": np.array(["low", "mid", "high"])[GRADES],
    }
)
CSV = TABLE.to_csv(index=False)
SUBJECT = ".st-key-subject"


def shown_cases(app):
    exec(app.code[-1].value.replace("'mine.csv'", repr(CSV.encode())), names := {})
    return names["cases"]


@pytest.mark.browser
def test_choices_outlast_a_new_reading_a_refusal_and_another_table(visit):
    page = visit("/data", size=(1280, 800), charts=False)
    upload_file(page, "mine.csv", CSV)
    shows(page, "outcome 'grade', 3 classes (a guess", SUBJECT)
    for control in (page.get_by_role("combobox", name="Treat it as"), page.get_by_text("Features", exact=True)):
        expect(control).to_be_in_viewport(ratio=1)
    pick(page, "Column", "leak")
    page.get_by_text("Use it as a feature").click()
    shows(page, "3 features", SUBJECT)
    pick(page, "Treat it as", "Ordered classes")
    page.get_by_test_id("stSidebar").get_by_role("button", name="Clear all").first.click()
    shows(page, "the other 3 come last", ".coat-aside")
    for grade in ("low", "mid"):
        pick(page, "From low to high", grade)

    upload_file(page, "empty.csv", " ")
    shows(page, "Still showing mine.csv", ".coat-error")
    page.get_by_role("button", name="Dismiss").click()
    expect(page.get_by_text("empty.csv")).to_have_count(0)
    pick(page, "Table", "Iris")
    pick(page, "Table", "mine.csv")

    go_to(page, "Inversions")
    table = cc.read_table(CSV.encode())
    cases = cc.select_cases(table, "grade", features=["size", "zone", "site"], outcome=["low", "mid", "high"])
    pick(page, "Measure", "Gower's distance")
    expected = cc.complexity(cases.X, cases.y, "gower", cases.outcome)
    shows(page, f"Γ = {expected.gamma:,}.")
    page.reload()
    shows(page, "An upload is forgotten on a reload", ".coat-info")


@pytest.mark.browser
def test_rules_the_typed_row_and_the_measure_outlast_a_change_of_features(visit):
    page = visit("/similar?data=Iris&row=120&measure=manhattan", charts=False)
    go_to(page, "Predict with CoAT")
    shows(page, "For row 120,")
    page.get_by_role("radio", name="Type a row").click()
    page.get_by_role("textbox", name="petal length").fill("1.4")
    page.get_by_role("textbox", name="petal width").fill("")
    page.keyboard.press("Enter")
    shows(page, "'setosa'")
    go_to(page, "Design a measure")
    page.get_by_text("Build", exact=True).click()
    slider = page.get_by_role("slider", name="petal length")
    slider.press("ArrowRight")
    settle(page)
    go_to(page, "Data")
    pick(page, "Column", "sepal width (cm)")
    page.get_by_text("Use it as a feature").click()
    shows(page, "3 features", SUBJECT)

    go_to(page, "Design a measure")
    assert slider.evaluate("slider => slider.value ?? slider.ariaValueNow") == "1.5"
    go_to(page, "Predict with CoAT")
    expect(page.get_by_role("textbox", name="petal length")).to_have_value("1.4")
    expect(page.get_by_role("textbox", name="petal width")).to_have_value("")
    assert "measure=manhattan" in page.url
    go_to(page, "Similar cases")
    shows(page, "1.4", ".coat-similar tr.query")
    page.get_by_role("button", name="Clear all").last.click()
    shows(page, "no known value", ".coat-warning")

    page.get_by_text("Upload rows", exact=True).click()
    shows(page, "Upload a file of new rows", ".coat-info")
    upload_file(page, "new.csv", "other,columns\n1,2\n", within="stMain")
    shows(page, "new.csv lacks", ".coat-error")
    expect(page.locator(".coat-finding")).to_have_count(0)
    page.get_by_role("button", name="Remove").click()
    shows(page, "Upload a file of new rows", ".coat-info")


@pytest.mark.browser
def test_an_edited_measure_shows_the_same_figures_after_saving_and_loading(visit):
    page = visit("/design?way=Build&outcome=Ordered+classes", charts=False)
    pick(page, "Comparison", "Table of pairs")
    grid = page.locator(".st-key-controls-build .dvn-scroller")
    for row, difference in enumerate(["0.2", "0.4"], 1):
        grid.dblclick(position={"x": grid.bounding_box()["width"] - 30, "y": 17 + 35 * row})
        page.locator(".gdg-input").fill(difference)
        page.keyboard.press("Enter")
        settle(page)
    figures = re.findall(r"\d+%", page.inner_text(".coat-finding"))
    page.get_by_role("textbox", name="Name").fill("typed")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the measure").click()
    saved = download.value.path().read_text()
    assert (download.value.suggested_filename, json.loads(saved)["name"]) == ("typed.json", "typed")
    assert json.loads(saved)["columns"][0]["pairs"] == [["Biscoe", "Dream", 0.2], ["Biscoe", "Torgersen", 0.4]]
    page.get_by_text("Save or load", exact=True).click()
    shows(page, "Or load a measure", "label")
    file = {"name": "typed.json", "mimeType": "application/json", "buffer": saved.encode()}
    page.get_by_test_id("stMain").locator("input[type=file]").set_input_files(file)
    shows(page, "your measure 'typed'")
    assert figures and re.findall(r"\d+%", page.inner_text(".coat-finding")) == figures

    upload_file(page, "mine.csv", CSV)
    pick(page, "Measure to save", "Yours: typed")
    shows(page, "'typed' was made for another table", ".coat-warning")


def test_a_left_out_column_stays_out_under_another_outcome_and_a_role_is_given_up_aloud():
    app = upload(open_page("data"), "mine.csv", CSV)
    labelled(app.button, "Leave it out").click().run()
    labelled(app.sidebar.selectbox, "Group").select("site").run()
    labelled(app.sidebar.selectbox, "Outcome").select("size").run()
    assert list(shown_cases(app).X) == ["zone", "grade"] and "guess" not in words(app, "aside")
    labelled(app.sidebar.selectbox, "Outcome").select("site").run()
    assert "'site' is now the outcome, so it is no longer the group." in words(app, "info")


def test_a_new_version_of_a_file_keeps_the_choices_that_fit_it():
    app = upload(open_page("data"), "mine.csv", CSV)
    labelled(app.sidebar.multiselect, "The columns").unselect("leak").run()
    labelled(app.sidebar.selectbox, "Group").select("site").run()
    upload(app, "mine.csv", TABLE.drop(columns="site").to_csv(index=False))
    assert "no longer has 'site', which was the group" in words(app, "info")
    assert labelled(app.sidebar.multiselect, "The columns").value == ["size", "zone"]


def test_a_triple_names_its_rows_and_tells_a_column_from_the_distance():
    table = TABLE.drop(columns="leak").rename(columns={"size": "distance"})
    app = upload(open_page("inversions"), "mine.csv", table.to_csv(index=False))
    triple = next(table.value for table in app.dataframe if "column" in table.value).set_index("column")
    assert triple.index.is_unique and "distance" in triple.index
    assert triple.loc["id"].tolist() == [TABLE["id"][int(role.split()[1]) - 1] for role in triple]


def test_with_no_outcome_data_works_and_other_pages_say_what_they_need():
    app = open_page("data", target="(no outcome)")
    assert "8 features · no outcome" in words(app, "aside") and not words(app, "error")
    assert "needs an outcome" in words(switch_page(app, "diagnose"), "error")


def test_a_link_holds_every_choice():
    link = {"data": "Wine", "outcome": "Classes, pair by pair", "gaps": "class_0|class_1|0.25", "measure": "gower"}
    app = open_page("inversions", **link, features=["alcohol", "hue"], time="(the order of the rows)")
    switch_page(switch_page(app, "lesson"), "inversions")
    shared = open_page("inversions", **app.query_params)
    assert not words(shared, "warning") and shared.code[-1].value == app.code[-1].value
    assert shown_cases(shared).outcome.loc["class_1", "class_0"] == 0.25


@pytest.mark.parametrize(
    "order", [["Low", "Medium", "High"], ["strongly_disagree", "neutral", "agree"], ["5-9 days", "10-14 days", "later"]]
)
def test_ordered_classes_start_in_a_likely_order_that_the_page_shows(order):
    text = "size,level\n" + "".join(f"{row}.5,{order[row // 10]}\n" for row in range(30))
    app = upload(open_page("data"), "levels.csv", text)
    labelled(app.selectbox, "Treat it as").select("ordered").run()
    assert labelled(app.multiselect, "From low to high").value == order
    assert " < ".join(order) in words(app) and "This order is a guess" in words(app)
