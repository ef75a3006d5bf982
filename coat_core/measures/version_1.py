"""Read version 1 of the measure file. It must stay readable for ever: a new format gets a reader of its own.

The kernels check no bounds, so every size and range is checked here.
"""

import base64
from typing import Any

import numpy as np

from coat_core.errors import InputError
from coat_core.measures.built import BuiltMeasure, ColumnRule, compile_rules
from coat_core.measures.columns import LARGEST_NUMBER, Column, Schema
from coat_core.measures.fields import Field
from coat_core.measures.fitted import ColumnMeasure, EncodedMeasure, VectorMeasure
from coat_core.measures.learned import LearnedMeasure, input_names
from coat_core.measures.scalings import Scale
from coat_core.measures.seen import SeenRows
from coat_core.measures.space import Formula
from coat_core.measures.writing import COMPARISONS

_LARGEST_WEIGHT = 1e100  # Its square, summed over any number of columns, is finite.


def read(file: Field) -> EncodedMeasure:
    readers = {"columns": _columns, "vectors": _vectors, "learned": _learned, "hand-built": _built}
    measure = readers[file["kind"].choice(readers)](file, file["name"].text(), _schema(file))
    with np.errstate(all="ignore"):
        typical = measure.place(np.array([[column.fill] for column in measure.schema.columns]))
    if not np.isfinite(typical.values).all():
        raise InputError("its scaling turns an ordinary row into infinite numbers.")
    return measure


def _columns(file: Field, name: str, schema: Schema) -> ColumnMeasure:
    columns = file["columns"].each()
    comparisons = [column["comparison"].choice(COMPARISONS) for column in columns]
    parameters = [_parameter(column, comparison) for column, comparison in zip(columns, comparisons, strict=True)]
    power, importance = file.get("power"), file.get("importance")
    formula = Formula(
        comparisons=np.array([COMPARISONS[comparison] for comparison in comparisons]),
        parameters=np.array(parameters),
        weights=np.array([column["weight"].number(0) for column in columns]),
        power=power.number(0.1, 20) if power else np.inf,
        root=file["root"].number(0.05, 10),
        unit=file["unit"].positive(),
        noise=file["noise"].number(0, 1e-9),
        importance=importance.numbers(len(columns), 1e-100, 1e100) if importance else None,
    )
    if not formula.weights.any():
        raise InputError("every column has a weight of 0.")
    factors = np.array([column["multiplier"].number(1, 1e9) for column in columns])
    return ColumnMeasure(name, schema, _scales(file), factors, formula, file["centred"].flag())


def _parameter(column: Field, comparison: str) -> float:
    if comparison == "linear" and column.get("parameter") is None:
        return np.inf
    return column["parameter"].number(1e-100 if comparison == "cyclic" else 0)


def _vectors(file: Field, name: str, schema: Schema) -> VectorMeasure:
    width = sum(len(column.slots) if column.kind == "categorical" else 1 for column in schema.columns)
    linear_map = None
    if (given := file.get("linear_map")) and not len(linear_map := given.matrix(width, _LARGEST_WEIGHT)):
        given.refuse("null, or a list of at least one row")
    return VectorMeasure(
        name, schema, _scales(file), linear_map, file["centre_rows"].flag(), file["unit_length"].flag()
    )


def _learned(file: Field, name: str, schema: Schema) -> LearnedMeasure:
    width = sum(len(input_names(column)) for column in schema.columns)
    weights = file["weights"].numbers(width, 0, _LARGEST_WEIGHT)
    directions = file["directions"].matrix(width, _LARGEST_WEIGHT)
    if not weights.any() and not directions.any():
        raise InputError("every weight and direction is 0.")
    origin = file["target"].text(), file["rows"].whole(), _seen(file.get("seen"))
    return LearnedMeasure(name, schema, _scales(file), weights, directions, *origin)


def _seen(given: Field | None) -> SeenRows | None:
    if given is None:
        return None
    try:
        bits = base64.b64decode(given.text(), validate=True)
    except ValueError:
        bits = b""
    return SeenRows(bits) if bits else given.refuse("null, or base64 text")


def _built(file: Field, name: str, schema: Schema) -> BuiltMeasure:
    names = [column.name for column in schema.columns]
    if len(set(names)) < len(names):
        file["columns"].refuse("differently named")
    return compile_rules(name, schema, dict(zip(names, map(_rule, file["columns"].each()), strict=True)))


def _rule(column: Field) -> ColumnRule:
    settings: dict[str, Any] = {
        name: given.number() for name in ("span", "tolerance", "period") if (given := column.get(name))
    }
    if order := column.get("order"):
        settings["order"] = [label.text() for label in order.each()]
    if pairs := column.get("pairs"):
        triples = [pair.each(3) for pair in pairs.each()]
        settings["pairs"] = {(first.text(), second.text()): value.number() for first, second, value in triples}
    return ColumnRule(column["comparison"].text(), weight=column["weight"].number(), **settings)


def _schema(file: Field) -> Schema:
    width, named = file["width"].whole(1), file["named"].flag()
    columns = tuple(_column(column, width, named) for column in file["columns"].each())
    if not columns:
        file["columns"].refuse("a list of at least one column")
    if len({column.name if named else column.position for column in columns}) < len(columns):
        file["columns"].refuse("a list that holds each column once")
    return Schema(columns, width, named)


def _column(column: Field, width: int, named: bool) -> Column:
    given = column["name"]
    name = given.value if type(given.value) is int and not named else given.text()
    position, gaps = column["position"].whole(0, width - 1), column["gaps"].whole()
    kind: Any = column["type"].choice(["numeric", "date", "categorical"])
    if kind != "categorical":
        fill = column["fill"].number(-LARGEST_NUMBER, LARGEST_NUMBER)
        return Column(name, position, kind, fill, column["factor"].number(1, 1e9), gaps=gaps)
    categories = tuple(label.text() for label in column["categories"].each())
    if not categories or len(set(categories)) < len(categories):
        column["categories"].refuse("a list of at least one category, each named once")
    return Column(name, position, kind, float(len(categories)), 1.0, categories, gaps)


def _scales(file: Field) -> tuple[Scale, ...]:
    return tuple(Scale() if each["type"].value == "categorical" else _scale(each) for each in file["columns"].each())


def _scale(column: Field) -> Scale:
    centre, spread = column["centre"].number(), column["spread"].positive()
    if (knots := column.get("knots")) is None:
        return Scale(centre, spread)
    given, warped = knots.each(2)
    inputs = given.numbers(None, -LARGEST_NUMBER, LARGEST_NUMBER)
    if not len(inputs) or (np.diff(inputs) <= 0).any():
        given.refuse("a list of rising numbers")
    return Scale(centre, spread, (inputs, warped.numbers(len(inputs), -_LARGEST_WEIGHT, _LARGEST_WEIGHT)))
