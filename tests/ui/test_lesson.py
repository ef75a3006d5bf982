from itertools import product

import numpy as np
import pytest
from dashboard import open_page, switch_page, words

from coat_core import InputError, complexity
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
    assert np.array_equal(lesson.inversions_by_case(lesson.explore_lesson(cases).base)[["strict", "tied"]], expected)


@pytest.mark.parametrize("size", [3, 8, 13, 26])
def test_the_built_cases_attain_the_bounds(size):
    assert lesson.explore_lesson(lesson.theorem_1_cases(size)).counts.gamma == size**2 * (size - 1) / 2
    assert lesson.explore_lesson(lesson.theorem_2_cases(size)).counts.gamma == (size + size % 2) ** 3 / 4


def test_blind_labels_lower_the_ratio_but_not_the_rate():
    chance = lesson.chance_by_split(lesson.explore_lesson(lesson.starting_cases()).base)
    assert chance["rate"].tolist() == pytest.approx([0.5] * 4)
    assert chance["gamma_over_max"].iloc[[0, -1]].tolist() == pytest.approx([48 / 224, 21 / 224], abs=0.005)


def test_the_rings_are_near_chance_with_perfect_neighbours():
    curve = lesson.explore_lesson(lesson.ring_cases()).breakdown().horizons["rate"]
    assert (curve.iloc[1], round(curve.iloc[-1], 1)) == (0, 0.5)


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


@pytest.mark.parametrize("cases", [None, *AWKWARD])
def test_every_step_shows_a_finding_and_two_charts(cases):
    app = open_page("lesson", **({"cases": AWKWARD[cases]} if cases else {}))
    for number, step in enumerate(STEPS, 1):
        assert not app.exception
        assert (app.subheader[0].value, len(app.get("plotly_chart"))) == (step.title, 2)
        assert words(app, "finding") and "nan" not in words(app, "finding")
        if number < len(STEPS):
            press(app, "Next")


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_the_sum_is_the_librarys_gamma():
    cases = lesson.starting_cases()
    expected = complexity(cases[["x", "y"]], cases["outcome"])
    terms = " + ".join(map(str, expected.per_case))
    assert words(open_page("lesson", step="3"), "finding") == f"Γ = {terms} = {expected.gamma}."


def test_a_build_lasts_for_its_step_and_then_gives_the_readers_cases_back():
    app = press(open_page("lesson", step="5", cases=AWKWARD["numbers"]), "Build cases that attain Γmax")
    assert "attain it: Γ = 50." in words(app, "finding")
    assert "These outcomes are numbers" in words(press(app, "Next"), "finding")
    assert AWKWARD["numbers"] in app.query_params["cases"]
    assert "attain it: Γ = 54." in words(press(app, "Build cases that attain Γcls"), "finding")


def test_the_readers_cases_outlast_a_visit_to_another_page():
    app = open_page("lesson", cases=AWKWARD["fewest"])
    before = words(app, "finding")
    app.query_params.clear()
    assert words(switch_page(switch_page(app, "overlap"), "lesson"), "finding") == before


def test_a_wrong_link_falls_back_with_a_note():
    app = open_page("lesson", step="12", cases="1*2", case="Z")
    assert all(part in words(app, "warning") for part in ("step=12", "cases=1*2", "case=Z"))
    assert words(app, "finding") == words(open_page("lesson"), "finding")


def test_cases_of_one_class_are_explained_and_can_be_put_right():
    app = open_page("lesson", cases="1*1*a~2*2*a~3*3*a")
    assert "Change an outcome" in words(app, "error")
    assert words(press(app, "Start again"), "finding")
