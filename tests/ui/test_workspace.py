"""No step loses the work of another, and no result outlasts a change to what it came from."""

import io
import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from browsing import downloaded, give_files, go_to, pick, shows, upload_file
from dashboard import labelled, npy, open_page, upload, words
from scipy.spatial.distance import cdist
from teaching import in_address

import coat_core as cc
from benchmarks.serving import settle
from coat_core.ui import absence
from coat_core.ui.cache import Scope, scope_of
from coat_core.ui.choices import Choices
from coat_core.ui.selection import Upload, read_upload, select

SUBJECT = ".st-key-subject"
RANDOM = np.random.default_rng(0)
GOOD = np.arange(90) % 2
TABLE = pd.DataFrame(
    {
        "id": [f"P{number:03}" for number in range(90)],
        "size": (3 * GOOD + RANDOM.normal(size=90)).round(2),
        "zone": RANDOM.integers(1, 5, 90),
        "leak": GOOD * 10,
        "grade": np.array(["bad", "good"])[GOOD],
    }
)
CSV = TABLE.to_csv(index=False)
VECTORS = RANDOM.normal(size=(90, 4))


def press(page, name, nth=0):
    page.get_by_test_id("stMain").get_by_role("button", name=name).nth(nth).click()
    settle(page)


def attached(page):
    settle(page)
    return [text.partition(":")[0] for text in page.get_by_test_id("stText").all_inner_texts()]


@pytest.mark.browser
def test_each_sheet_keeps_its_choices_and_attachments_until_its_file_is_replaced(visit):
    def workbook(first):
        with pd.ExcelWriter(book := io.BytesIO()) as writer:
            first.to_excel(writer, sheet_name="Main", index=False)
            pd.DataFrame({"width": VECTORS[:20, 0], "kind": list("xy") * 10}).to_excel(
                writer, sheet_name="Other", index=False
            )
        return book.getvalue()

    page = visit("/data", charts=False)
    upload_file(page, "book.xlsx", workbook(TABLE))
    shows(page, "sheet 'Main'", SUBJECT)
    press(page, "Leave it out")
    pick(page, "Outcome", "size")
    go_to(page, "Rank measures")
    page.get_by_text("Compare embeddings, texts").click()
    distances = cdist(VECTORS, VECTORS)
    give_files(
        page, npy("emb.npy", VECTORS), npy("emb.npy", -VECTORS), npy("bad.npy", -distances), npy("far.npy", distances)
    )
    shows(page, "'bad'", ".coat-error")
    assert attached(page) == ["emb", "emb (2)", "far"]
    assert len(downloaded(page, "Chart data", nth=-1)) == 3
    press(page, "Remove", nth=1)
    assert attached(page) == ["emb", "far"]

    go_to(page, "Data")
    pick(page, "Column", "zone")
    pick(page, "Read it as", "Category")
    chosen = page.inner_text(SUBJECT)
    assert "3 features · outcome 'size'" in chosen  # The zone, the grade and the embeddings.
    pick(page, "Sheet", "Other")
    shows(page, "sheet 'Other' · 20 rows · 1 feature · outcome 'kind'", SUBJECT)
    pick(page, "Sheet", "Main")
    assert page.inner_text(SUBJECT) == chosen
    shows(page, "2 of categories, 1 of identifiers, 1 of vectors")

    upload_file(page, "book.xlsx", workbook(TABLE[::-1]))
    shows(page, "made for the rows of the earlier file: 'emb', 'far'", ".coat-info")
    shows(page, "2 features · outcome 'size'", SUBJECT)
    shows(page, "2 of categories, 1 of identifiers)")


@pytest.mark.browser
def test_pruning_follows_the_edits_predictions_follow_the_kept_rows_and_all_outlasts_a_lost_connection(visit):
    table = TABLE.drop(columns="leak").assign(size=TABLE["size"].mask(TABLE.index == 4, 5.0))
    page = visit("/diagnose", charts=False)
    upload_file(page, "mine.csv", table.to_csv(index=False))
    settle(page)
    grid = page.locator(".dvn-scroller").filter(visible=True).first
    grid.click(position={"x": 16, "y": 52}, delay=50)
    shows(page, "Ticked: 1.", ".coat-aside")
    press(page, "Exclude")
    shows(page, "as a formula gets an apostrophe", ".coat-aside")
    excluded = downloaded(page, "Download the list of edits")["id"].item()
    page.get_by_text("Cases to keep", exact=True).click()
    shows(page, "follows your edits, with 1 row excluded", ".coat-info")
    judged = downloaded(page, "every case's influence")["id"]
    assert set(table["id"]) - set(judged) == {excluded}
    kept = downloaded(page, "Download the kept rows")
    press(page, "Use them on Predict")

    go_to(page, "Similar cases")
    page.get_by_text("Upload rows", exact=True).click()
    shows(page, "Upload a file of new rows", ".coat-info")
    upload_file(page, "new.csv", "size,zone\n" + "".join(f"{size / 4},2\n" for size in range(12)), within="stMain")
    from_kept = downloaded(page, "Download the predictions")
    page.get_by_text(f"Use only the {len(kept)} kept rows").click()
    from_all = downloaded(page, "Download the predictions")
    assert not from_kept["probability"].equals(from_all["probability"])

    with page.expect_websocket():
        page.evaluate("coatSocket.close()")
    page.wait_for_selector("[data-testid=stApp][data-test-connection-state=CONNECTED]")
    settle(page)
    page.get_by_text(f"Use only the {len(kept)} kept rows").click()
    assert downloaded(page, "Download the predictions").equals(from_kept)


@pytest.mark.browser
def test_abstention_outlasts_a_reload_in_any_view_and_accuracy_follows_a_choice_of_the_first_table(visit):
    page = visit("/hcbr?view=Confidence&data=Iris", charts=False)
    page.get_by_role("slider", name="Rows to answer").press("ArrowLeft")
    assert in_address(page, "coverage") == "75"
    settle(page)
    accuracy = re.search(r"gets ([\d.]+%) of those right", page.inner_text(".coat-finding"))[1]
    page.get_by_text("Training", exact=True).click()
    shows(page, "Training")
    settle(page)
    page.reload()
    page.get_by_test_id("stMain").get_by_text("Your table", exact=True).click()
    shows(page, f"right for {accuracy}")
    shows(page, "The aim is to answer 75% of the rows", ".coat-aside")

    pick(page, "Table", "Penguins")
    assert in_address(page, "data") == "Penguins"
    go_to(page, "Accuracy against Γ")
    shows(page, "On Penguins")


@pytest.mark.browser
def test_a_learned_measure_shows_the_same_figures_on_many_rows_after_saving_and_loading(visit):
    X = np.random.default_rng(1).normal(size=(7_000, 4)).round(3)
    inside = X[:, 0] + X[:, 1] ** 2 + X[:, 3] > 1  # The table lacks the last column, so no score is perfect.
    table = pd.DataFrame(X[:, :3], columns=list("abc")).assign(label=np.where(inside, "in", "out"))
    page = visit("/design?way=Save+or+load&data=Iris", charts=False)
    upload_file(page, "many.csv", table.to_csv(index=False))
    shows(page, "'label'")
    settle(page)
    figures = re.findall(r"[\d.]+%", page.inner_text(".coat-finding"))[:3]
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the measure").click()
    give_files(page, ("saved.json", download.value.path().read_bytes(), "application/json"))
    shows(page, "your measure 'saved'")
    assert figures and re.findall(r"[\d.]+%", page.inner_text(".coat-finding"))[:3] == figures


def test_visitors_who_are_away_lose_their_uploads_only_past_the_limit_and_are_told(monkeypatch):
    apps = [upload(open_page("data"), "mine.csv", CSV) for _ in range(3)]
    visits = [app.session_state["_visit"] for app in apps]
    monkeypatch.setattr(absence, "_away", {})
    monkeypatch.setattr(absence, "_MOST_BYTES", 2.5 * visits[0].bytes_held())
    for visit in visits:
        absence._note_departure(visit)
    assert [visit.uploads for visit in visits] == [[], ["mine.csv"], ["mine.csv"]]
    assert "closed while you were away" in words(apps[0].run(), "info")


def test_attachments_wait_while_a_reading_has_other_rows():
    app = upload(open_page("data"), "mine.csv", CSV)
    app.session_state["_visit"].parts_of("mine.csv")[0].attach(Upload(*npy("emb.npy", VECTORS)[:2]))
    labelled(app.run().number_input, "Footer rows").set_value(2).run()
    assert "Set aside until the table has the same rows again: 'emb'" in words(app, "info")
    labelled(app.button, "Go back to the guesses").click().run()
    assert "1 of vectors" in words(app, "finding")


def test_meanings_are_part_of_the_key_and_go_with_their_columns():
    source = read_upload(Upload("mine.csv", CSV.encode()))
    plain = Choices("grade", guessed=False)
    steered = replace(plain, meanings={"zone": cc.Cycle(4)})
    assert select(source, plain).scope != select(source, steered).scope
    exec(select(source, steered).code.replace("'mine.csv'", repr(CSV.encode())), names := {})
    assert names["cases"].meanings["zone"] == cc.Cycle(4)
    carried, _ = steered.carried(source.table, cc.read_table(TABLE.drop(columns="zone").to_csv(index=False).encode()))
    assert carried.meanings == {}


def test_a_key_covers_every_part_of_an_input_and_refuses_what_it_cannot_see():
    @dataclass
    class Settings:
        rows: np.ndarray
        options: dict

    rows = np.arange(5_000)
    changed = np.where(rows == 2_500, 0, rows)
    inputs = [
        Settings(rows, {"k": 1}),
        Settings(changed, {"k": 1}),
        Settings(rows, {"k": 2}),
        Settings(rows, {"k": "1"}),
    ]
    assert len({scope_of(each) for each in inputs}) == 4
    assert scope_of(inputs[0]) == scope_of(Settings(rows.copy(), {"k": 1}))
    assert scope_of([1, {"table": Scope("upload", private=True)}]).private
    for unseen in (TABLE, lambda: rows):
        with pytest.raises(TypeError, match="cannot be part of a key"):
            scope_of(unseen)
