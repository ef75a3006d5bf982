"""Follow the advice on tables that played no part in its design, and score it on rows that it never saw.

python -m benchmarks.advice_gain [FILE.csv ...]

Each table is split twice into two thirds and a third. A file's outcome is its last column. "advised" is the score
of the advice's model, "held" how often its 90% ranges or plausible classes held the truth, and "far" the neighbours'
mean percentile by Gower's distance: near 0 they look like the query, and at 0.5 they are strangers.
"""

import sys
from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.data
from scipy.stats import rankdata
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.model_selection import train_test_split

import coat_core as cc
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import is_numeric
from coat_core.model.estimators import model_for
from coat_core.tables.datasets import DATASETS

MOST_ROWS = 15_000
SPLITS = 2
QUERIES_FOR_FAR = 300


def tables() -> Iterator[tuple[str, Cases]]:
    for path in sys.argv[1:]:
        table = cc.read_table(path)
        yield table.name, cc.select_cases(table, table.frame.columns[-1])
    if not sys.argv[1:]:
        for name in ("iris", "wine", "breast_cancer", "digits", "penguins", "diabetes"):
            yield name, cc.select_cases(cc.load_dataset(name), DATASETS[name].target)
        penguins = cc.load_dataset("penguins")
        yield "penguins: sex", cc.select_cases(penguins, "sex")
        yield "penguins: mass", cc.select_cases(penguins, "body_mass_g")
        yield "tips", cc.select_cases(plotly.data.tips(), "tip")
        yield (
            "gapminder",
            cc.select_cases(plotly.data.gapminder(), "lifeExp", features=["continent", "year", "pop", "gdpPercap"]),
        )


def follow(cases: Cases, seed: int) -> dict[str, float | str]:
    numeric = is_numeric(cases.outcome)
    y = cases.y.to_numpy(float) if numeric else cases.outcomes.codes
    train, test = train_test_split(np.arange(len(y)), test_size=1 / 3, random_state=seed)
    known, new = cases.X.iloc[train], cases.X.iloc[test]
    advice = cc.advise(
        known, y[train], outcome="numeric" if numeric else "class", score="r2" if numeric else "accuracy"
    )

    answers = advice.model.answer(new, y=y[test])
    plain = model_for("numeric" if numeric else "class", "euclidean:zscore", k=5)
    if not numeric:
        plain.set_params(class_weight=None)

    some = new[:QUERIES_FOR_FAR]
    nearest = cc.CaseFinder(advice.measure).fit(known.reset_index(drop=True)).nearest(some)["case"].to_numpy()
    percentiles = rankdata(cc.MeasureDistances("gower").fit(known).transform(some), axis=1) / len(train)
    coded = pd.get_dummies(cases.X, dtype=float).to_numpy()
    forest = RandomForestRegressor(max_features=0.33) if numeric else RandomForestClassifier()
    forest.set_params(random_state=0, n_jobs=-1)
    return {
        "outcome": "number" if numeric else "class",
        "rows": len(y),
        "advised": advice.model.score(new, y[test]),
        "promised": advice.score,
        "z-scores": plain.fit(known, y[train]).score(new, y[test]),
        "forest": forest.fit(coded[train], y[train]).score(coded[test], y[test]),
        "held": answers.coverage,
        "far": np.take_along_axis(percentiles, nearest.reshape(len(some), -1), axis=1).mean(),
    }


def main() -> bool:
    rows = [
        follow(cc.sample_cases(cases, MOST_ROWS), seed) | {"table": name}
        for name, cases in tables()
        for seed in range(SPLITS)
    ]
    by_table = pd.DataFrame(rows).groupby(["outcome", "table"]).mean()
    means = by_table.groupby("outcome").mean()
    print(by_table.round(3).to_string(), means.round(3).to_string(), sep="\n\n")
    print("Target: above z-scores, and within half a point of the forest or above it.")
    return bool(((means["advised"] > means["z-scores"]) & (means["advised"] >= means["forest"] - 0.005)).all())


if __name__ == "__main__":
    sys.exit(not main())
