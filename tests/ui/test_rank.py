import re
from functools import cache, partial

import generated
import numpy as np
import pandas as pd
import pytest
from browsing import main_text, shows, upload_file
from dashboard import labelled, npy, open_page, switch_page, upload, words
from less_work import all_stock
from teaching import plotly_charts

import coat_core as cc
from benchmarks.serving import settle
from benchmarks.timing import customers
from coat_core.measures import fit_measure
from coat_core.ui.measures import Picked
from coat_core.ui.rank import ranking
from coat_core.validation import selection
from coat_core.validation.held_out import FOLDS, held_out

TABLE = customers(120)[["option 0", "option 1", "months", "monthly", "left"]]
CSV = TABLE.to_csv(index=False)


@cache
def expected_headline(content, target="left"):
    return cc.advise(cc.read_table(content.encode()), target).headline


def ranking_shown(app):
    return next(table.value for table in app.dataframe if "share_of_bound" in table.value)


def measures_shown(app):
    return next(table.value for table in app.dataframe if "score" in table.value)


def with_full_ranking(app):
    app.session_state["full-ranking"] = True
    return app.run()


def map_scores(app):
    return re.findall(r'coat-number">(.*?)<', "".join(element.proto.body for element in app.get("html")))


def test_it_opens_on_two_maps_with_their_scores_and_counts_no_ranking(monkeypatch):
    monkeypatch.setattr(ranking, "ranked", None)
    app = open_page()
    assert words(app, "finding").startswith("Compare rows ") and len(app.get("plotly_chart")) == 2
    raw, advised = (int(score.rstrip("%")) for score in map_scores(app))
    assert raw + 10 <= advised and f"accuracy of {advised}%" in words(app, "finding")
    listed = measures_shown(app)
    assert listed["words"].iloc[0].startswith("★") and "euclidean" in set(listed["measure"]) and listed["gamma"].all()


def test_the_list_of_measures_starts_with_the_leaders_and_can_show_all(monkeypatch):
    monkeypatch.setattr(selection, "stock_candidates", all_stock)
    app = upload(open_page(), "all.csv", TABLE[:60].to_csv(index=False))
    listed = measures_shown(app)
    assert len(measures_shown(labelled(app.toggle, "Show all").set_value(True).run())) > 20 > len(listed)


def test_measures_are_shown_in_words_and_keep_their_names_in_the_link_and_the_table():
    app = open_page(data="Iris", measures=["cosine:rank", "gower"])
    assert sorted(plotly_charts(app)[-1]["layout"]["yaxis"]["ticktext"]) == [
        "Cosine distance<br>on ranks",
        "Gower's distance",
    ]
    assert not re.search("[a-z]:[a-z]", " ".join(labelled(app.multiselect, "Measures").options))
    assert app.query_params["measures"] == sorted(ranking_shown(app)["measure"]) == ["cosine:rank", "gower"]


def test_the_offered_python_gives_the_pages_numbers(tmp_path, monkeypatch):
    name = 'it\'s "mine".csv'
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(CSV)
    app = upload(open_page(), name, CSV)
    labelled(app.sidebar.selectbox, "Outcome").select("option 1").run()
    labelled(app.sidebar.selectbox, "Treat it as").select("ordered").run()
    labelled(app.sidebar.multiselect, "From low").set_value(["no", "basic", "full"])
    labelled(app.sidebar.multiselect, "The columns").set_value(["months", "left"])
    labelled(app.selectbox, "Cases that vote").set_value(3)
    labelled(app.selectbox, "Score").select("balanced_accuracy")
    labelled(app.number_input, "Weight of ` full").set_value(2.0).run()
    labelled(with_full_ranking(app).multiselect, "Measures").set_value(["gower", "cosine:rank"])
    with_full_ranking(app)
    names = {}
    exec(app.code[0].value, names)
    assert names["ranking"].outcome == "ordered" and list(names["cases"].X) == ["months", "left"]
    assert names["ranking"].frame["gamma"].tolist() == ranking_shown(app)["gamma"].tolist()
    assert names["advice"].headline == words(app, "finding") and names["advice"].k == 3
    assert names["advice"].model.class_weight == {"no": 1, "basic": 1, "full": 2}
    assert map_scores(app) == [f"{side.score:.0%}" for side in names["maps"].sides]


def test_the_advices_options_reach_every_page_and_its_link():
    app = open_page(data="Moons", k="3", score="balanced_accuracy")
    labelled(app.number_input, "Answer").set_value(20).run()
    link = dict(switch_page(app, "design").query_params)
    assert link == {"data": "Moons", "voters": "3", "scored_by": "balanced_accuracy", "threshold": "upper|0.2"}
    assert words(open_page("design", **link), "finding") == words(app, "finding")
    assert "k=3, score='balanced_accuracy', threshold={'upper': 0.2}" in app.code[-1].value
    assert not words(labelled(app.sidebar.selectbox, "Outcome").select("x").run(), "error")


def test_the_choice_survives_a_page_switch():
    app = upload(open_page(), "mine.csv", CSV)
    labelled(app.sidebar.selectbox, "Outcome").select("monthly").run()
    switch_page(switch_page(app, "lesson"), "rank")
    assert words(app, "finding") == expected_headline(CSV, "monthly")


def test_a_refused_upload_keeps_the_last_good_table():
    app = upload(upload(open_page(), "good.csv", CSV), "bad.csv", "")
    assert "Still showing good.csv" in words(app, "error")
    assert words(app, "finding") == expected_headline(CSV)


@pytest.mark.parametrize("content", ["x,label\n1,a\n2,a\n3,a\n4,a\n", "x,label\n1,a\n2,b\n", "label\na\nb\na\nb\n"])
def test_a_table_with_no_usable_outcome_says_why_and_the_last_one_stays_open(content):
    app = upload(upload(open_page(), "good.csv", CSV), "bad.csv", content)
    assert "open with no outcome" in words(app, "info") and not words(app, "finding")
    labelled(app.sidebar.selectbox, "Table").select("good.csv").run()
    assert words(app, "finding") == expected_headline(CSV)


def test_uploads_that_differ_in_one_cell_share_no_result():
    changed = TABLE.copy()
    changed.loc[60, "monthly"] = 5000
    app = open_page()
    tables = (table.to_csv(index=False) for table in (TABLE, changed))
    gammas = [measures_shown(upload(app, "same.csv", table))["gamma"].sum() for table in tables]
    assert gammas[0] != gammas[1]
    assert "'species'" in words(open_page(), "finding")


def test_another_data_set_resets_the_choices():
    app = open_page(data="Iris", target="petal width (cm)")
    assert "petal width" in words(app, "finding") and not words(app, "warning")
    labelled(app.sidebar.selectbox, "Table").select("Wine").run()
    assert "'cultivar'" in words(app, "finding") and not words(app, "error")


def test_a_wrong_link_falls_back_with_a_note():
    app = open_page(data="Narnia", measures=["gower", "nonsense"])
    assert "data=Narnia" in words(app, "warning") and "nonsense" in words(app, "warning")
    assert "'species'" in words(app, "finding")


def test_a_sample_is_stated_and_every_row_can_be_used(monkeypatch):
    monkeypatch.setattr(ranking, "rank_cases", partial(ranking.rank_cases, time_budget=0.001))
    app = upload(open_page(), "big.csv", customers(1200)[TABLE.columns].to_csv(index=False))
    assert "of the 1,200 rows (seed 0)" in words(with_full_ranking(app), "info")
    labelled(app.toggle, "Use every row").set_value(True)
    assert not words(with_full_ranking(app), "info") and "exact=True" in app.code[0].value


@pytest.mark.browser
def test_upload_read_the_verdict_and_download_the_table(visit, tmp_path):
    (tmp_path / "mine.csv").write_text(CSV)
    page = visit("/", charts=False)
    page.set_input_files("input[type=file]", tmp_path / "mine.csv")
    page.get_by_text(expected_headline(CSV)).wait_for()
    settle(page)
    assert page.inner_text(".coat-finding") == expected_headline(CSV)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the model").click()
    expected = cc.advise(cc.read_table(CSV.encode()), "left").model
    assert cc.load_model(download.value.path()).answer(TABLE).frame.equals(expected.answer(TABLE).frame)
    assert "holds the table's 120 rows" in main_text(page)
    page.get_by_text("The full ranking").click()
    settle(page)  # The button moves while the fold opens and its chart is drawn, so an early click can miss it.
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the ranking").click()
    assert f"Its name is {pd.read_csv(download.value.path())['measure'][0]}," in main_text(page)


@pytest.mark.browser
def test_tables_have_no_unguarded_export_the_python_can_be_copied_and_the_next_question_keeps_the_link(visit):
    page = visit("/?data=Wine", charts=False)
    page.get_by_text("How well each class is predicted").click()
    table = page.get_by_test_id("stDataFrame").first
    table.hover()
    table.locator('[aria-label="Search"]').wait_for()
    export = table.locator('[aria-label="Download as CSV"]')
    assert export.count() == 1 and not export.is_visible()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_text("Python that reproduces this").click()
    page.get_by_test_id("stCode").hover()
    page.get_by_test_id("stCode").get_by_role("button").click()
    assert "cc.advise_cases(" in page.evaluate("navigator.clipboard.readText()")
    page.get_by_role("link", name="Where does it break?").click()
    page.get_by_role("heading", name="Inversions").wait_for()
    assert "'cultivar'" in main_text(page) and page.url.endswith("/inversions?data=Wine")


def test_an_outcome_of_dates_is_guessed_to_be_a_number():
    days = pd.DataFrame({"size": [day / 4 for day in range(30)], "due": pd.date_range("2024-01-13", periods=30)})
    app = upload(open_page(), "due.csv", days.to_csv(index=False))
    labelled(app.sidebar.selectbox, "Outcome").select("due").run()
    assert "1 feature · outcome 'due', a number" in words(app, "aside")


def visits():
    """Four rows a patient, whose outcome no column predicts but `billed`, which is known only afterwards."""
    random, who = np.random.default_rng(0), np.repeat(np.arange(30), 4)
    frame = pd.DataFrame(random.normal(size=(30, 4))[who] + random.normal(0, 0.05, (120, 4)), columns=list("abcd"))
    frame["pulse"] = np.where(np.arange(120) % 15, random.integers(60, 90, 30)[who], -200)
    return frame.round(3).assign(patient=[f"P{i}" for i in who], billed=who % 2, ill=np.where(who % 2, "yes", "no"))


@pytest.mark.browser
def test_each_doubt_is_fixed_in_one_click_and_other_pages_follow_the_advice(visit):
    page = visit("/", size=(1280, 800))
    assert sum(page.locator(".js-plotly-plot").first.bounding_box()[side] for side in ("y", "height")) < 800
    upload_file(page, "visits.csv", visits().to_csv(index=False))
    for doubt, fix in (("'billed' alone tells 'ill'", "Leave them out"),):
        shows(page, doubt, ".coat-warning")
        settle(page)
        page.get_by_role("button", name=fix).click()
    shows(page, "Nothing was found that predicts 'ill' on rows of a new 'patient'")
    settle(page)
    assert not page.locator(".coat-warning").count()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the measure").click()
    assert cc.load_measure(download.value.path()).columns == [*"abcd", "pulse"]
    page.get_by_role("link", name="Where does it break?").click()
    shows(page, "grouped by 'patient'", ".st-key-subject")
    page.get_by_role("button", name="Ignore these groups").click()
    page.get_by_role("button", name="Notice groups again").wait_for()
    assert "grouped by" not in main_text(page)


def test_noticed_groups_hold_on_every_page_until_one_click_undoes_them(monkeypatch):
    monkeypatch.setitem(held_out.__kwdefaults__, "count", FOLDS)  # With fewer, a row can lose all of its group.
    app = upload(open_page(), "visits.csv", visits().drop(columns=["billed", "pulse"]).to_csv(index=False))
    honest = words(app, "finding")
    assert honest.startswith("Nothing was found") and "'patient' looks like a group" in words(app, "info")
    assert labelled(app.sidebar.selectbox, "Group").value == "patient (noticed)"
    labelled(app.button, "Ignore these groups").click().run()
    assert "accuracy of 100%" in words(app, "finding") and "You chose to ignore groups" in words(app, "warning")
    assert labelled(app.sidebar.selectbox, "Group").value == "(none)" and "groups=False" in app.code[0].value
    labelled(switch_page(app, "design").button, "Notice groups again").click().run()
    assert "grouped by 'patient'" in words(app) and words(switch_page(app, "rank"), "finding") == honest


def test_a_faint_group_is_offered_and_one_click_applies_it():
    app = upload(open_page(), "visits.csv", generated.visits(patients=10, each=16).to_csv(index=False))
    assert "'who' may be a group" in words(app, "info") and "grouped by" not in words(app)
    labelled(app.button, "Make it the group").click().run()
    assert labelled(app.sidebar.selectbox, "Group").value == "who" and "may be a group" not in words(app, "info")


@pytest.mark.parametrize("signal", [1, 20])
def test_of_two_embeddings_the_noise_is_not_named_and_the_text_stays_a_feature(signal):
    messages = cc.load_dataset("help_desk").frame[::2]
    random = np.random.default_rng(0)
    good = signal * np.eye(6)[pd.factorize(messages["topic"])[0]] + random.normal(0, 0.3, (90, 6))
    app = upload(open_page(), "messages.csv", messages.to_csv(index=False))
    app.main.file_uploader[0].set_value([npy("noise.npy", random.normal(size=(90, 300))), npy("good.npy", good)]).run()
    headline = words(app, "finding").splitlines()[0]
    assert "'good'" in headline and "noise" not in headline
    assert "message" in labelled(app.sidebar.multiselect, "The columns").value


def test_time_is_applied_and_an_unused_text_is_offered():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 4)).cumsum(axis=0), columns=[*"abc", "level"])
    frame.insert(0, "log", [f"the reading on day {day} was taken by hand" for day in range(150)])
    app = upload(open_page(), "walk.csv", frame.to_csv(index=False))
    assert "later rows" in words(app, "finding") and "series in time" in words(app, "info")
    labelled(app.button, "Compare this text").click().run()
    assert "holds text" not in words(app) and "'log'" in app.code[0].value


def test_an_own_measure_that_does_not_fit_leaves_the_ranking():
    app = open_page(data="Iris", measures="gower")
    foreign = fit_measure("gower", cc.select_cases(TABLE, "left"))
    app.session_state["_own_measures"] = {"mine": Picked("mine", foreign, "key", "")}
    labelled(app.run().multiselect, "Measures").set_value(["mine", "gower"]).run()
    assert "'mine' was made for another table" in words(app, "warning")
    assert ranking_shown(app)["measure"].tolist() == ["gower"]


def test_a_table_too_small_for_advice_keeps_its_ranking():
    app = upload(open_page(), "tiny.csv", "x,label\n1,a\n2,a\n3,a\n7,b\n8,b\n9,b\n")
    assert "lowest inversion rate for 'label'" in words(app, "finding") and "takes 10 rows" in words(app, "info")
