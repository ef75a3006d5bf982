from itertools import product

import numpy as np
import pytest
from browsing import pick, saved_png, shows
from dashboard import open_page, switch_page, words
from teaching import canvas_data, canvas_shows, click_cell, drag, in_address, on_canvas, on_first_screen, press

from benchmarks.serving import CANVAS, settle
from coat_core import InputError, complexity, rank_measures
from coat_core.experiments import lesson
from coat_core.ui.lesson.steps import STEPS

AWKWARD = {
    "numbers": "1*1*3.5~2*9*-1~4*4*10~4*4*3.5~0*10*7",
    "fewest": "0*0*a~0*0*b~10*10*a",
    "many classes": "~".join(f"{k % 10}*{k // 3}*c{k % 13}" for k in range(26)),
}


def test_the_split_into_strict_and_tied_matches_a_loop_over_triples():
    cases = lesson.tied_cases()
    points, labels = cases[["x", "y"]].to_numpy(), cases["outcome"].to_numpy()
    squares, expected = ((points[:, None] - points) ** 2).sum(axis=2), np.zeros((8, 2), int)
    for a, i, j in product(range(8), repeat=3):
        if labels[i] != labels[a] == labels[j]:
            expected[a] += [squares[a, i] < squares[a, j], squares[a, i] == squares[a, j]]
    assert np.array_equal(lesson.inversions_by_case(lesson.explore_lesson(cases))[["strict", "tied"]], expected)


@pytest.mark.parametrize("size", [3, 8, 13, 26])
def test_the_built_cases_attain_the_bounds(size):
    assert lesson.explore_lesson(lesson.theorem_1_cases(size)).counts.gamma == size**2 * (size - 1) / 2
    assert lesson.explore_lesson(lesson.theorem_2_cases(size)).counts.gamma == (size + size % 2) ** 3 / 4


def test_blind_labels_lower_the_ratio_but_not_the_rate():
    chance = lesson.chance_by_split(lesson.explore_lesson(lesson.starting_cases()))
    assert chance["rate"].tolist() == pytest.approx([0.5] * 4)
    assert chance["gamma_over_max"].iloc[[0, -1]].tolist() == pytest.approx([48 / 224, 21 / 224], abs=0.005)


@pytest.mark.parametrize("cases", [lesson.starting_cases(), lesson.cases_from_text(AWKWARD["numbers"])])
def test_added_inversions_are_differences_of_gamma(cases):
    explorer = lesson.explore_lesson(cases)
    for outcome, added in lesson.added_inversions(explorer.base, np.array([[4.0, 4.0]])).iloc[0].items():
        grown = lesson.lesson_cases([*cases.to_numpy(), (4, 4, outcome)])
        assert added == lesson.explore_lesson(grown).counts.gamma - explorer.counts.gamma


def test_cases_survive_a_link():
    for cases in (lesson.ring_cases(), lesson.theorem_1_cases(26), *map(lesson.cases_from_text, AWKWARD.values())):
        assert lesson.cases_from_text(lesson.cases_to_text(cases)).equals(cases)


@pytest.mark.parametrize("last", ["", "1*2", "11*2*a", "nan*2*a", "x*2*a", "1*2*", "1*2*<b>"])
def test_a_wrong_case_is_refused_by_its_letter(last):
    with pytest.raises(InputError, match="Case C"):
        lesson.cases_from_text(f"1*1*a~2*2*b~{last}")


@pytest.mark.parametrize("cases", AWKWARD)
def test_every_step_shows_a_finding_the_canvas_and_a_chart(cases):
    app = open_page("lesson", cases=AWKWARD[cases])
    for number, step in enumerate(STEPS, 1):
        if step.cases:
            press(app, "Try your cases")
        assert not app.exception
        assert (app.subheader[0].value, len(app.get("plotly_chart"))) == (step.title, 1)
        assert canvas_data(app)["step"] == f"cases{number}"
        assert words(app, "finding") and "nan" not in words(app, "finding")
        if number < len(STEPS):
            press(app, "Next")


def test_the_readers_cases_outlast_a_visit_to_another_page():
    app = open_page("lesson", cases=AWKWARD["fewest"])
    before = words(app, "finding")
    assert words(switch_page(switch_page(app, "overlap"), "lesson"), "finding") == before


def test_a_wrong_link_falls_back_with_a_note():
    app = open_page("lesson", step="12", cases="1*2", case="Z")
    assert all(part in words(app, "warning") for part in ("step=12", "cases=1*2", "case=Z"))
    assert words(app, "finding") == words(open_page("lesson"), "finding")


def test_cases_of_one_class_are_explained_and_can_be_put_right():
    app = open_page("lesson", cases="1*1*a~2*2*a~3*3*a")
    assert "Relabel or add a case" in words(app, "error") and canvas_data(app)
    assert words(press(app, "Start again"), "finding")


def test_one_outcome_has_one_spelling():
    assert lesson.cases_from_text("1*1*Blue~2*2*blue~3*3*1.0~4*4*1")["outcome"].tolist() == ["blue", "blue", "1", "1"]


def test_two_numbers_are_bounded_as_classes_and_more_are_not():
    app = open_page("lesson", step="6", cases="5*5*0~5*5*0~5*5*1~5*5*1")
    assert words(app, "finding") == "Γcls = 4³ / 4 = 16. These cases attain it: Γ = 16."
    assert "their Γ of 24 may pass Γcls" in words(open_page("lesson", step="6", cases="5*5*1~5*5*2~5*5*4~5*5*8"))


def test_a_step_brings_its_own_cases_and_gives_the_students_back_also_after_a_reload():
    app = open_page("lesson", step="8", cases=AWKWARD["numbers"])
    assert words(app, "finding") == words(open_page("lesson", step="8"), "finding")
    app = press(open_page("lesson", step="5", cases=AWKWARD["numbers"]), "Build cases that attain Γmax")
    reloaded = open_page("lesson", **app.query_params)
    assert "attain it: Γ = 50." in words(reloaded, "finding")
    assert "These outcomes are numbers" in words(press(reloaded, "Next"), "finding")
    assert set(reloaded.query_params) == {"step", "cases"} and AWKWARD["numbers"] in reloaded.query_params["cases"]


def test_doubling_the_green_cases_keeps_the_students_edits():
    edited = lesson.rare_class_cases()
    edited.loc["A"] = [0.5, 0.2, "green"]
    edited.loc["B", "x"] = 2.5
    app = press(open_page("lesson", step="9", cases9=lesson.cases_to_text(edited)), "Double the green cases")
    doubled = lesson.cases_from_text(open_page("lesson", **app.query_params).query_params["cases9"])
    assert doubled.iloc[:14].equals(edited) and doubled["outcome"].iloc[14:].tolist() == ["green"] * 3


def test_six_separated_points_are_told_why_their_knn_score_is_0():
    X, y = [[1, 1], [1, 2], [2, 1], [8, 8], [8, 9], [9, 8]], list("aaabbb")
    found, reason = complexity(X, y), "A class of 3 rows or fewer has too few to be a majority"
    assert (found.gamma, found.knn_score) == (0, 0) and reason in found.notes[0]
    assert reason in str(rank_measures(X, y, ["euclidean"]).verdict)
    assert complexity([*X, [2, 2], [9, 9]], [*y, "a", "b"]).notes == []


def shows_gamma(page, cases):
    shows(page, f"= {complexity(cases[['x', 'y']], cases['outcome']).gamma}.")


def type_in_table(page, line, share, text):
    click_cell(page, 0, line, share, clicks=2)
    page.locator("#portal textarea").fill(text)
    page.keyboard.press("Enter")


@pytest.mark.browser
def test_the_table_explains_what_it_refuses_or_changes_and_the_link_follows_it(visit):
    page, cases = visit("/lesson?step=3&case=H", charts=False), lesson.starting_cases()
    page.get_by_text("Type the cases in a table").click()
    type_in_table(page, 0, 0.4, "12")
    shows(page, "Case A needs an x from 0 to 10, such as 2.5, not '12'.", ".coat-warning")
    type_in_table(page, 0, 0.4, "2")
    cases.loc["A", "x"] = 2
    shows_gamma(page, cases)
    type_in_table(page, 4, 0.85, "Blue")
    cases.loc["E", "outcome"] = "blue"
    shows_gamma(page, cases)
    shows(page, "'Blue' is read as 'blue'.", ".coat-info")

    for line in (2, 6):  # The anchor H becomes G, and is then deleted itself.
        click_cell(page, 0, line, share=0.05)
        page.keyboard.press("Delete")
        shows_gamma(page, cases := cases.drop(cases.index[line]))
        page.wait_for_url(lambda url, line=line: "case=G" in url if line == 2 else "case=" not in url)
    click_cell(page, 0, line=6, share=0.5)
    cases.loc["new"] = [5.0, 5.0, "blue"]
    shows_gamma(page, cases)
    page.reload()
    shows_gamma(page, cases)
    assert not page.locator(".coat-warning").count()

    page.get_by_text("Type the cases in a table").click()
    page.locator(".st-key-step").get_by_text("1", exact=True).click()
    pick(page, "Intruder", "E")
    click_cell(page, 0, line=1, share=0.05)
    page.keyboard.press("Delete")
    page.wait_for_url(lambda url: "intruder=D" in url)


@pytest.mark.browser
def test_on_a_projector_each_step_fits_and_a_moved_case_outlasts_build_reload_and_back(visit):
    page, cases = visit("/lesson?present=true", size=(1024, 768)), lesson.starting_cases()
    cases.loc["F", ["x", "y"]] = [1.0, 6.0]
    drag(page, (8, 2), (1, 6), release=False)
    canvas_shows(page, "gamma", str(complexity(cases[["x", "y"]], cases["outcome"]).gamma))
    assert "cases=" not in page.url
    page.mouse.up()
    assert in_address(page, "case") == "F"
    assert in_address(page, "cases") == lesson.cases_to_text(cases)
    for number, step in enumerate(STEPS, 1):
        shows(page, step.title, "h3")
        if number == 5:
            page.get_by_role("button", name=step.build[0]).click()
            assert in_address(page, "cases5")
            page.reload()
            shows(page, "attain it: Γ = 224.")
        settle(page)
        assert on_first_screen(page, ".st-key-lesson-steps", ".coat-finding", CANVAS, ".st-key-step-chart")
        if number == 2:  # F now has four intruders, which is the longest table that these cases can have.
            assert page.locator(".stTable tbody tr").count() == 4 and on_first_screen(page, ".stTable")
        if number == 9:
            drag(page, (7.5, 9.5), (9.5, 0.5))
            shows(page, "CoAT predicts orange")
            assert (in_address(page, "x"), in_address(page, "y")) == ("9.5", "0.5")
        if number < len(STEPS):
            page.get_by_role("button", name="Next", exact=True).click()
    page.go_back()
    shows(page, "two nearest neighbours, it is 0.000.")
    page.evaluate("history.go(-5)")
    shows_gamma(page, cases)


@pytest.mark.browser
def test_quick_edits_on_the_canvas_all_count_and_undo_takes_them_back(visit):
    page, cases = visit("/lesson?step=3"), lesson.starting_cases()
    page.get_by_role("button", name="green", exact=True).click()
    for x in (1, 3, 5):  # Each comes before the server has answered the last.
        page.mouse.click(*on_canvas(page, x, 1))
    page.get_by_role("button", name="Erase").click()
    page.mouse.click(*on_canvas(page, 4, 5))
    changed = lesson.lesson_cases([*cases.to_numpy()[1:], *((x, 1, "green") for x in (1, 3, 5))])
    shows_gamma(page, changed)
    assert in_address(page, "cases") == lesson.cases_to_text(changed)
    for _ in range(4):
        page.get_by_role("button", name="Undo", exact=True).click()
    shows_gamma(page, cases)
    assert saved_png(page) == "step-chart.png"
