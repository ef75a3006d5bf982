"""Pages speak of outcomes and rows as the user's table does."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from dashboard import labelled, open_page, switch_page, upload, words
from teaching import plotly_charts

import coat_core as cc
from coat_core.analysis.similar.listing import find_rows
from coat_core.ui import layout

RANDOM = np.random.default_rng(0)
SIZES = RANDOM.normal(size=50).round(2)
TABLE = pd.DataFrame(
    {"id": [f"P{number:03}" for number in range(50)], "size": SIZES, "age": RANDOM.random(50).round(2)}
)


def test_an_outcome_of_dates_is_shown_as_dates():
    days = 18_650 + (10 * SIZES + RANDOM.normal(size=50)).round()
    app = upload(open_page("data"), "due.csv", TABLE.assign(due=pd.to_datetime(days, unit="D")).to_csv(index=False))
    labelled(app.sidebar.selectbox, "Outcome").select("due").run()
    for page in ("inversions", "hardness", "diagnose", "hcbr"):
        switch_page(app, page)
        hovers = [trace.get("text") for chart in plotly_charts(app) for trace in chart["data"]]
        shown = " ".join([words(app), str(hovers), *(table.value.to_string() for table in app.dataframe)])
        assert re.search(r"202[01]-\d\d-\d\d", shown) and not re.search(r"(?<![\d.,])18,?6\d\d\b", shown), page


def test_the_hardest_rows_come_first_with_their_identifiers(monkeypatch):
    downloads = {}
    monkeypatch.setattr(layout, "download", lambda label, name, write, **_: downloads.update({name: write()}))
    table = TABLE.assign(kind=np.where(SIZES + RANDOM.normal(size=50) > 0, "big", "small"))
    app = switch_page(upload(open_page("data"), "mine.csv", table.to_csv(index=False)), "hardness")
    listed = next(table.value for table in app.dataframe if "Hardness" in table.value)
    assert listed["id"].tolist() == TABLE["id"][listed["Row"] - 1].tolist()
    assert listed["Hardness"].is_monotonic_decreasing
    switch_page(switch_page(app, "inversions"), "diagnose")
    switch_page(app, "hcbr").button_group(key="view").set_value("Hard rows").run()
    app.button_group(key="view").set_value("Confidence").run()
    orders = {
        "row-hardness": "-hardness",
        "map": "-rate",
        "suspects": "kind.isna()",  # The flagged rows come first.
        "hcbr-hard": "own_margin",
        "hcbr-margins": "margin",
    }
    for name, order in orders.items():
        rows = pd.read_csv(io.StringIO(downloads[f"{name}.csv"]))
        assert rows["id"].tolist() == TABLE["id"][rows.iloc[:, 0] - 1].tolist(), name
        assert rows.eval(order).is_monotonic_increasing, name


@pytest.mark.parametrize("place", [0, 3])
def test_an_outcome_with_one_class_is_not_passed_over_quietly(place):
    table = TABLE.copy()
    table.insert(place, "churn", "no")
    app = upload(open_page("data"), "mine.csv", table.to_csv(index=False))
    assert "'churn' looks like the outcome, but it is 'no' in every row" in words(app, "warning")
    assert "looks like the outcome" not in words(labelled(app.button, "Go on anyway").click().run())


def test_a_triple_under_ratios_speaks_of_factors():
    explorer = cc.explore_inversions([[0.0], [1.0], [2.0]], [200, 69, 346], outcome="relative")
    assert (
        "69, differs from the anchor's 200 by a factor of 2.9, and 346 by 1.73"
        in explorer.anchor(0).triple(1, 2).sentence
    )


@pytest.mark.parametrize(
    ("text", "rows"), [("40017", [0, 2]), ("1,250.50", [1]), ("1250.5", [1]), ("2024-03-01", [2]), ("400", [])]
)
def test_a_search_finds_a_whole_number_or_date(text, rows):
    lines = ["account,sum,day", "40017,3.25,2024-01-31", '51200,"1,250.50",2024-02-15', "40017,7.5,2024-03-01"]
    assert find_rows(cc.read_table("\n".join(lines).encode()), text).tolist() == rows


def test_representations_in_another_order_than_the_outcomes_get_a_note():
    vectors, y = TABLE.set_index("id"), pd.Series(SIZES > 0, TABLE["id"])
    notes = cc.rank_representations({"sorted": (vectors.sort_values("age"), "cosine"), "as given": vectors}, y).notes
    assert [note.split(" and ")[0] for note in notes if "another order" in note] == ["'sorted'"]
