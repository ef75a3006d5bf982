import math
from itertools import product

import numpy as np
import pandas as pd
import pytest
from drawings import ANSWERS

import coat_core as cc
from coat_core.experiments.playground import CHALLENGES, PRESETS, Drawing, read_link, two_columns, write_link
from coat_core.experiments.playground.link import from_words

AWKWARD_NAMES = ("<b>a</b> & b", "50% #1?", "é=ü+", " ")


@pytest.mark.parametrize("p", [1, 2, 3.33, math.inf])
def test_gamma_is_that_of_the_measure_whose_unit_circle_is_stretched_and_turned(p):
    drawing = PRESETS["slanted"].changed(cases=PRESETS["slanted"].cases[::9], stretch=2.5, angle=30, p=p, anchor=None)
    places = np.array([x + 1j * y for x, y, _ in drawing.cases])
    gaps = (places[:, None] - places) / np.exp(1j * np.radians(30))
    distances = np.linalg.norm([gaps.real / 2.5, gaps.imag], ord=p, axis=0)
    codes = [code for _, _, code in drawing.cases]
    triples = product(range(len(codes)), repeat=3)
    expected = sum(codes[i] != codes[a] == codes[j] and distances[a, i] <= distances[a, j] for a, i, j in triples)
    assert drawing.complexity().gamma == expected > 0


@pytest.mark.parametrize("name", CHALLENGES)
def test_each_challenge_starts_unsolved_and_has_an_answer(name):
    challenge = CHALLENGES[name]
    assert not challenge.solved_by(challenge.start)
    assert challenge.solved_by(read_link(write_link(ANSWERS[name]))), challenge.check(ANSWERS[name])
    assert not challenge.solved_by(Drawing(()))


def test_erasing_the_stray_case_is_not_moving_it():
    start = CHALLENGES["one-move"].start
    erased = start.changed(cases=start.cases[:1] + start.cases[2:])
    assert erased.complexity().gamma == 0 and not CHALLENGES["one-move"].solved_by(erased)


def test_a_link_holds_all_of_a_drawing():
    cases = [(0, 10, 3), (10, 0, 0), *((at / 100, 9.99, at % 4) for at in range(298))]
    full = Drawing(cases, 2.5, 170, math.inf, AWKWARD_NAMES, ("a&b", "y"), 299, ("nearest",), "halve")
    for drawing in (full, *PRESETS.values()):
        assert read_link(f"http://localhost:8501/playground?{write_link(drawing)}") == drawing
    assert len(write_link(full)) < 2_000


def test_a_link_of_the_first_version_still_opens():
    assert read_link("drawing=1.3.GQyAPoAB-j6D").cases == ((1, 2, 0), (2.5, 0, 1), (10, 10, 3))


@pytest.mark.parametrize(
    ("key", "word", "reason"),
    [
        ("drawing", "1.3.GQyAPoAB", "cut short"),
        ("drawing", "1.301." + "AAAA" * 301, "up to 300 cases"),
        ("drawing", "1.1.____", "Case 1 needs"),
        ("drawing", "2.0.", "not a drawing"),
        ("stretch", "0", "from 1 to 16"),
        ("angle", "nan", "from 0 to 180"),
        ("p", "two", "must be a number"),
        ("anchor", "136", "one of the 135 cases"),
        ("challenge", "halv", "Did you mean 'halve'"),
        ("classes", "alone", "4 different names"),
        ("regions", "all", "'paper'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_part_of_a_link_is_named_and_its_default_is_used(key, word, reason):
    drawing, (fault,) = from_words({key: [word]})
    assert drawing == PRESETS["slanted"] and fault.startswith(f"{key}=") and reason in fault and len(fault) < 150
    with pytest.raises(cc.InputError, match=reason):
        read_link(f"{key}={word}")


def test_two_columns_fill_the_square_and_each_change_has_a_note():
    penguins = cc.select_cases(cc.load_dataset("penguins"), "species")
    drawing, notes = two_columns(penguins, "bill_length_mm", "body_mass_g")
    frame = drawing.frame
    assert frame[["bill_length_mm", "body_mass_g"]].agg(["min", "max"]).to_numpy().tolist() == [[0.4] * 2, [9.6] * 2]
    assert len(frame) == 300 and frame.groupby("class")["body_mass_g"].mean().idxmax() == "Gentoo"
    assert [part for part in ("2 rows with a gap", "300 of the 342", "2,700 to 6,300") if part not in str(notes)] == []
    with pytest.raises(cc.InputError, match="no column of numbers 'island'"):
        two_columns(penguins, "island", "body_mass_g")


@pytest.mark.parametrize(
    ("outcome", "sizes", "note"),
    [
        ([f"{'long ' * 20}{label}" for label in "aaaabbbccdde"], [4, 3, 2, 3], "pooled"),
        ([0.5, 1.5, *[9.5] * 10], [2, 10], "cut in two at 1.5"),
    ],
)
def test_any_outcome_becomes_at_most_four_classes(outcome, sizes, note, tmp_path):
    pd.DataFrame({"a": np.arange(12) / 7, "b": [1.5, 2.5] * 6, "y": outcome}).to_csv(tmp_path / "t.csv", index=False)
    kind = "class" if isinstance(outcome[0], str) else "numeric"
    drawing, notes = two_columns(cc.select_cases(cc.read_table(tmp_path / "t.csv"), "y", outcome=kind), "a", "b")
    assert np.bincount([code for _, _, code in drawing.cases]).tolist() == sizes and note in notes[-1]
