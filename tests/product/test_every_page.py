"""One visitor takes an awkward table through every page and view, and runs the Python that each offers."""

import re

import numpy as np
import pandas as pd
import pytest
from dashboard import open_page, switch_page, upload, words

RNG = np.random.default_rng(0)
ROWS = 45
NUMBERS = RNG.normal(size=(ROWS, 2)).round(2)
TABLES = {
    "four rows": pd.DataFrame({"x": [1.5, 2.5, 8.5, 9.5], "label": list("aabb")}),
    "mixed, with gaps and a class of one": pd.DataFrame(
        {
            "x": np.where(RNG.random(ROWS) < 0.3, np.nan, NUMBERS[:, 0]),
            "day": pd.date_range("2024-01-13", periods=ROWS, freq="3D"),
            "kind": RNG.choice(["p", "q", ""], ROWS),
            "label": ["alone", None, *RNG.choice(["a", "b"], ROWS - 2)],
        }
    ),
    "huge numbers as the outcome": pd.DataFrame({"on": RNG.choice(["yes", "no"], ROWS), "size": NUMBERS[:, 1] * 1e30}),
}
VIEWS = {"rank": "", "data": "", "inversions": "colour", "diagnose": "view", "design": "way", "predict": "new"}
VIEWS |= {"hcbr": "view", "accuracy": "on", "similar": "", "hardness": ""}
VALUES = {"The paper's table": "Balance Scale"}  # By label, where the two differ.


def every_view(app):
    for page, key in VIEWS.items():
        switch_page(app, page)
        groups = [group for group in app.get("button_group") if key and (group.key or "").split(":")[0] == key]
        assert app.exception or words(app, "error") or bool(groups) == bool(key), page
        yield page
        for view in groups[0].options[1:] if groups else []:
            app.button_group(groups[0].key).set_value(VALUES.get(view, view)).run()
            yield f"{page}: {view}"


@pytest.mark.parametrize("name", TABLES)
def test_each_view_gives_a_result_or_a_reason(name, tmp_path, monkeypatch, less_work):
    monkeypatch.chdir(tmp_path)
    TABLES[name].to_csv("table.csv", index=False)
    app, results = upload(open_page(), "table.csv", (tmp_path / "table.csv").read_bytes()), 0
    ran = set()
    for view in every_view(app):
        assert not app.exception, (view, app.exception[0].message)
        assert words(app) and not re.search(r"\b(nan|inf)\b", words(app), re.I), view
        results += not words(app, "error")
        for code in {code.value for code in app.code if "table.csv" in code.value} - ran:
            exec(code, {})
            ran.add(code)
    assert results > 12 and len(ran) > 8
