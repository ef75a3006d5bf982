"""HCBR beside its slides' table and beside logistic regression, and its growth with the number of rows.

    python -m benchmarks.hcbr [FOLDER] [--skip-growth]

FOLDER holds the eight public tables that docs/hcbr.md lists, each as NAME.csv or NAME.csv.gz with the label last.
Without it, only growth is measured, on generated rows. Exits with 1 if growth is not close to linear.
"""

import argparse
import sys
import time
import tracemalloc
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from benchmarks.timing import best_seconds
from coat_core.experiments.hcbr.scores import SCORES, seven_scores
from coat_core.hcbr import HCBRClassifier

SIZES = (25_000, 50_000, 100_000, 175_000, 250_000)
MOST_EXPONENT = 1.25


class Published(NamedTuple):
    positive: list[str]
    passes: int
    bins: int | None
    memory: bool
    scores: tuple[float, ...]


# Quemy's slides (2018), in the order of SCORES. They do not name the positive class: these fit their recall and F1.
SLIDES = {
    "adult": Published(["<=50K"], 1, 5, False, (0.8206, 0.8832, 0.6233, 0.8808, 0.6290, 0.8820, 0.5081)),
    "audiology": Published([], 125, None, False, (0.9947, 1.0, 0.9875, 0.9917, 1.0, 0.9957, 0.9896)),
    "breast": Published(["malignant"], 1, None, False, (0.9696, 0.9691, 0.9676, 0.9479, 0.9844, 0.9575, 0.9344)),
    "heart": Published(["absent"], 1, None, False, (0.8577, 0.8695, 0.8437, 0.8699, 0.8531, 0.8653, 0.7178)),
    "mushrooms": Published(["poisonous"], 30, None, False, (1.0,) * 7),
    "phishing": Published(["legitimate"], 5, None, True, (0.9605, 0.9680, 0.9514, 0.9615, 0.9590, 0.9647, 0.9199)),
    "skin": Published(["skin"], 1, None, True, (0.9865, 0.9608, 0.9932, 0.9736, 0.9898, 0.9672, 0.9587)),
    "splice": Published(["N"], 1, None, False, (0.9443, 0.9478, 0.9398, 0.9450, 0.9441, 0.9463, 0.8884)),
}
AUDIOLOGY_NEGATIVE = ["normal_ear", "cochlear_unknown"]


def read_task(path: Path, name: str) -> tuple[pd.DataFrame, np.ndarray]:
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
    labels = frame.iloc[:, -1]
    positive = ~labels.isin(AUDIOLOGY_NEGATIVE) if name == "audiology" else labels.isin(SLIDES[name].positive)
    if positive.nunique() < 2:
        sys.exit(f"{path}: the last column must spell its labels as docs/hcbr.md lists them.")
    return frame.iloc[:, :-1], positive.to_numpy()


def scores_of(X: pd.DataFrame, y: np.ndarray, published: Published) -> pd.DataFrame:
    """Means over ten stratified folds, as in the slides."""
    folds: dict[str, list[pd.Series]] = {}
    for train, test in StratifiedKFold(10, shuffle=True, random_state=0).split(X, y):
        known, new = X.iloc[train], X.iloc[test]
        model = HCBRClassifier(published.passes, published.bins, published.memory).fit(known, y[train])
        answers = {"ours": model.predict(new)}
        if published.memory:
            answers["ours, no memory"] = model.decision_function(new) > 0
        logistic = LogisticRegression(max_iter=1000).fit(model.incidence(known), y[train])
        answers["logistic, same atoms"] = logistic.predict(model.incidence(new))
        for source, answered in answers.items():
            folds.setdefault(source, []).append(seven_scores(y[test], answered, positive=True))
    means = {source: pd.DataFrame(scores).mean() for source, scores in folds.items()}
    return pd.DataFrame({"slides": pd.Series(published.scores, list(SCORES)), **means}).T


def published_table(folder: Path) -> None:
    tables = {}
    for name, published in SLIDES.items():
        paths = [path for path in (folder / f"{name}.csv", folder / f"{name}.csv.gz") if path.exists()]
        if paths:
            tables[name] = scores_of(*read_task(paths[0], name), published)
        else:
            print(f"{name}: no {name}.csv or {name}.csv.gz in {folder}", file=sys.stderr)
    if not tables:
        sys.exit("None of the eight tables was found.")
    print(pd.concat(tables).to_string(float_format="{:.4f}".format), end="\n\n")


def generated_rows(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Ten columns of 50 codes each, and a noisy class."""
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 50, (rows, 10))
    return pd.DataFrame(codes).add_prefix("column "), rng.normal(size=50)[codes].sum(axis=1) > rng.normal(size=rows)


def costs(rows: int) -> dict[str, float]:
    seconds = partial(best_seconds, clock=time.process_time)
    X, y = generated_rows(rows)
    model = HCBRClassifier(bins=None).fit(X, y)
    logistic = make_pipeline(OneHotEncoder(), LogisticRegression(max_iter=300))
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "fit s": seconds(partial(model.fit, X, y)),
        "predict s": seconds(partial(model.predict, X)),
        "fit peak MB": peak / 1e6,
        "logistic fit + predict s": seconds(lambda: logistic.fit(X, y).predict(X), repeats=1),
    }


def growth_is_linear() -> bool:
    table = pd.DataFrame([costs(rows) for rows in SIZES], index=pd.Index(SIZES, name="rows"))
    exponents = table.apply(lambda cost: np.polyfit(np.log(SIZES), np.log(cost), 1)[0])
    table.loc["exponent"] = exponents
    print("Growth on generated rows of ten atoms (CPU time; an exponent of 1 is linear)")
    print(table.to_string(float_format="{:.3f}".format))
    return bool(exponents.iloc[:3].max() <= MOST_EXPONENT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--skip-growth", action="store_true")
    arguments = parser.parse_args()
    if arguments.folder:
        published_table(arguments.folder)
    return 0 if arguments.skip_growth or growth_is_linear() else 1


if __name__ == "__main__":
    sys.exit(main())
