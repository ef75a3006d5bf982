"""The Similar cases page, and its views on Data and Diagnose."""

import io

import pandas as pd
import pytest
from browsing import go_to, pick, shows, upload_file
from dashboard import labelled, open_page, upload, words

import coat_core as cc
from coat_core.ui.choices import ROW_ORDER
from coat_core.ui.table_link import NO_OUTCOME

SHOPS = "id,region,rent,grade\n" + "".join(
    f"shop-{row:02},{['North', '<b>South</b>'][row % 2]},{row * row}.5,{'high' if row >= 20 else 'low'}\n"
    for row in range(40)
)


def test_a_link_opens_on_filtered_cases_that_the_shown_python_reproduces():
    app = open_page("similar", row="200", k="3", where="island", among="Dream", other="true", versus="gower")
    assert not words(app, "error") and "'island' is 'Dream'" in words(app) and "The other measure" in words(app)
    names = {}
    exec(app.code[-1].value, names)
    found, table = names["found"], cc.load_dataset("penguins").frame
    assert found.headline == words(app, "finding") and found.frame["query"].tolist() == [199] * 3
    rows = table.loc[found.frame["case"]]
    assert set(rows["island"]) == {"Dream"} and table["species"][199] not in set(rows["species"])


def test_a_table_needs_no_outcome_and_rows_are_found_by_name():
    app = upload(open_page("similar"), "shops.csv", SHOPS)
    labelled(app.selectbox, "Outcome").select(NO_OUTCOME).run()
    labelled(app.text_input, "Or search").set_value("SHOP-30").run()
    assert words(app, "finding") == "The case most like row 31 is row 29. They differ most in 'rent'."
    labelled(app.text_input, "Or search").set_value("nowhere").run()
    assert "No cell holds this" in words(app) and not app.exception


def test_groups_and_time_filter_the_cases_until_they_are_switched_off(tmp_path, monkeypatch):
    app = upload(open_page("similar"), "shops.csv", SHOPS)
    labelled(app.selectbox, "Group").select("region").run()
    labelled(app.selectbox, "Time").select(ROW_ORDER).run()
    assert "No case is allowed for row 1" in words(app, "finding")
    labelled(app.number_input, "Row").set_value(5).run()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shops.csv").write_text(SHOPS)
    exec(app.code[-1].value, names := {})
    assert names["found"].frame["case"].tolist() == [3, 1] and names["found"].headline == words(app, "finding")
    labelled(app.toggle, "Only earlier rows").set_value(False).run()
    assert "The 5 cases" in words(app, "finding")


def test_rows_are_found_by_their_vectors_and_shown_by_their_texts():
    rows = [f'note {row} on some things,"[1, {row}, 0.5]",{"ab"[row // 20]}\n' for row in range(40)]
    app = upload(open_page("similar"), "notes.csv", "".join(["note,embedding,topic\n", *rows]))
    table = next(html.proto.body for html in app.get("html") if "<table" in html.proto.body)
    assert "most like row 1 suggest 'a'" in words(app, "finding") and "(3 numbers)" in table
    assert "<mark>things</mark>" in table


def test_data_lists_near_duplicates_and_isolated_rows():
    app = upload(open_page("data"), "shops.csv", f"{SHOPS}copy,North,16.5,high\nodd,North,99999,low\n")
    assert "(an exact one for 2), and 1 row is far" in words(app, "finding")
    pairs = next(grid.value for grid in app.dataframe if "Pair" in grid.value)
    assert pairs[["id", "grade"]][:2].to_numpy().tolist() == [["shop-04", "low"], ["copy", "high"]]


@pytest.mark.browser
def test_from_an_upload_through_pruning_to_picked_typed_and_uploaded_rows(visit):
    page = visit("/diagnose?view=Cases+to+keep")
    upload_file(page, "shops.csv", SHOPS)
    shows(page, " 40 cases")
    pick(page, "Cases to keep", "12")
    shows(page, "12 of the 40 cases")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the kept rows").click()
    kept = download.value.path().read_text().splitlines()
    assert len(kept) == 13 and set(kept) < set(SHOPS.splitlines())
    page.get_by_role("button", name="Use them on Predict and Similar cases").click()
    shows(page, "now use these 12 rows", ".coat-info")
    go_to(page, "Similar cases")
    found = page.locator(".coat-similar tbody tr:not(.query) td:first-of-type").all_inner_texts()
    assert len(found) == 5 and set(found) <= {line.split(",")[0] for line in kept}

    page.get_by_text("Use only the 12 kept rows").click()
    page.get_by_role("textbox", name="Or search").fill("shop-01")
    page.keyboard.press("Enter")
    shows(page, "most like row 2 suggest 'low'")
    shows(page, "<b>South</b>", ".coat-similar td")
    shows(page, "9.5 100%", ".coat-similar td[style*=background]")
    pick(page, "Compare with", "Hamming distance")
    shows(page, "Other rank", ".coat-similar th")

    page.get_by_role("radio", name="Type a row").click()
    page.get_by_role("textbox", name="rent").fill("90000")
    page.keyboard.press("Enter")
    shows(page, "Nothing is close to this row", ".coat-warning")

    page.get_by_role("radio", name="Upload rows").click()
    shows(page, "Upload a file", ".coat-info")
    upload_file(page, "new.csv", "rent,region\n900,North\n4,\n", within="stMain")
    shows(page, "suggest 'high'")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the cases of every row").click()
    lines = pd.read_csv(io.BytesIO(download.value.path().read_bytes()))
    assert len(lines) == 10 and lines["id"][0] == "shop-30" and lines["suggested"][5] == "low"
