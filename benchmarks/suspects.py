"""How many planted mistakes `suspect_cases` puts first, beside two usual ways of finding them.

    python -m benchmarks.suspects [--repeats N] [--scale]

5% of the outcomes are spoiled. The score is the share of spoiled rows among as many top rows. The baselines are ten
nearest neighbours and a random forest, both out of sample on standard scores. `--scale` times long and wide tables.
"""

import argparse
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import RandomForestRegressor
from sklearn.neighbors import NearestNeighbors

import coat_core as cc
from coat_core.analysis.diagnosis.suspects import WRONG_LABEL, WRONG_NUMBER
from coat_core.tables.datasets import DATASETS

SPOILED = 0.05
Problem = tuple[str, pd.DataFrame, np.ndarray, str]


def built_in(name: str) -> tuple[pd.DataFrame, np.ndarray]:
    cases = cc.select_cases(cc.load_dataset(name), DATASETS[name].target)
    return cases.X.reset_index(drop=True), cases.y.to_numpy()


def problems() -> Iterator[Problem]:
    random = np.random.default_rng(0)
    for name in ("penguins", "iris", "wine", "breast_cancer", "digits", "balance_scale", "monks_1", "moons", "rings"):
        yield name, *built_in(name), "class"
    X, y = built_in("wine")
    yield "wine + 50 noise columns", X.join(pd.DataFrame(random.normal(size=(len(y), 50))).add_prefix("n")), y, "class"
    X, y = built_in("moons")
    yield "moons + 10 noise columns", X.join(pd.DataFrame(random.normal(size=(len(y), 10))).add_prefix("n")), y, "class"
    X, y = built_in("breast_cancer")
    yield "breast_cancer, 20% gaps", X.mask(random.random(X.shape) < 0.2), y, "class"
    X, y = datasets.make_classification(1500, 12, n_informative=5, weights=[0.92], flip_y=0, random_state=0)
    yield "92 to 8 imbalance", pd.DataFrame(X * np.logspace(-3, 5, 12)), y, "class"
    X, y = datasets.make_blobs(1200, 6, centers=60, cluster_std=2.2, random_state=0)
    yield "60 classes", pd.DataFrame(X), y, "class"
    X, y = random.normal(size=(150, 2000)), np.arange(150) % 2
    X[:, :20] += y[:, None]
    yield "150 rows, 2,000 columns", pd.DataFrame(X), y, "class"
    yield "diabetes", *built_in("diabetes"), "numeric"
    X, y = built_in("penguins")
    X = X.assign(species=pd.Categorical(y)).dropna(subset="body_mass_g").reset_index(drop=True)
    yield "penguins' mass", X.drop(columns="body_mass_g"), X["body_mass_g"].to_numpy(), "numeric"
    X, y = datasets.make_friedman1(800, 15, noise=1.0, random_state=0)
    yield "Friedman 1", pd.DataFrame(X), y, "numeric"
    X = pd.DataFrame({"area": random.lognormal(4, 0.7, 800), "town": pd.Categorical(random.integers(8, size=800))})
    prices = X["area"] * 1.4 ** X["town"].astype(int) * random.lognormal(7, 0.15, 800)
    yield "skewed prices", X, prices.to_numpy(), "numeric"


def spoil(y: np.ndarray, kind: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Give some rows another class, or the number of a row at least a quarter of the way along the order."""
    random, spoiled = np.random.default_rng(seed), y.copy()
    rows = random.choice(len(y), round(SPOILED * len(y)), replace=False)
    ranks = pd.Series(y).rank(pct=True).to_numpy()
    for row in rows:
        others = np.unique(y[y != y[row]]) if kind == "class" else y[np.abs(ranks - ranks[row]) > 0.25]
        spoiled[row] = random.choice(others)
    return spoiled, rows


def baselines(X: pd.DataFrame, y: np.ndarray, kind: str) -> list[np.ndarray]:
    """The rows in order of suspicion, for the neighbours and for the forest."""
    numbers = X.select_dtypes("number")
    scores = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    points = pd.get_dummies(scores.join(X.drop(columns=numbers.columns))).to_numpy(float)
    targets = pd.get_dummies(y).to_numpy(float) if kind == "class" else y[:, None]
    near = NearestNeighbors(n_neighbors=10).fit(points).kneighbors(return_distance=False)
    share = "sqrt" if kind == "class" else 0.5
    forest = RandomForestRegressor(max_features=share, oob_score=True, random_state=0).fit(points, targets.squeeze())
    guesses = targets[near].mean(axis=1), forest.oob_prediction_.reshape(targets.shape)
    return [np.argsort(-((targets - guess) ** 2).sum(axis=1), kind="stable") for guess in guesses]


def score(X: pd.DataFrame, y: np.ndarray, kind: str, seed: int) -> dict[str, float]:
    spoiled, rows = spoil(y, kind, seed)
    found = cc.suspect_cases(X, spoiled, outcome=kind)
    orders = zip(["ours", "10-NN", "forest"], [found.index, *baselines(X, spoiled, kind)], strict=True)
    flagged = found.index[found["kind"].isin([WRONG_LABEL, WRONG_NUMBER])]
    return {name: np.isin(order[: len(rows)], rows).mean() for name, order in orders} | {
        "flags that are right": np.isin(flagged, rows).mean() if len(flagged) else np.nan,
        "mistakes flagged": np.isin(rows, flagged).mean(),
    }


def time_large_tables() -> None:
    for rows, columns in ((3_000, 20), (100_000, 20), (1_000_000, 10), (200, 5_000), (2_000, 5_000)):
        X = np.random.default_rng(0).normal(size=(rows, columns))
        y = X[:, 0] + X[:, 1] > 0
        for call in (cc.suspect_cases, cc.column_effects):
            start = time.perf_counter()
            call(X, y)
            print(f"{call.__name__}, {rows:,} × {columns:,}: {time.perf_counter() - start:.1f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", action="store_true")
    args = parser.parse_args()
    if args.scale:
        return time_large_tables()
    scores = {
        name: pd.DataFrame([score(X, y, kind, seed) for seed in range(args.repeats)]).mean()
        for name, X, y, kind in problems()
    }
    table = pd.DataFrame(scores).T
    table.loc["mean"] = table.mean()
    return print(table.round(2).to_string())


if __name__ == "__main__":
    main()
