"""CoAT's speed beside NumPy, and its accuracy beside 5-NN and a random forest. Exits with 1 if a target is missed.

    python -m benchmarks.predict [speed] [accuracy] [--table FILE TARGET]...

Each --table joins the accuracy benchmark, by a sample of 1,000 rows if it is larger.
"""

import argparse
import contextlib
import io
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

import coat_core as cc
from benchmarks.engine import numpy_gamma
from benchmarks.timing import best_seconds, blobs, customers
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.sampling import sample_cases
from coat_core.cases.splits import folds
from coat_core.cli import main as coat_command
from coat_core.experiments.accuracy import figure_2
from coat_core.experiments.validation import neighbours_predict, score
from coat_core.measures import fit_measure
from coat_core.model.estimators import model_for
from coat_core.tables.datasets import DATASETS

LEAST_RATIO, MOST_FIGURE_SECONDS, LEAST_GAIN_ON_NEIGHBOURS = 1.5, 10, 0.03
MOST_NUMERIC_SECONDS, MOST_WIDE_SECONDS = 2, 5
MOST_ROWS = 1_000
PLAIN = "euclidean:zscore"


def speed() -> bool:
    X, y = blobs(6_000)
    numbers = X[:, 0] + X[:, 1] * X[:, 2]
    baseline = best_seconds(lambda: numpy_gamma(X[:5_000], y[:5_000]), 2)
    print(f"Fit on 5,000 rows and predict 1,000. One Γ of the 5,000 in NumPy takes {baseline:.2f} s.")
    ratios = []
    for kind, outcomes in (("class", y), ("numeric", numbers)):
        for measure, rule in (("euclidean", "paper"), ("euclidean", "calibrated"), ("auto", "calibrated")):
            seconds = best_seconds(partial(_fit_and_predict, model_for(kind, measure, rule), X, outcomes), 2)
            ratios.append(baseline / seconds)
            print(f"  {kind:8}{rule:11}{measure:10}{seconds:6.2f} s  {ratios[-1]:4.1f}×")
    model = cc.CoATClassifier("euclidean", "paper").fit(X[:5_000], y[:5_000])
    print(f"One query on stored distances: {best_seconds(lambda: model.predict(X[-1:]), 20) * 1e3:.1f} ms")
    print(f"Figure 2 in full: {(figure_seconds := best_seconds(figure_2, 2)):.1f} s")
    numeric = baseline / ratios[3]
    print(f"The paper's rule on a number: {numeric:.1f} s (target: {MOST_NUMERIC_SECONDS} s)")
    met = ratios[0] >= LEAST_RATIO and figure_seconds < MOST_FIGURE_SECONDS and numeric < MOST_NUMERIC_SECONDS
    return wide() and met


def wide() -> bool:
    """`coat predict` on 100 rows of 5,000 columns, in this process, beside a forest that pandas reads for."""
    X, y = blobs(100, columns=5_000, classes=2)
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stderr(io.StringIO()):
        table, output = f"{folder}/wide.csv", f"{folder}/predicted.csv"
        pd.DataFrame(X.round(3)).add_prefix("x").assign(y=y).to_csv(table, index=False)
        ours = best_seconds(lambda: coat_command(["predict", table, table, "--target", "y", "--output", output]), 2)
        forest = best_seconds(
            lambda: RandomForestClassifier().fit(pd.read_csv(table), y).predict(pd.read_csv(table)), 2
        )
    alone = best_seconds(lambda: cc.CoATClassifier().fit(X, y).predict(X), 2)
    print(f"coat predict on 100 × 5,000: {ours:.1f} s (target: {MOST_WIDE_SECONDS} s).")
    print(f"Our model alone takes {alone:.1f} s. Reading with pandas and a random forest take {forest:.1f} s.")
    return ours < MOST_WIDE_SECONDS


def _fit_and_predict(model: Any, X: np.ndarray, y: np.ndarray) -> None:
    model.fit(X[:5_000], y[:5_000]).predict(X[5_000:])


def problems(tables: list[list[str]]) -> Iterator[tuple[str, Cases]]:
    for name, dataset in DATASETS.items():
        if "text" not in (table := cc.load_dataset(name)).kinds.values():  # The forest cannot read text.
            yield name, cc.select_cases(table, dataset.target)
    yield "penguins' mass", cc.select_cases(cc.load_dataset("penguins"), "body_mass_g")
    for name, (X, y, kind) in _generated().items():
        yield name, as_cases(X, y, kind)
    for path, target in tables:
        table = cc.read_table(path)
        yield table.name, cc.select_cases(table, target)


def _generated() -> dict[str, tuple[Any, Any, str]]:
    def classes(rows: int, columns: int, **options: Any) -> tuple[Any, Any, str]:
        X, y = datasets.make_classification(rows, columns, random_state=7, **options)
        return X, y, "class"

    one_cluster, mixed = {"n_clusters_per_class": 1, "n_informative": 8}, customers(1_000)
    return {
        "mixed, with gaps": (mixed.drop(columns="left"), mixed["left"], "class"),
        "36 noisy columns": classes(600, 40, n_informative=4, n_redundant=0),
        "95/5 classes": classes(800, 10, n_informative=5, weights=[0.95]),
        "15 classes": classes(800, 12, n_classes=15, **one_cluster),
        "40 classes of 5": classes(200, 12, n_classes=40, class_sep=2, **one_cluster),
        "100 × 200": classes(100, 200, n_informative=5, n_redundant=10),
        "Friedman 1": (*datasets.make_friedman1(500, noise=1, random_state=7), "numeric"),
        "Friedman 2": (*datasets.make_friedman2(400, noise=50, random_state=7), "numeric"),
        "Friedman 3": (*datasets.make_friedman3(400, noise=0.1, random_state=7), "numeric"),
    }


def scores(cases: Cases) -> dict[str, float]:
    outcome, splits = cases.outcomes, folds(cases)
    tested = np.argsort(np.concatenate([test for _, test in splits]))

    def held_out(predict: Callable[[Cases, Cases], Any]) -> Any:
        return np.concatenate([predict(cases.take(train), cases.take(test)) for train, test in splits])[tested]

    def coat(measure: str, rule: str) -> Any:
        return held_out(lambda old, new: model_for(cases.outcome, measure, rule).fit(old.X, old.y).predict(new.X))

    def neighbours(old: Cases, new: Cases) -> Any:
        measure = fit_measure(PLAIN, old)
        return neighbours_predict(measure.space_of(old), old.outcomes, measure.space_of(new))

    forest = (RandomForestClassifier if outcome.has_classes else RandomForestRegressor)(random_state=0)
    indicators = pd.get_dummies(cases.X.select_dtypes(exclude="datetime")).reindex(range(cases.given_rows)).to_numpy()
    answers = {
        "paper's rule": coat(PLAIN, "paper"),
        "5-NN": held_out(neighbours),
        "calibrated": coat(PLAIN, "calibrated"),
        "forest": held_out(lambda old, new: forest.fit(indicators[old.rows], old.y).predict(indicators[new.rows])),
        "calibrated, auto": coat("auto", "calibrated"),
    }
    return {name: score(outcome, found) for name, found in answers.items()}


def accuracy(tables: list[list[str]]) -> bool:
    results: dict[str, dict[str, dict[str, float]]] = {"Accuracy": {}, "R²": {}}
    for name, cases in problems(tables):
        print(f"Cross-validating {name}", file=sys.stderr)
        results["R²" if cases.outcome == "numeric" else "Accuracy"][name] = scores(sample_cases(cases, MOST_ROWS))
    gains = []
    for title, rows in results.items():
        frame = pd.DataFrame(rows).T
        frame.loc["mean"] = frame.mean()
        print(f"\n{title}, five folds\n{frame.round(3).to_string()}")
        gains.append(frame["calibrated, auto"].iloc[-1] - frame["5-NN"].iloc[-1])
    return min(gains) >= LEAST_GAIN_ON_NEIGHBOURS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="speed|accuracy")
    parser.add_argument("--table", nargs=2, action="append", default=[], metavar=("FILE", "TARGET"))
    args = parser.parse_args()
    parts = {"speed": speed, "accuracy": lambda: accuracy(args.table)}
    if not set(args.parts) <= set(parts):
        parser.error("the parts are speed and accuracy")
    met = [parts[name]() for name in args.parts or parts]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
