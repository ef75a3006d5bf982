"""A fitted measure as plain data, in the newest version of the file format. docs/design.md describes the fields."""

import base64
from typing import Any

import numpy as np

from coat_core.errors import InputError
from coat_core.measures.built import SETTINGS, BuiltMeasure
from coat_core.measures.columns import Column
from coat_core.measures.fitted import ColumnMeasure, EncodedMeasure, FittedMeasure, VectorMeasure
from coat_core.measures.kernels import CYCLIC, LINEAR, RELATIVE, THRESHOLD
from coat_core.measures.learned import LearnedMeasure
from coat_core.measures.scalings import Scale

Record = dict[str, Any]
COMPARISONS = {"linear": LINEAR, "threshold": THRESHOLD, "cyclic": CYCLIC, "relative": RELATIVE}


def record_of(measure: FittedMeasure) -> Record:
    if isinstance(measure, BuiltMeasure):
        return _built(measure)
    if isinstance(measure, LearnedMeasure):
        return _learned(measure)
    if isinstance(measure, VectorMeasure):
        return _vectors(measure)
    if isinstance(measure, ColumnMeasure) and not len(measure.formula.tables):
        return _columns(measure)
    raise InputError(
        f"{measure.name!r} cannot be saved: a measure file holds a stock, learned or hand-built measure, "
        "but no function and no precomputed matrix."
    )


def _built(measure: BuiltMeasure) -> Record:
    record = _common(measure, "hand-built", (Scale(),) * len(measure.rules))
    for column, rule in zip(record["columns"], measure.rules.values(), strict=True):
        column |= {"comparison": rule.comparison, "weight": rule.weight}
        column |= {name: value for name in SETTINGS if (value := getattr(rule, name)) is not None}
        if rule.pairs is not None:
            column["pairs"] = [[*pair, difference] for pair, difference in rule.pairs.items()]
    return record


def _learned(measure: LearnedMeasure) -> Record:
    seen = measure.seen and base64.b64encode(measure.seen.bits).decode()
    return _common(measure, "learned", measure.scales) | {
        "target": measure.target,
        "rows": measure.rows,
        "weights": measure.weights.tolist(),
        "directions": measure.directions.tolist(),
        "seen": seen,
    }


def _vectors(measure: VectorMeasure) -> Record:
    return _common(measure, "vectors", measure.scales) | {
        "centre_rows": measure.centre_rows,
        "unit_length": measure.unit_length,
        "linear_map": None if measure.linear_map is None else measure.linear_map.tolist(),
    }


def _columns(measure: ColumnMeasure) -> Record:
    record, formula = _common(measure, "columns", measure.scales), measure.formula
    names = {code: name for name, code in COMPARISONS.items()}
    for index, column in enumerate(record["columns"]):
        column |= {
            "multiplier": float(measure.factors[index]),
            "comparison": names[formula.comparisons[index]],
            "parameter": _finite_or_none(formula.parameters[index]),
            "weight": float(formula.weights[index]),
        }
    return record | {
        "centred": measure.centred,
        "power": _finite_or_none(formula.power),
        "root": float(formula.root),
        "unit": float(formula.unit),
        "noise": float(formula.noise),
        "importance": None if formula.importance is None else formula.importance.tolist(),
    }


def _common(measure: EncodedMeasure, kind: str, scales: tuple[Scale, ...]) -> Record:
    schema = measure.schema
    columns = [_column(column, scale) for column, scale in zip(schema.columns, scales, strict=True)]
    return {"kind": kind, "name": measure.name, "width": schema.width, "named": schema.named, "columns": columns}


def _column(column: Column, scale: Scale) -> Record:
    name = int(column.name) if isinstance(column.name, int | np.integer) else str(column.name)
    record: Record = {"name": name, "position": column.position, "type": column.kind, "gaps": column.gaps}
    if column.kind == "categorical":
        return record | {"categories": list(column.categories)}
    record |= {"fill": column.fill, "factor": column.factor, "centre": scale.centre, "spread": scale.spread}
    return record if scale.knots is None else record | {"knots": [part.tolist() for part in scale.knots]}


def _finite_or_none(number: float) -> float | None:
    return None if number == np.inf else float(number)  # JSON has no infinity.
