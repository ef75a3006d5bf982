"""The Similar cases page, and its views on Data and Diagnose."""

import numpy as np
import pandas as pd
import pytest
from browsing import downloaded, give_files, go_to, pick, shows, upload_file
from dashboard import labelled, open_page, run_shown_python, upload, words

import coat_core as cc
from coat_core.figures.ranking import measure_label
from coat_core.ui.choices import ROW_ORDER
from coat_core.ui.table_link import NO_OUTCOME

SHOPS = "id,region,rent,grade\n" + "".join(
    f"shop-{row:02},{['North', '<b>South</b>'][row % 2]},{row * row}.5,{'high' if row >= 20 else 'low'}\n"
    for row in range(40)
)


def test_a_link_opens_on_filtered_cases_that_the_shown_python_reproduces():
    app = open_page(
        "similar", row="200", k="3", where="island", among="Dream", other="true", measure="gower", versus="hamming"
    )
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


def test_a_row_of_the_table_is_answered_without_its_group_and_its_future(tmp_path, monkeypatch):
    app = upload(open_page("similar"), "shops.csv", SHOPS)
    labelled(app.selectbox, "Group").select("region").run()
    labelled(app.selectbox, "Time").select(ROW_ORDER).run()
    assert "No case is allowed for row 1" in words(labelled(app.number_input, "Row").set_value(1).run(), "finding")
    labelled(app.number_input, "Row").set_value(5).run()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shops.csv").write_text(SHOPS)
    found = run_shown_python(app)["found"]
    assert set(found.frame["case"]) == {3, 1} and found.headline == words(app, "finding")
    assert "Also left out: its group and later rows" in words(app)


def test_a_file_gets_its_changed_columns_and_its_score_and_a_bad_one_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = cc.load_dataset("iris").frame[::3].assign(**{"sepal width (cm)": None}).to_csv(index=False).encode()
    (tmp_path / "new.csv").write_bytes(rows)
    app = open_page("similar", data="Iris", new="Upload rows", measure="gower", level="80%")
    app.main.file_uploader[-1].set_value(("new.csv", rows, "text/csv")).run()
    shown = run_shown_python(app)
    assert shown["answers"].outcome_sentence in words(app)
    assert all(part in words(app) for part in ("rows in 'sepal width (cm)'", "a promised 80%"))
    assert app.dataframe[0].value["predicted species"].tolist() == shown["answers"].frame["predicted"].tolist()
    app.main.file_uploader[-1].set_value(("new.csv", b"x,name\n0,a\n1,b\n", "text/csv")).run()
    assert "lacks 'sepal length (cm)'" in words(app, "error") and not words(app, "finding")
    app.main.file_uploader[0].set_value(("bad.coat", b"PK\x03\x04 cut", "application/zip")).run()
    assert "'bad.coat' is damaged" in words(app, "error")
    assert "lacks" in words(labelled(app.button, "Go back").click().run(), "error")


def test_rows_are_found_by_their_vectors_and_shown_by_their_texts():
    rows = [f'note {row} on some things,"[1, {row}, 0.5]",{"ab"[row // 20]}\n' for row in range(40)]
    app = upload(open_page("similar"), "notes.csv", "".join(["note,embedding,topic\n", *rows]))
    table = next(html.proto.body for html in app.get("html") if "<table" in html.proto.body)
    assert "most like row 1 suggest 'a'" in words(app, "finding") and "(3 numbers)" in table
    assert "<mark>things</mark>" in table


def test_data_lists_near_duplicates_and_isolated_rows():
    app = upload(open_page("data"), "shops.csv", f"{SHOPS}copy,North,16.5,high\nodd,North,54321,low\n")
    assert "(an exact one for 2), and 1 row is far" in words(app, "finding")
    pairs = next(grid.value for grid in app.dataframe if "Pair" in grid.value)
    assert pairs[["id", "grade"]][:2].to_numpy().tolist() == [["shop-04", "low"], ["copy", "high"]]


@pytest.mark.browser
def test_from_an_upload_through_pruning_to_picked_and_typed_rows(visit):
    page = visit("/diagnose?view=Cases+to+keep", charts=False)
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
    pick(page, "Measure", measure_label("gower"))
    shows(page, "kept rows were chosen for another measure", ".coat-aside")
    shows(page, "<b>South</b>", ".coat-similar td")
    shows(page, "9.5 100%", ".coat-similar td[style*=background]")
    pick(page, "Compare with", "Hamming distance")
    shows(page, "Other rank", ".coat-similar th")

    page.get_by_role("radio", name="Type a row").click()
    page.get_by_role("textbox", name="rent").fill("90000")
    page.keyboard.press("Enter")
    shows(page, "Nothing is close to this row", ".coat-warning")


def houses(rows):
    rng = np.random.default_rng(0)
    north, east, area = rng.random(rows), rng.random(rows), rng.integers(50, 200, rows)
    price = 1000 * (area + 300 * north + 200 * east + rng.normal(0, 8, rows)).round()
    place = {"latitude": (42 + north / 10).round(4), "longitude": (east / 10 - 93).round(4)}
    return pd.DataFrame({"id": [f"house-{row}" for row in range(rows)], **place, "area": area, "price": price})


@pytest.mark.browser
def test_from_an_upload_with_coordinates_to_nearby_comparables_a_sheet_and_a_saved_model(visit):
    old, new = houses(140)[:120], houses(140)[120:]
    page = visit("/similar", charts=False)
    upload_file(page, "houses.csv", old.to_csv(index=False))
    shows(page, "5 similar cases lie within", ".coat-text")
    away = page.locator(".coat-similar td").filter(has_text=" km").all_inner_texts()
    assert len(away) == 5 and max(float(text.split()[0]) for text in away) < 4  # The town is 14 km across.
    answer = page.locator(".coat-finding").inner_text().split("suggest ")[1].split(". Its")[0]
    with page.expect_download() as download:
        page.get_by_role("button", name="Answer sheet").click()
    assert f'"answer">{answer.split(", in a range")[0]}<' in download.value.path().read_text()

    page.get_by_role("radio", name="Upload rows").click()
    shows(page, "Upload a file", ".coat-info")
    upload_file(page, "new.csv", new.to_csv(index=False), within="stMain")
    shows(page, "The range held the truth", ".coat-text")
    answers = downloaded(page, "Download the predictions")
    cases = downloaded(page, "Download the cases of every row")
    assert cases["suggested"][::5].to_numpy() == pytest.approx(answers["predicted price"].to_numpy())
    shows(page, "holds the table's 120 rows", ".coat-aside")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the model").click()
    model = download.value.path().read_bytes()

    page = visit("/similar?measure=gower", charts=False)
    page.get_by_role("button", name="Load a model").click()
    give_files(page, ("houses.coat", model, "application/zip"), within="stPopoverBody")
    shows(page, "most like your row suggest")
    shows(page, "house-", ".coat-similar td")
    page.get_by_role("radio", name="Upload rows").click()
    shows(page, "Upload a file", ".coat-info")
    upload_file(page, "new.csv", new.to_csv(index=False), within="stMain")
    assert downloaded(page, "Download the predictions").equals(answers)
