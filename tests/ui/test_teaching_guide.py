"""Follow the class in docs/teaching.md. Each row's check opens its links, does what it asks, and tests its claim.

A drag is made here by opening the link that it gives. `test_lesson.py` and `test_playground.py` make real ones.
"""

import math
import re
from itertools import product
from urllib.parse import parse_qs

import numpy as np
import pytest
from dashboard import open_page, words
from drawings import ANSWERS
from teaching import lab_chart, plotly_charts, press, shown_drawing

from benchmarks.serving import ROOT
from coat_core.experiments import lesson
from coat_core.experiments.playground import CHALLENGES, lowest_gamma

GUIDE = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
LINK = re.compile(r"\[([^]]+)\]\(http://localhost:8501/(\w+)\?([^)]+)\)")
ROWS = {LINK.search(row)[1]: row for row in re.findall(r"^\| \d+ \|.*", GUIDE, re.M)}
CHECKS = {}


def checks(first_link):
    """Mark the check of the row that starts with this link."""
    return lambda check: CHECKS.setdefault(first_link, check)


def test_the_class_takes_45_minutes_and_no_check_is_left_over():
    assert sum(int(row.split("|")[1]) for row in ROWS.values()) == 45
    assert set(CHECKS) <= set(ROWS)


@pytest.mark.parametrize("row", ROWS)
def test_each_row_keeps_its_promise_and_has_all_its_links_followed(row):
    links = {title: (page, parse_qs(query)) for title, page, query in LINK.findall(ROWS[row])}
    followed = set()

    def follow(title, **changes):
        page, query = links[title]
        followed.add(title)
        app = open_page(page, **query | changes)
        assert not words(app, "(?:warning|error)")
        return app

    CHECKS[row](follow)
    assert followed == set(links)


def numbers(app):
    """The numbers in the page's finding."""
    return [float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", words(app, "finding"))]


def lab_numbers(app):
    shown = lab_chart(app)["shown"]["numbers"]
    return {name: float(text.rstrip("%")) / (100 if "%" in text else 1) for name, text in shown.items()}


def moved(letter, x, y):
    cases = lesson.starting_cases()
    cases.loc[letter, ["x", "y"]] = [x, y]
    return lesson.cases_to_text(cases)


def counted_by_hand(cases, anchor):
    distance, same = (
        np.hypot(cases.x - cases.x[anchor], cases.y - cases.y[anchor]),
        cases.outcome == cases.outcome[anchor],
    )
    return [(i, j) for i, j in product(cases.index[~same], cases.index[same]) if distance[i] <= distance[j]]


def can_be_solved(drawing):
    challenge = CHALLENGES[drawing.challenge]
    return not challenge.solved_by(drawing) and challenge.solved_by(ANSWERS[drawing.challenge])


@checks("One triple")
def moving_the_anchor_ends_the_inversion(follow):
    assert words(follow("One triple"), "finding").endswith("That is an inversion.")
    assert words(follow("One triple", cases=moved("A", 2, 4)), "finding").endswith("That is no inversion.")


@checks("An inversion set")
def gamma_is_the_sum_of_the_sets_and_a_move_into_the_other_group_raises_it(follow):
    cases = lesson.starting_cases()
    listed = re.findall(r"\((\w), (\w)\)", words(follow("An inversion set"), "finding"))
    assert listed and sorted(listed) == counted_by_hand(cases, "H")
    *terms, gamma = numbers(follow("Γ"))
    assert terms == [len(counted_by_hand(cases, letter)) for letter in cases.index] and sum(terms) == gamma
    assert numbers(follow("Γ", cases=moved("H", 2, 6)))[-1] > 2 * gamma


@checks("Two wrong labels")
def the_wrong_labels_have_the_largest_halos(follow):
    drawing = shown_drawing(follow("Two wrong labels"))
    wrong = {at for at, case in enumerate(drawing.cases) if case != ANSWERS["wrong-labels"].cases[at]}
    assert set(np.argsort(drawing.complexity().per_case)[-2:]) == wrong and can_be_solved(drawing)


@checks("Theorem 2's bound")
def one_spot_attains_both_bounds(follow):
    assert can_be_solved(shown_drawing(follow("Theorem 2's bound")))
    assert len({case[:2] for case in ANSWERS["theorem-2"].cases}) == 1
    gamma, ties, strict = numbers(app := follow("ties"))
    assert 0 < ties == gamma - strict
    assert numbers(press(app, "Put all cases on one spot")) == [128, 128, 0]
    assert words(press(follow("Theorem 1"), "Build cases that attain Γmax"), "finding").endswith("attain it: Γ = 224.")


@checks("Slanted classes")
def a_stretch_along_the_classes_removes_most_inversions(follow):
    drawing = shown_drawing(follow("Slanted classes"))
    found = lowest_gamma(drawing)
    assert found.complexity().gamma < drawing.complexity().gamma / 5 and abs(found.angle - 38) < 10


@checks("A noisy axis")
def the_stretch_helps_far_more_than_the_shape(follow):
    for title, angle in (("A noisy axis", 90), ("unequal scales", 0)):
        drawing = shown_drawing(follow(title))
        gamma = drawing.complexity().gamma
        assert all(drawing.changed(p=p).complexity().gamma > 0.8 * gamma for p in (1, math.inf))
        assert drawing.changed(stretch=16, angle=angle).complexity().gamma < gamma / 3


@checks("Rings")
def on_rings_the_rate_is_near_chance_and_the_nearest_case_is_right(follow):
    drawing = shown_drawing(follow("Rings"))
    assert (drawing.complexity().rate, drawing.nearest_score()) == (pytest.approx(0.5, abs=0.05), 1)
    rate, _, local = numbers(follow("the local rate", cases=moved("H", 2, 6)))  # That move leaves the rings alone.
    assert (rate, local) == (pytest.approx(0.5, abs=0.05), 0)


@checks("Unequal classes")
def unequal_classes_lower_the_ratio_and_leave_the_rate_at_chance(follow):
    even, _, _, unequal, _, _, rate = numbers(follow("Unequal classes"))
    assert unequal < even / 2 and rate == 0.5
    noise = lab_numbers(follow("pure noise at 95 to 5"))
    assert noise["Γ/Γmax"] < 0.06 and noise["Rate"] == pytest.approx(0.5, abs=0.1)


@checks("The overlap lab")
def the_rate_and_the_bayes_error_rise_together_and_only_rounding_passes_chance(follow):
    chart = lab_chart(follow("The overlap lab"))
    assert chart["shown"] == chart["frames"][0]
    for name in ("Rate", "Bayes error"):
        curve = chart["curves"][name]["y"]
        assert curve == sorted(curve) and curve[0] < 0.01 and curve[-1] > 0.4
    app = follow("the paper's figures")
    chance = lab_chart(app)["curves"]["chance"]["y"][0]
    assert lab_numbers(app)["Γ/Γmax"] > chance + 0.05 and len(plotly_charts(app)) == 2
    app.toggle(key="exp").set_value(False).run()
    assert chance - 0.02 < lab_numbers(app)["Γ/Γmax"] <= chance


@checks("Prediction")
def a_rare_third_class_attracts_predictions_until_it_has_more_cases(follow):
    app = follow("Prediction")
    *_, rare, everyone, share, by_nearest = numbers(app)
    assert "CoAT predicts green" in words(app, "finding") and (rare, everyone) == (2, 14) and share >= 3 * by_nearest
    *_, rare, everyone, smaller_share, _ = numbers(press(app, "Double the green cases"))
    assert (rare, everyone) == (4, 16) and smaller_share < share - 3


@checks("One move")
def the_homework_can_be_done(follow):
    assert all(can_be_solved(shown_drawing(follow(title))) for title in ("One move", "Halve Γ", "Fool the rate"))


def test_of_two_classes_the_larger_usually_gains_ground():
    random, gains = np.random.default_rng(0), []
    for _ in range(10):
        cases = lesson.lesson_cases(zip(*random.uniform(0, 10, (2, 12)), "aaaaaaaabbbb", strict=True))
        base = lesson.explore_lesson(cases).base
        shares = lesson.plane_shares(base, lesson.added_inversions(base, lesson.grid_places()))
        gains.append(shares.loc["a", "coat"] > shares.loc["a", "nearest"])
    assert sum(gains) >= 8
