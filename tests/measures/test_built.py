import numpy as np
import pandas as pd
import pytest

import coat_core as cc
from coat_core import ColumnRule

SIZES = ["small", "medium", "large", "huge"]


def steps(a, b):
    return abs(SIZES.index(a) - SIZES.index(b))


@pytest.mark.parametrize(
    ("column", "rule", "difference"),
    [
        ("spend", ColumnRule("linear", span=25.5), lambda a, b: min(abs(a - b) / 25.5, 1)),
        ("spend", ColumnRule("threshold", tolerance=5), lambda a, b: round(abs(a - b), 2) > 5),
        ("noise", ColumnRule("relative"), lambda a, b: abs(a - b) / (abs(a) + abs(b))),
        ("hour", ColumnRule("equal"), lambda a, b: a != b),
        ("hour", ColumnRule("cyclic", period=24), lambda a, b: min(abs(a - b), 24 - abs(a - b)) / 12),
        ("joined", ColumnRule("linear", span=365), lambda a, b: min(abs((a - b).days) / 365, 1)),
        ("size", ColumnRule("ordered", order=SIZES), lambda a, b: steps(a, b) / 3),
        ("size", ColumnRule("cyclic", order=SIZES), lambda a, b: min(steps(a, b), 4 - steps(a, b)) / 2),
        (
            "colour",
            ColumnRule("table", pairs={("red", "orange"): 0.2}),
            lambda a, b: 0.2 if {a, b} == {"red", "orange"} else a != b,
        ),
    ],
)
def test_each_comparison_is_its_definition(shop, distances, column, rule, difference):
    X = shop[0][[column]].assign(other=np.arange(360) % 2 * 1.0).head(60)
    measure = cc.build_measure(X, {column: rule, "other": 3})

    def expected(a, b):
        other = abs(a[1] - b[1])
        return other if pd.isna(a[0]) or pd.isna(b[0]) else (difference(a[0], b[0]) + 3 * other) / 4

    rows = list(X.itertuples(index=False))
    np.testing.assert_allclose(distances(measure, X), [[expected(a, b) for b in rows] for a in rows], atol=1e-12)


def test_without_rules_it_is_gower(shop):
    X, _, fate = shop
    assert cc.complexity(X, fate, cc.build_measure(X)).gamma == cc.complexity(X, fate, "gower").gamma


def test_a_gap_of_exactly_the_tolerance_is_the_same(distances):
    X = pd.DataFrame({"x": [0.1, 0.4, 0.7, 1.0]})
    found = distances(cc.build_measure(X, {"x": ColumnRule("threshold", tolerance=0.3)}), X)
    assert not np.diag(found, 1).any() and np.diag(found, 2).all()


def test_new_rows_need_only_the_columns_with_weight_and_may_hold_new_categories(shop, distances):
    X = shop[0]
    measure = cc.build_measure(X, dict.fromkeys(X, 0) | {"size": ColumnRule("ordered", order=SIZES)})
    new = pd.DataFrame({"size": ["large", "huge", "odd", "odd", None]})
    np.testing.assert_allclose(distances(measure, new)[[0, 2], :4], [[0, 1 / 3, 1, 1], [1, 1, 0, 0]])
    assert measure.notes_on(new)[-1] == "1 missing cell in 'size'. 'hand-built' skips them."


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"spent": 1}, "Did you mean 'spend'"),
        ({"spend": -1}, "'spend' needs a weight"),
        ({"spend": float("nan")}, "'spend' needs a weight"),
        ({"spend": ColumnRule("ordered", order=[1])}, "for numbers the choices are"),
        ({"hour": ColumnRule("cyclic")}, "needs period="),
        ({"hour": ColumnRule("cyclic", period=0)}, "above 0"),
        ({"hour": ColumnRule("linear", period=3)}, "takes no period="),
        ({"size": ColumnRule("ordered", order=["small"])}, "leaves 'large', 'medium' out"),
        ({"size": ColumnRule("ordered", order=[*SIZES, "small"])}, "twice"),
        ({"size": ColumnRule("ordered", order=3)}, "a list of its categories"),
        ({"colour": ColumnRule("table", pairs={("red", "blu"): 0.5})}, "Did you mean 'blue'"),
        ({"colour": ColumnRule("table", pairs={("red", "blue"): 2})}, "from 0 to 1"),
        ({"colour": ColumnRule("table", pairs={("red", "red"): 0.1})}, "to itself"),
        ({"colour": ColumnRule("table", pairs={("red", "blue"): 0.1, ("blue", "red"): 0.2})}, "two differences"),
        (dict.fromkeys(["spend", "size", "hour", "colour", "joined", "noise"], 0), "Every column"),
    ],
)
def test_refusals(shop, rules, reason):
    with pytest.raises(cc.InputError, match=reason):
        cc.build_measure(shop[0], rules)
