"""The speed of the paper's rule beside NumPy, and of a loaded model beside scikit-learn. Exits with 1 on a miss.

python -m benchmarks.predict
"""

import contextlib
import io
import sys
import tempfile
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import NearestNeighbors

import coat_core as cc
from benchmarks.engine import numpy_gamma
from benchmarks.timing import best_seconds, blobs, customers
from coat_core.cli import main as coat_command
from coat_core.experiments.accuracy import figure_2
from coat_core.model.estimators import model_for
from coat_core.model.file import model_bytes

LEAST_RATIO = 1.5
MOST_FIGURE_SECONDS = 10
MOST_NUMERIC_SECONDS = 2
MOST_WIDE_SECONDS = 5
MOST_SECONDS_A_ROW = 0.02
MOST_TIMES_BRUTE = 2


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
    return ratios[0] >= LEAST_RATIO and figure_seconds < MOST_FIGURE_SECONDS and numeric < MOST_NUMERIC_SECONDS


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


def loaded_model() -> bool:
    """One row, and 1,000 beside a brute-force search for as many neighbours on the same coordinates."""
    frame = customers(101_000)
    known, new = frame[:100_000], frame[100_000:].drop(columns="left").dropna()
    model = cc.load_model(model_bytes(cc.advise(known, "left").model))
    one = best_seconds(lambda: model.answer(new[:1]), 20)
    many = best_seconds(lambda: model.answer(new))
    points, queries = (model.measure_.coordinates(rows) for rows in (known, new))
    search = NearestNeighbors(n_neighbors=model.vote_.voters, algorithm="brute").fit(points)
    brute = best_seconds(lambda: search.kneighbors(queries))
    print(f"A loaded model of 100,000 cases, with {points.shape[1]} coordinates and {model.vote_.voters} voters:")
    print(f"  one row    {one * 1e3:5.1f} ms (target: under {MOST_SECONDS_A_ROW * 1e3:.0f} ms)")
    print(
        f"  {len(new):,} rows {many:5.2f} s, {many / brute:.1f}× scikit-learn's {brute:.2f} s",
        f"(target: {MOST_TIMES_BRUTE}×)",
    )
    return one < MOST_SECONDS_A_ROW and many <= MOST_TIMES_BRUTE * brute


if __name__ == "__main__":
    sys.exit(not all([loaded_model(), speed(), wide()]))
