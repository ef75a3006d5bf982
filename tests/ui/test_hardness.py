"""The Hardness page."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from browsing import main_text, shows, upload_file
from dashboard import labelled, open_page, run_shown_python, upload, words

from benchmarks.serving import settle

IMAGE = "![x](http://elsewhere.invalid/x.png)"


def shops(gap):
    good = np.arange(60) % 2
    rent, size = np.random.default_rng(0).normal(size=(2, 60)).round(3)
    frame = pd.DataFrame({"rent": rent + gap * good, "size": 1000 * size, "grade": np.array([IMAGE, "<b>high"])[good]})
    return frame.to_csv(index=False)


def test_each_view_is_a_link_that_the_shown_python_reproduces():
    app = open_page("hardness", data="Diabetes", measure="euclidean")
    profile = run_shown_python(app)["profile"]
    assert profile.measure == "euclidean" and words(app, "finding") == profile.headline
    assert app.dataframe[0].value["Value"].tolist() == profile.readable["value"].tolist()
    assert app.dataframe[1].value["Row"].iloc[0] == profile.per_case["hardness"].idxmax() + 1
    app = open_page("hardness", view="Compare tables", tables=["Iris", "Wine"])
    assert words(app, "finding") == run_shown_python(app)["comparison"].headline
    assert app.dataframe[0].value["table"].tolist() == ["Iris", "Wine"]


def test_a_distance_that_does_not_apply_leaves_the_others():
    app = upload(
        open_page("hardness", view="By distance", data="Iris", beside="hamming"),
        "one.csv",
        "x,y\n" + "1,a\n2,b\n5,b\n" * 5,
    )
    assert "Cosine distance is left out" in words(app, "warning") and "0.0% under each" in words(app, "finding")


def downloaded(page, label):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    return download.value.path().read_text()


@pytest.mark.browser
def test_a_visitor_profiles_a_table_and_compares_files(visit):
    page = visit("/hardness?data=Iris&view=Compare+tables&tables=Iris", size=(1280, 800))
    page.get_by_role("button", name="Add your files").click()
    files = [("a_1.csv", shops(0)), ("empty.csv", ""), ("a_1.csv", shops(2))]  # Two of one name are both kept.
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(
        [{"name": name, "mimeType": "text/csv", "buffer": text.encode()} for name, text in files]
    )
    shows(page, "does worst on a_1.csv")
    shows(page, "empty.csv is left out", ".coat-warning")
    page.keyboard.press("Escape")
    upload_file(page, "mine.csv", shops(9))
    shows(page, "Across these 4 tables")
    assert r"a\_1.csv & a\_1 (2).csv & mine.csv & Iris" in downloaded(page, "LaTeX")

    page.get_by_role("radio", name="This table").click()
    shows(page, "This table is easy: the classes are well apart.")
    settle(page)
    chart = page.locator(".js-plotly-plot").first.bounding_box()
    assert chart["y"] + chart["height"] <= 800 and IMAGE in main_text(page)
    rows = pd.read_csv(io.StringIO(downloaded(page, "Every row, hardest first")))
    assert sorted(rows["row"]) == list(range(1, 61)) and rows["hardness"].is_monotonic_decreasing

    page.get_by_role("radio", name="Compare tables").click()
    shows(page, "Across these 4 tables")
    page.get_by_role("button", name="Your files (2)").click()
    page.get_by_role("button", name="Remove").first.click()
    shows(page, "It takes at least 4 tables")
    page.keyboard.press("Escape")
    settle(page)
    assert [table["table"] for table in json.loads(downloaded(page, "JSON"))["tables"]] == [
        "a_1 (2).csv",
        "mine.csv",
        "Iris",
    ]


def test_a_distance_that_hides_the_classes_is_named():
    app = upload(open_page("hardness"), "mine.csv", shops(9))
    labelled(app.selectbox, "Measure").set_value("euclidean").run()
    assert "this distance hides much" in words(app)
    app.button_group("view").set_value("By distance").run()
    assert "The distance moves the nearest neighbour's error from 0.0% to" in words(app, "finding")
