import numpy as np
import pandas as pd
import pytest
from dashboard import labelled, open_page, upload, words
from less_work import SUSPECTS_SAMPLE

from benchmarks.serving import settle
from coat_core.ui.diagnose import suspects


def two_groups(rows=120):
    """Row 11 has the wrong label."""
    random, y = np.random.default_rng(0), np.arange(rows) % 2
    frame = pd.DataFrame(
        {"id": [f"k{row:05}" for row in range(rows)], "x": (random.normal(size=rows) + 9 * y).round(3)}
    )
    y[10] = 1
    return frame.assign(z=random.normal(size=rows).round(3), label=np.array(["left", "right"])[y])


def press(app, label, tick=None):
    if tick is not None:
        app.session_state[next(table.key for table in app.dataframe if "Doubt" in table.value)] = {
            "selection": {"rows": tick}
        }
        app.run()
        app.session_state[next(table.key for table in app.dataframe if "Doubt" in table.value)] = {
            "selection": {"rows": tick}
        }
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception
    return words(app, "finding")


@pytest.mark.parametrize(
    "link",
    [
        {},
        {"target": "body_mass_g"},
        {"outcome": "Ordered classes", "measure": "gower"},
        {"features": "island"},
        {"data": "Iris", "measure": "mahalanobis"},
    ],
)
def test_it_opens_on_both_findings(link):
    app = open_page("diagnose", **link)
    assert len(words(app, "finding").splitlines()) == len(app.get("plotly_chart")) == 2
    assert not words(app, "error") and not words(app, "warning")


def test_edits_show_their_effect_survive_other_features_and_undo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    two_groups().to_csv("t.csv", index=False)
    app = upload(open_page("diagnose"), "t.csv", (tmp_path / "t.csv").read_bytes())
    assert "Of 120 rows, 1 may have the wrong 'label'." in words(app, "finding")
    finding = press(app, "Use the suggestion", tick=[0])
    assert "With 1 row relabelled" in finding and "optimistic" in words(app, "warning")

    exec(app.code[-1].value, names := {})
    assert names["cleaned"].loc[10, "label"] == "left"
    rate = names["cleaning"].rates(names["cases"], measure=names["advice"].measure)["rate"]
    assert finding.endswith(f"to {rate:.3f}.")
    assert names["effects"].headline in finding

    assert "With 1 row excluded," in press(app, "Exclude", tick=[0])
    app.sidebar.multiselect[0].unselect("z").run()
    assert "With 1 row relabelled" in press(app, "Undo")
    outcome = labelled(app.sidebar.selectbox, "Outcome")
    assert "Your edits were for another outcome" in words(outcome.select("x").run(), "info")
    labelled(app.sidebar.selectbox, "Outcome").select("label").run()
    assert "With" not in press(app, "Undo")


def test_a_number_can_be_typed_for_a_row():
    app = open_page("diagnose", target="body_mass_g")
    app.number_input[0].set_value(4321.5)
    assert "With 1 row relabelled" in press(app, "Apply", tick=[0])
    assert next(table.value for table in app.dataframe if "Edit" in table.value)["Edit"].iloc[0] == "now 4,321.5"


def test_a_long_table_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr(suspects, "_AT_FIRST", 100)
    app = upload(open_page("diagnose"), "t.csv", two_groups(300).to_csv(index=False))
    assert "sample of 100 of the 300 rows (seed 0)" in words(app, "info")
    next(toggle for toggle in app.toggle if toggle.label == "Check all 300 rows").set_value(True).run()
    assert "Of 300 rows, 1 may have" in words(app, "finding")


@pytest.mark.browser
def test_select_on_the_map_exclude_and_download_the_whole_table(visit, tmp_path):
    frame = two_groups(SUSPECTS_SAMPLE + 50)
    frame.to_csv(tmp_path / "t.csv", index=False)
    page = visit("/diagnose")
    page.locator("[data-testid=stSidebar] input[type=file]").set_input_files(tmp_path / "t.csv")
    page.get_by_text(f"Of {SUSPECTS_SAMPLE} rows").wait_for()
    settle(page)
    plot = page.locator("[class*=st-key-suspects-map] .nsewdrag")
    plot.scroll_into_view_if_needed()
    box = plot.bounding_box()
    page.mouse.move(box["x"] + 15, box["y"] + 15)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] - 15, steps=3)
    page.mouse.up()
    page.get_by_text("Selected on the map").wait_for()
    settle(page)
    page.locator("[class*=st-key-suspects-] .dvn-scroller").click(position={"x": 16, "y": 52})
    page.get_by_text("Ticked: 1.").wait_for()
    page.get_by_role("button", name="Exclude").click()
    page.get_by_text("With 1 row excluded").wait_for()
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the cleaned table").click()
    pd.testing.assert_frame_equal(pd.read_csv(download.value.path()), frame.drop(10).reset_index(drop=True))
