"""Follow the class in docs/teaching.md. Each test opens one row's links, does what it asks, and checks its claim.

A click or an edit is made here by opening the link that it gives. `test_lesson.py` makes real ones in a browser.
"""

import re
from itertools import product
from urllib.parse import parse_qs

import numpy as np
import pytest
from dashboard import open_page, words
from teaching import lab_chart, plotly_charts, press

import coat_core as cc
from benchmarks.serving import ROOT
from coat_core.experiments import lesson

GUIDE = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
LINKS = {
    title: (page, parse_qs(query))
    for title, page, query in re.findall(r"\[([^]]+)\]\(http://localhost:8501/(\w+)\?([^)]+)\)", GUIDE)
}


def follow(title, **changes):
    page, query = LINKS[title]
    app = open_page(page, **query | changes)
    assert not words(app, "(?:warning|error)")
    return app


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


def test_the_class_takes_45_minutes_and_each_of_its_links_is_followed_here():
    assert sum(map(int, re.findall(r"^\| (\d+) \|", GUIDE, re.M))) == 45
    source = (ROOT / "tests" / "ui" / "test_teaching_guide.py").read_text(encoding="utf-8")
    assert len(LINKS) > 10 and [title for title in LINKS if f'follow("{title}"' not in source] == []


def test_moving_the_anchor_ends_the_inversion():
    assert words(follow("One triple"), "finding").endswith("That is an inversion.")
    assert words(follow("One triple", cases=moved("A", 2, 4)), "finding").endswith("That is no inversion.")


def test_gamma_is_the_sum_of_the_sets_and_a_move_into_the_other_group_raises_it():
    cases = lesson.starting_cases()
    listed = re.findall(r"\((\w), (\w)\)", words(follow("An inversion set", case="H"), "finding"))
    assert listed and sorted(listed) == counted_by_hand(cases, "H")
    *terms, gamma = numbers(follow("Γ"))
    assert terms == [len(counted_by_hand(cases, letter)) for letter in cases.index] and sum(terms) == gamma
    assert numbers(follow("Γ", cases=moved("H", 2, 6)))[-1] > 2 * gamma


def test_the_wrong_label_has_the_tallest_bar():
    *terms, gamma = numbers(follow("One wrong label"))
    assert terms[1] > max(terms[:1] + terms[2:])
    mended = LINKS["One wrong label"][1]["cases"][0].replace("1.5*7.5*orange", "1.5*7.5*blue")
    assert numbers(follow("One wrong label", cases=mended))[-1] <= 0.1 * gamma


def test_the_buttons_build_the_worst_measure():
    gamma, ties, strict = numbers(app := follow("Ties"))
    assert 0 < ties == gamma - strict
    assert numbers(press(app, "Put all cases on one spot")) == [128, 128, 0]
    assert words(press(follow("Theorem 1"), "Build cases that attain Γmax"), "finding").endswith("attain it: Γ = 224.")
    assert words(press(follow("Theorem 2"), "Build cases that attain Γcls"), "finding").endswith("attain it: Γ = 128.")


def test_the_rate_and_the_bayes_error_rise_together():
    chart = lab_chart(follow("The overlap lab"))
    assert chart["shown"] == chart["frames"][0]
    for name in ("Rate", "Bayes error"):
        curve = chart["curves"][name]["y"]
        assert curve == sorted(curve) and curve[0] < 0.01 and curve[-1] > 0.4


def test_unequal_classes_lower_the_ratio_and_leave_the_rate_at_chance():
    even, _, _, unequal, _, _, rate = numbers(follow("Unequal classes"))
    assert unequal < even / 2 and rate == 0.5
    noise = lab_numbers(follow("pure noise at 95 to 5"))
    assert noise["Γ/Γmax"] < 0.06 and noise["Rate"] == pytest.approx(0.5, abs=0.1)


def test_on_rings_the_rate_is_near_chance_and_the_local_rate_is_not():
    rate, _, local = numbers(follow("Rings", cases=moved("H", 2, 6)))  # The student's move leaves the rings alone.
    assert (rate, local) == (pytest.approx(0.5, abs=0.05), 0)
    rings = lab_numbers(follow("in the lab"))
    assert rings["Rate"] == pytest.approx(0.5, abs=0.1) and rings["Local rate"] < rings["Rate"] - 0.2


def test_which_measures_notice_noise_and_rings():
    start = lab_numbers(follow("Γ beside N1, N3 and F1"))
    remark = lab_chart(follow("Γ beside N1, N3 and F1", irrelevant="10"))["shown"]["remark"]
    assert re.search(r"the rate rises by [\d.]+, N1 rises by [\d.]+, N3 rises by [\d.]+ and F1 barely moves", remark)
    rise = {
        name: now - start[name] for name, now in lab_numbers(follow("Γ beside N1, N3 and F1", shape="Rings")).items()
    }
    assert min(rise["Rate"], rise["F1"]) > 4 * max(rise["N1"], rise["N3"])


def test_only_the_rounding_lifts_the_curve_above_chance():
    app = follow("The paper's figures")
    chance = lab_chart(app)["curves"]["chance"]["y"][0]
    assert lab_numbers(app)["Γ/Γmax"] > chance + 0.05 and len(plotly_charts(app)) == 2
    app.toggle(key="exp").set_value(False).run()
    assert chance - 0.02 < lab_numbers(app)["Γ/Γmax"] <= chance


def test_proline_decides_the_unscaled_wine():
    wine = cc.select_cases(cc.load_dataset("wine"), "cultivar")
    raw, scaled = (cc.complexity(wine.X, wine.y, measure).gamma for measure in ("euclidean", "euclidean:zscore"))
    assert scaled < 0.7 * raw and cc.complexity(wine.X[["proline"]], wine.y).gamma == pytest.approx(raw, rel=0.1)
    said = words(follow("Wine, unscaled and scaled"))
    assert f"{raw:,}" in said and f"{scaled:,}" in said
    assert plotly_charts(follow("a numeric outcome"))


def test_a_rare_third_class_attracts_predictions_until_it_has_more_cases():
    app = follow("Prediction")
    *_, rare, everyone, share, by_nearest = numbers(app)
    assert "CoAT predicts green" in words(app, "finding") and (rare, everyone) == (2, 14) and share >= 3 * by_nearest
    *_, rare, everyone, smaller_share, _ = numbers(press(app, "Double the green cases"))
    assert (rare, everyone) == (4, 16) and smaller_share < share - 3


def test_of_two_classes_the_larger_usually_gains_ground():
    random, gains = np.random.default_rng(0), []
    for _ in range(10):
        cases = lesson.lesson_cases(zip(*random.uniform(0, 10, (2, 12)), "aaaaaaaabbbb", strict=True))
        base = lesson.explore_lesson(cases).base
        shares = lesson.plane_shares(base, lesson.added_inversions(base, lesson.grid_places()))
        gains.append(shares.loc["a", "coat"] > shares.loc["a", "nearest"])
    assert sum(gains) >= 8
