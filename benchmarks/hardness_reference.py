"""Write the reference values of the complexity profile. Every table ships with this package or its dependencies."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from plotly import data as plotly_data
from sklearn import datasets

import coat_core as cc
from coat_core.analysis.hardness.catalogue import ALL, DIGITS, REFERENCE_FILE
from coat_core.analysis.hardness.measuring import measure_all
from coat_core.analysis.hardness.rows import choose_rows
from coat_core.cases.cases import as_cases
from coat_core.files import write_file

BUILT_IN = [
    "penguins",
    "iris",
    "wine",
    "breast_cancer",
    "digits",
    "balance_scale",
    "monks_1",
    "monks_2",
    "moons",
    "rings",
]


def tables() -> Iterator[tuple[Any, ...]]:
    """Each table's name, X and y. The built-in tables are mostly easy, so some also serve with a harder outcome."""
    frames = {name: cc.load_dataset(name).frame for name in [*BUILT_IN, "diabetes"]}
    frames |= {"tips": plotly_data.tips(), "carshare": plotly_data.carshare()}
    frames["gapminder"] = plotly_data.gapminder().query("year == 2007")[["continent", "lifeExp", "pop", "gdpPercap"]]
    targets = [(name, frames[name].columns[-1]) for name in [*BUILT_IN, "diabetes"]]
    targets += [("penguins", "sex"), ("penguins", "island"), ("diabetes", "sex"), ("gapminder", "continent")]
    targets += [("tips", "smoker"), ("tips", "day")]
    targets += [("penguins", "body_mass_g"), ("iris", "petal width (cm)"), ("wine", "alcohol"), ("wine", "ash")]
    targets += [("breast_cancer", "mean smoothness"), ("diabetes", "bp"), ("tips", "tip"), ("gapminder", "lifeExp")]
    targets += [("carshare", "car_hours")]
    for name, target in targets:
        yield f"{name}: {target}", frames[name].drop(columns=target), frames[name][target]
    X, progression = frames["diabetes"].drop(columns="progression"), frames["diabetes"]["progression"]
    yield "diabetes: the worse half", X, progression > progression.median()
    yield "diabetes: the worst tenth", X, progression > progression.quantile(0.9)
    yield "Hastie's spheres", *datasets.make_hastie_10_2(1000, random_state=0)
    rare = datasets.make_classification(1000, 20, n_informative=5, weights=[0.95], flip_y=0.02, random_state=0)
    yield "generated, with a rare class", *rare
    yield "Friedman 1", *datasets.make_friedman1(500, noise=1.0, random_state=0)
    yield "Friedman 2", *datasets.make_friedman2(500, noise=125.0, random_state=0)


def reference_row(X: Any, y: Any) -> dict[str, Any]:
    rows = choose_rows(as_cases(X, y), "gower", seed=0, sample=None)
    values = measure_all(rows, lambda _: None).values
    rounded = {name: round(values[name], DIGITS) for name in ALL if name in values}
    return {"outcome": "classes" if rows.outcome.has_classes else "numeric", **rounded}


if __name__ == "__main__":
    values = pd.DataFrame({"table": name, **reference_row(X, y)} for name, X, y in tables())
    print(
        write_file(
            REFERENCE_FILE, values.sort_values("outcome", kind="stable").to_csv(index=False, lineterminator="\n")
        )
    )
