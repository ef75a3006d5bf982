"""The Data page shows how a file was read, and overrides any guess."""

import io
import zipfile

import pytest
from dashboard import labelled, open_page, switch_page, upload, words

import coat_core as cc

TEXT = "Survey\nsize;zone;label\n1,5;1;a\n2,5;2;b\n99;1;a\n3,5;2;b\n4,5;1;a\n5,5;2;b\n"


def table_of(app):
    assert not app.exception, [error.message for error in app.exception]
    return (visit := app.session_state["_visit"]).parts_of(visit.title)[0].source.table


def test_opens_on_built_in_data():
    app = open_page("data")
    assert "rows and" in words(app, "finding") and app.get("plotly_chart") and len(app.dataframe) >= 2


def test_overrides_add_up_and_reach_the_python():
    app = upload(open_page("data"), "survey.csv", TEXT)
    assert "line 1 above the table" in words(app) and "'zone' alone" not in words(app)
    labelled(app.button, "Mark 99 as missing").click().run()
    labelled(app.selectbox, "Column").select("zone").run()
    labelled(app.selectbox, "Read it as").select("Category").run()
    assert table_of(app).kinds["zone"] == "categorical" and table_of(app).frame["size"].isna().sum() == 1
    assert labelled(app.selectbox, "Column").value == "zone"
    assert "missing_in={'size': ['99']}, kinds={'zone': 'categorical'}" in app.code[0].value
    labelled(app.selectbox, "Header").select("No header").run()
    assert len(table_of(app).frame) == 7
    labelled(app.button, "Go back to the guesses").click().run()
    assert table_of(app).options == {}


def test_a_refused_override_can_be_undone():
    app = upload(open_page("data"), "survey.csv", TEXT)
    labelled(app.selectbox, "Column").select("label").run()
    labelled(app.selectbox, "Read it as").select("Number").run()
    assert "should hold numbers" in words(app, "error")
    labelled(app.button, "Dismiss").click().run()
    assert not words(app, "error") and table_of(app).name == "survey.csv"


def test_a_refused_archive_offers_its_tables():
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("train.csv", TEXT)
        archive.writestr("test.csv", TEXT)
    app = upload(open_page("data"), "both.zip", content.getvalue())
    assert "several tables" in words(app, "error")
    labelled(app.selectbox, "File").select("test.csv").run()
    assert table_of(app).name == "both.zip"


def test_a_table_whose_outcome_is_refused_is_still_shown():
    app = upload(open_page("data"), "one.csv", "x\n1\n2\n")
    assert "one.csv has 2 rows" in words(app, "finding")


def test_a_code_for_missing_can_be_taken_back():
    app = upload(open_page("data"), "survey.csv", TEXT.replace("99", "-999"))
    assert table_of(app).frame["size"].isna().sum() == 1
    labelled(app.button, "Keep -999 as a number").click().run()
    assert table_of(app).frame["size"].min() == -999 and "not_missing=['-999']" in app.code[0].value


@pytest.mark.parametrize("town", ["Łódź", "Šťáhlavy"], ids=["misread", "refused"])
def test_one_click_picks_the_code_page_under_which_a_word_is_right(town):
    rows = "".join(f"{[town, 'Brno'][n % 2]},{n},{'ab'[n % 3 > 0]}\n" for n in range(12))
    app = upload(open_page("data"), "towns.csv", f"town,n,label\n{rows}".encode("cp1250"))
    labelled(app.button, f"` {town} ` Central European").click().run()
    assert table_of(app).frame["town"][0] == town and "encoding='cp1250'" in app.code[0].value


SHOPS = "north,east,hour,risk,size,label\n" + "".join(
    f"{40 + n / 10},{100 + n % 4},{3 * n},{['low', 'medium', 'high'][n % 3]},{'SML'[n // 3]}q,{'ab'[n % 2]}\n"
    for n in range(9)
)


def give_meaning(app, column, kind):
    labelled(app.selectbox, "Column").select(column).run()
    labelled(app.selectbox, "It is").select(kind).run()
    return labelled(app.button, "Use this meaning").click().run()


def meanings_of(app):
    exec(app.code[-1].value.replace("'shops.csv'", repr(SHOPS.encode())), names := {})
    return names["cases"].meanings


def test_meanings_are_set_undone_and_wait_while_their_column_is_no_feature():
    app = upload(open_page("data"), "shops.csv", SHOPS)
    assert "low < medium < high. This was noticed" in words(app) and "--plain" not in words(app)
    assert not meanings_of(labelled(app.button, "Undo").click().run())
    labelled(app.button, "Bring it back").click().run()
    assert "a latitude is from -90 to 90" in words(give_meaning(app, "east", "A latitude"), "info")
    for column, kind in (("north", "A latitude"), ("size", "An order"), ("hour", "A cycle")):
        give_meaning(app, column, kind)
    meanings = meanings_of(app)
    assert (meanings["location"], meanings["hour"]) == (cc.Place("north", "east"), cc.Cycle(24)) and len(meanings) == 4
    assert "hour" not in meanings_of(labelled(app.toggle, "Use it as a feature").set_value(False).run())
    assert meanings_of(labelled(app.toggle, "Use it as a feature").set_value(True).run()) == meanings
    assert "--plain" not in words(switch_page(app, "rank")) and "undo this on the Data page" in words(app)


def test_a_meaning_travels_in_a_link():
    app = give_meaning(open_page("data", data="Balance Scale", measure="gower"), "left weight", "A cycle")
    assert "'left weight' is read as a cycle" in words(open_page("data", **app.query_params))
    assert "meaning=[1" in words(open_page("data", meaning="[1"), "warning")
