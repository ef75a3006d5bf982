"""MeasureLearner beside scikit-learn's NCA: the rate and 5-NN score on held-out rows, and the time to fit.

    python -m benchmarks.learning [--repeats N] [--file FILE --target COLUMN] [--scale]

Both learn from the same 60% of the rows. NCA and the plain Euclidean baseline get standard scores, medians for gaps
and indicators for categories. NCA takes only classes, so it learns a numeric outcome as five quantile bins. `--file`
runs on a table of your own, and `--scale` times long and wide tables.
"""

import argparse
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import coat_core as cc
from coat_core.tables.datasets import DATASETS

BUILT_IN = ("penguins", "iris", "wine", "breast_cancer", "digits", "balance_scale", "monks_2", "moons", "diabetes")
Problem = tuple[str, pd.DataFrame, np.ndarray, str]


def from_table(table: Any, target: str) -> Problem:
    cases = cc.select_cases(table, target)
    numeric = cases.outcome == "numeric"
    return table.name, cases.X, cases.y.to_numpy(float if numeric else str), "numeric" if numeric else "class"


def problems() -> Iterator[Problem]:
    random = np.random.default_rng(0)
    for name in BUILT_IN:
        yield from_table(cc.load_dataset(name), DATASETS[name].target)
    for name, columns in (("wine", 20), ("rings", 10)):
        title, X, y, outcome = from_table(cc.load_dataset(name), DATASETS[name].target)
        noise = pd.DataFrame(random.normal(size=(len(y), columns)), X.index).add_prefix("noise ")
        yield f"{title} + {columns} noise columns", X.join(noise), y, outcome
    yield "Customers, mixed (generated)", *customers(4_000), "class"
    yield "120 × 1,000 (generated)", *wide(120, 1_000), "class"
    y = np.repeat(np.arange(100), 12)
    signal = 2 * random.normal(size=(100, 10))[y] + random.normal(size=(1_200, 10))
    mixed = np.hstack([signal, random.normal(0, 2.5, (1_200, 15))]) @ random.normal(size=(25, 25))
    yield "100 classes (generated)", pd.DataFrame(mixed), y, "class"
    values, y = datasets.make_classification(2_000, 50, n_informative=5, n_clusters_per_class=8, random_state=0)
    yield "16 clusters in noise (generated)", pd.DataFrame(values), y, "class"
    values, y = datasets.make_friedman1(1_500, 15, noise=1, random_state=0)
    yield "Friedman 1 (generated)", pd.DataFrame(values), y, "numeric"


def customers(rows: int) -> tuple[pd.DataFrame, np.ndarray]:
    """A long tail, categories, gaps and noise; about a quarter of the customers leave."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 4))).add_prefix("noise ")
    X["months"], X["spend"] = random.integers(72, size=rows), random.lognormal(4, 1.2, rows)
    for name, categories in (("plan", 3), ("payment", 4), ("region", 20), ("channel", 5)):
        X[name] = pd.Categorical(random.integers(categories, size=rows))
    risk = np.log(X["spend"]) - X["months"] / 20 + 2 * (X["plan"] == 0) + (X["payment"] == 1)
    X.loc[::17, "spend"] = np.nan
    return X, (risk + random.logistic(size=rows) > 4.8).to_numpy()


def wide(rows: int, columns: int) -> tuple[pd.DataFrame, np.ndarray]:
    values, y = np.random.default_rng(0).normal(size=(rows, columns)), np.arange(rows) % 2
    values[:, :10] += 1.2 * y[:, None]
    return pd.DataFrame(values), y


def standardiser() -> Any:
    return make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), make_column_selector(dtype_include="category")),
    )


def compare(X: pd.DataFrame, y: np.ndarray, outcome: str, seed: int) -> dict[tuple[str, str], float]:
    old, new, y_old, y_new = train_test_split(X.rename(columns=str), y, test_size=0.4, random_state=seed)
    numeric = outcome == "numeric"
    bins = pd.qcut(y_old, 5, labels=False, duplicates="drop") if numeric else y_old
    nca = NeighborhoodComponentsAnalysis(len(old) - 1 if X.shape[1] > len(old) else None, random_state=seed)
    figures = {}
    for name, model, taught in (
        ("plain", standardiser(), y_old),
        ("NCA", make_pipeline(standardiser(), nca), bins),
        ("ours", cc.MeasureLearner(outcome=outcome, random_state=seed), y_old),
    ):
        started = time.perf_counter()
        model.fit(old, taught)
        figures["seconds", name] = time.perf_counter() - started
        neighbours = (KNeighborsRegressor if numeric else KNeighborsClassifier)().fit(model.transform(old), y_old)
        figures["rate", name] = cc.complexity(model.transform(new), y_new, outcome=outcome).rate
        figures["5-NN", name] = neighbours.score(model.transform(new), y_new)
    return figures


def print_comparison(chosen: Iterator[Problem], repeats: int) -> None:
    rows = {
        name: pd.DataFrame([compare(X, y, outcome, seed) for seed in range(repeats)]).mean()
        for name, X, y, outcome in chosen
    }
    table = pd.DataFrame(rows).T
    table.columns = pd.MultiIndex.from_tuples(table.columns)
    table = table[["rate", "5-NN", "seconds"]].drop(columns=("seconds", "plain"))
    print(pd.concat([table, table.mean().to_frame("Mean").T]).to_string(float_format="{:.3f}".format))
    for figure, sign in (("rate", -1), ("5-NN", 1), ("seconds", -1)):
        lead = sign * (table[figure, "ours"].round(3) - table[figure, "NCA"].round(3))
        print(
            f"{figure}: ours is ahead on {(lead > 0).sum()}, level on {(lead == 0).sum()}, behind on {(lead < 0).sum()}"
        )


def print_scale() -> None:
    for X, y in (customers(7_000), customers(1_000_000), wide(200, 5_000)):
        started = time.perf_counter()
        cc.MeasureLearner().fit(X, y)
        fitted = time.perf_counter()
        cc.learn_measure(X, y)
        ranked = time.perf_counter() - fitted
        print(f"{len(X):,} × {X.shape[1]:,}: fit {fitted - started:.1f} s; learn, then rank {ranked:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--file")
    parser.add_argument("--target")
    parser.add_argument("--scale", action="store_true")
    args = parser.parse_args()
    cc.learn_measure(*customers(200))  # Loads the compiled kernels.
    if args.scale:
        print_scale()
    else:
        chosen = iter([from_table(cc.read_table(args.file), args.target)]) if args.file else problems()
        print_comparison(chosen, args.repeats)


if __name__ == "__main__":
    main()
