"""The Predict page."""

import numpy as np
import pandas as pd
import pytest
from dashboard import labelled, open_page, run_shown_python, switch_page, upload, words


def test_predict_opens_on_a_held_out_row_and_shows_its_python():
    app = open_page("predict", row="200", learn="true")
    assert "For row 200, the paper's rule predicts 'Gentoo'. Our vote suggests 'Gentoo'" in words(app, "finding")
    assert len(app.get("plotly_chart")) == 4
    heaviest = app.dataframe[0].value["Row"].tolist()[1:]
    assert "200" not in heaviest
    assert [str(index + 1) for index in run_shown_python(app)["explanation"].cases.index] == heaviest


def test_a_row_is_found_by_a_label_in_it():
    app = open_page("predict", data="Iris", measure="gower")
    labelled(app.text_input, "Or search").set_value("virginica").run()
    assert words(app, "finding").startswith("For row 101,") and words(app, "finding").endswith("really is 'virginica'.")


def test_a_typed_row_changes_the_answer():
    app = open_page("predict", data="Iris", new="Type a row", measure="gower")
    assert "versicolor" in words(app, "finding")
    for key, value in {"sepal width": "3.5", "petal length": "1.4", "petal width": "0.2"}.items():
        labelled(app.text_input, f"` {key}").set_value(value)
    assert "For your row, the paper's rule predicts 'setosa'" in words(app.run(), "finding")


def test_a_far_row_gets_a_warning_and_a_mistyped_one_a_refusal():
    app = open_page("predict", data="Iris", new="Type a row", measure="gower", cell1="900")
    assert "Nothing is close" in words(app, "warning")
    labelled(app.text_input, "` sepal length").set_value("5,1").run()
    assert "'sepal length (cm)' needs a number" in words(app, "error") and not words(app, "finding")


def test_dates_and_durations_can_be_typed():
    steps = np.arange(30)
    frame = pd.DataFrame({"wait": pd.to_timedelta(steps, "h"), "day": pd.to_datetime(steps % 7, unit="D", utc=True)})
    app = open_page("predict", new="Type a row", measure="gower")
    upload(app, "waits.parquet", frame.assign(label=np.where(steps < 10, "short", "long")).to_parquet())
    assert "'long'" in words(app, "finding")
    field = labelled(app.text_input, "` wait")
    assert "'short'" in words(field.set_value("01:00:00" if ":" in field.value else "0").run(), "finding")


def test_a_predicted_date_is_a_date():
    days = pd.DataFrame({"size": np.arange(30) / 4, "due": pd.date_range("2024-01-13", periods=30)})
    app = upload(open_page("data"), "due.csv", days.to_csv(index=False))
    labelled(app.sidebar.selectbox, "Outcome").select("due").run()
    assert "suggest 2024-01-" in words(switch_page(app, "similar"), "finding")
    assert "rule predicts 2024-01-" in words(switch_page(app, "predict"), "finding")
    assert app.dataframe[0].value["Outcome"][1].startswith("2024-")


def test_an_uploaded_row_is_explained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "new.csv").write_bytes(rows := b"y,x,name\n1,0,a\n-0.5,1,b\n")
    app = open_page("predict", data="Moons", new="Upload rows", measure="gower")
    app.main.file_uploader[0].set_value(("new.csv", rows, "text/csv")).run()
    assert run_shown_python(app)["explanation"].prediction == "upper"
    for source in ("Pick a row", "Upload rows"):
        app.session_state["new"] = source
        app.run()
    assert "For new row 1," in words(app, "finding")


@pytest.mark.parametrize("new", ["Pick a row", "Type a row"])
def test_predict_takes_dates_gaps_markup_and_a_numeric_outcome(new):
    rng = np.random.default_rng(0)
    days = pd.date_range("2024-01-01", periods=60)
    frame = pd.DataFrame(
        {"day": days, "**Row**": rng.choice(["<b>a</b>", "b", None], 60), "price": np.arange(60) * 1.5}
    )
    app = upload(open_page("predict", new=new), "prices.csv", frame.to_csv(index=False))
    assert "the paper's rule predicts" in words(app, "finding") and not words(app, "error")
    assert len(app.get("plotly_chart")) == 4


def test_a_picked_row_is_predicted_without_its_group_and_its_future(tmp_path, monkeypatch):
    day = np.arange(120)
    visits = pd.DataFrame({"patient": [f"p{n % 20}" for n in day], "day": day, "level": day % 20 + day / 500})
    text = visits.assign(ill=np.where(day % 20 < 10, "no", "yes")).to_csv(index=False)
    app = upload(open_page("predict", measure="gower"), "visits.csv", text)
    labelled(app.selectbox, "Group").select("patient").run()
    labelled(app.selectbox, "Time").select("day").run()
    labelled(app.number_input, "Row").set_value(1).run()
    assert "later rows are used too" in words(app, "warning") and "So were later rows" not in words(app)
    labelled(app.number_input, "Row").set_value(66).run()
    assert "So was its group. So were later rows." in words(app)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "visits.csv").write_text(text)
    shown = run_shown_python(app)
    assert sorted(shown["train"].X.index) == [row for row in range(65) if row % 20 != 5]
    assert [str(index + 1) for index in shown["explanation"].cases.index] == app.dataframe[0].value["Row"].tolist()[1:]
