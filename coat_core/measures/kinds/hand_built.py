"""Measures built by hand: a weight and a local comparison for each column, as in case-based reasoning."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from coat_core.arrays import Floats
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.kinds import ordinary_columns
from coat_core.cases.labels import label_of
from coat_core.cases.meanings import Cycle, Meaning, MeaningChoice, Order, checked_labels
from coat_core.cases.quantities import in_units
from coat_core.errors import InputError, listed, unknown_name
from coat_core.fields import Field, Record
from coat_core.measures.columns import COLUMN_KINDS, CategoricalColumn, Column
from coat_core.measures.columns.schema import Schema, compound_columns, read_schema, scales_of, schema_of
from coat_core.measures.kernels import CYCLIC, LINEAR, RELATIVE, TABLE, THRESHOLD
from coat_core.measures.kinds.base import EncodedMeasure, FittedMeasure, Reader
from coat_core.measures.kinds.blended import BlendedMeasure
from coat_core.measures.kinds.by_column import ColumnMeasure, least_known, read_least_known
from coat_core.measures.kinds.compound import CompoundMeasure
from coat_core.measures.scalings import Scale
from coat_core.measures.space import Formula

MOST_TABLE_CATEGORIES = 1_000
SETTINGS = ("span", "tolerance", "period", "order", "pairs")
_NO_WEIGHT = "Every column has a weight of 0. Give at least one a weight above 0."


@dataclass(frozen=True)
class ColumnRule:
    """How one column compares two cells, as a difference from 0 to 1, and how much that counts.

    Parameters
    ----------
    comparison : str
        For numbers, and dates in days: 'linear' reaches 1 at `span`; 'threshold' is 1 beyond `tolerance`; 'cyclic'
        wraps at `period`; 'relative' is |x − y| / (|x| + |y|); 'equal' is 0 or 1. For categories: 'equal'; 'ordered'
        and 'cyclic' count steps along `order`; 'table' looks up `pairs`. For texts and vectors: a
        comparison such as 'words' or 'cosine:centred'. 'auto' is 'linear', 'equal', 'characters' or 'cosine'.
    weight : float
        0 leaves the column out.
    span, tolerance, period : float
        In the column's unit. `span` is by default the column's range.
    order : list
        Every category, from first to last.
    pairs : dict
        Such as {('red', 'orange'): 0.2}. Other pairs differ by 1.

    Examples
    --------
    >>> cc.ColumnRule("cyclic", period=24)
    ColumnRule('cyclic', weight=1.0, period=24)
    """

    comparison: str = "auto"
    _: KW_ONLY
    weight: float = 1.0
    span: float | None = None
    tolerance: float | None = None
    period: float | None = None
    order: Sequence[Any] | None = None
    pairs: Mapping[tuple[Any, Any], float] | None = None

    def __repr__(self) -> str:
        given = [f"{name}={value!r}" for name in ("weight", *SETTINGS) if (value := getattr(self, name)) is not None]
        return f"ColumnRule({', '.join([repr(self.comparison), *given])})"


class BuiltMeasure(ColumnMeasure):
    """The weighted mean of the local differences, over the columns that both rows have."""

    kind = "hand-built"

    @property
    def gap_rule(self) -> str:
        return f"{self.name!r} skips them."

    def record(self) -> Record:
        record = EncodedMeasure.record(self) | self._gaps_record()
        for column, rule in zip(record["columns"], self.rules.values(), strict=True):
            column |= {"comparison": rule.comparison, "weight": rule.weight}
            column |= {name: value for name in SETTINGS if (value := getattr(rule, name)) is not None}
            if rule.pairs is not None:
                column["pairs"] = [[*pair, difference] for pair, difference in rule.pairs.items()]
        return record

    @classmethod
    def read(cls, record: Field, read_part: Reader) -> Any:
        schema, _ = read_schema(record)
        if len(set(schema.names)) < len(schema.names):
            record["columns"].refuse("differently named")
        rules = dict(zip(schema.names, map(_read_rule, record["columns"].each()), strict=True))
        return _compiled(record["name"].text(), schema, rules)._needing(read_least_known(record))._checked()

    def _needing(self, share: float) -> Self:
        return replace(self, formula=replace(self.formula, least_known=share))


def _read_rule(column: Field) -> ColumnRule:
    settings: dict[str, Any] = {
        name: given.number() for name in ("span", "tolerance", "period") if (given := column.get(name))
    }
    if order := column.get("order"):
        settings["order"] = order.distinct_texts()
    if pairs := column.get("pairs"):
        triples = [pair.each(3) for pair in pairs.each(or_empty=True)]
        settings["pairs"] = {(first.text(), second.text()): value.number() for first, second, value in triples}
    return ColumnRule(column["comparison"].text(), weight=column["weight"].number(), **settings)


def build_measure(
    X: Any,
    rules: Mapping[Any, ColumnRule | float] | None = None,
    *,
    name: str = "hand-built",
    meanings: MeaningChoice = None,
) -> FittedMeasure:
    """Build a measure by hand: the weighted mean of each column's difference. With no rules, it is Gower's distance.

    Parameters
    ----------
    X : array or data frame
        The rows that give the columns' ranges and categories.
    rules : dict, optional
        By column, a `ColumnRule` or just a weight. 0 leaves a column out, and a column without a rule weighs 1.
    name : str
    meanings : dict or False, optional
        As in `select_cases`. A rule that compares a column in its own way, or weighs half of a place, wins over them.

    Returns
    -------
    measure
        To pass wherever a measure is named. Its `rules` are complete.

    Examples
    --------
    >>> cc.build_measure(pd.DataFrame({"age": [20, 60], "pets": [0, 1]}), {"pets": 0}).rules
    {'age': ColumnRule('linear', weight=1.0, span=40.0)}
    """
    cases = X if isinstance(X, Cases) else as_cases(X, meanings=meanings)
    given = {
        key: rule if isinstance(rule, ColumnRule) else ColumnRule(weight=rule) for key, rule in (rules or {}).items()
    }
    if not cases.X.columns.is_unique:
        raise InputError("Two columns have the same name. Rename one, so that each can have its own rule.")
    for key in given.keys() - {*cases.X.columns, *cases.meanings}:
        raise unknown_name("column", key, [*cases.X.columns, *cases.meanings])
    if overruled := [key for key, meaning in cases.meanings.items() if _is_overruled(key, meaning, given)]:
        cases = replace(cases, meanings=cases.meanings.without(overruled))
    kinds = compound_columns(cases.X)
    return _build_blend(cases, kinds, given, name) if kinds else _build_ordinary(cases, given, name)


def _is_overruled(name: Any, meaning: Meaning, rules: Mapping[Any, ColumnRule]) -> bool:
    """Whether a rule is for the column as it would be without this meaning."""
    if meaning.sources(name) != (name,):
        return any(source in rules for source in meaning.replaces(name))
    rule = rules.get(name, ColumnRule())
    offered = ("auto", *COLUMN_KINDS[meaning.kind].comparisons)
    return rule.comparison not in offered or rule.order is not None or rule.period is not None


def _build_blend(
    cases: Cases, kinds: dict[int, type[Column]], rules: dict[Any, ColumnRule], name: str
) -> FittedMeasure:
    """Each text or vector column is a part, and the ordinary columns are one more, with the sum of their weights."""
    parts: dict[Any, float] = {}
    complete, features, rest = {}, {}, dict(rules)
    for position, kind in kinds.items():
        key = cases.X.columns[position]
        if (rule := _checked(kind(key, position), rest.pop(key, ColumnRule()))).weight:
            part = CompoundMeasure.fit(cases.X, position, kind, rule.comparison)
            parts[part], complete[key], features[key] = rule.weight, rule, part.column
    ordinary = schema_of(cases).names if ordinary_columns(cases.X) else []
    if any(rest.get(key, ColumnRule()).weight for key in ordinary):
        built = _build_ordinary(cases, rest, name)
        parts[built] = sum(rule.weight for rule in built.rules.values())
        complete, features = {**built.rules, **complete}, {**built.features, **features}
    if not parts:
        raise InputError(_NO_WEIGHT)
    weights = tuple(weight / sum(parts.values()) for weight in parts.values())
    return BlendedMeasure(name, tuple(parts), weights, rules=complete, features=features)


def _build_ordinary(cases: Cases, rules: dict[Any, ColumnRule], name: str) -> BuiltMeasure:
    schema, complete = schema_of(cases), {}
    for key in rules.keys() - set(schema.names):
        raise InputError(" ".join([f"{key!r} cannot be compared.", *schema.remarks[:1]]))
    for column, scale in zip(schema.columns, scales_of(cases, "minmax"), strict=True):
        rule = rules.get(column.name, ColumnRule())
        ranged = column.comparisons.get(_comparison(column, rule)) == "span" and rule.span is None
        complete[column.name] = replace(rule, span=float(f"{scale.spread * column.unit:.15g}")) if ranged else rule
    built = _compiled(name, schema, complete)
    importance = np.array([rule.weight for rule in built.rules.values()])
    return built._needing(least_known(built.schema, importance, len(cases)))


def _comparison(column: Column, rule: ColumnRule) -> str:
    return next(iter(column.comparisons)) if rule.comparison == "auto" else rule.comparison


def _compiled(name: str, schema: Schema, rules: Mapping[Any, ColumnRule]) -> BuiltMeasure:
    """Check a complete rule for each of the schema's columns, and turn them into a formula."""
    rules = {column.name: _checked(column, rules[column.name]) for column in schema.columns}
    columns = [_with_listed(column, rules[column.name]) for column in schema.columns if rules[column.name].weight > 0]
    if not columns:
        raise InputError(_NO_WEIGHT)
    rules = {column.name: rules[column.name] for column in columns}
    tables: list[float] = []
    parts = [_formula_part(column, rules[column.name], tables) for column in columns]
    comparisons, parameters, full_differences = (np.array(part) for part in zip(*parts, strict=True))
    importance = np.array([rule.weight for rule in rules.values()])
    importance /= importance.max()
    weights = importance / full_differences
    formula = Formula(comparisons, parameters, weights, 1, importance=importance, tables=np.array(tables, float))
    factors = np.array([column.factor for column in columns])
    used, features = replace(schema, columns=tuple(columns)), {column.name: column for column in columns}
    return BuiltMeasure(name, used, (Scale(),) * len(columns), factors, formula, rules=rules, features=features)


def _checked(column: Any, rule: ColumnRule) -> ColumnRule:
    """The rule with plain floats and texts, or a refusal that names the column."""
    where = f"The rule for {column.name!r}"
    choices, comparison = column.comparisons, _comparison(column, rule)
    if comparison not in choices and not column.about(comparison):
        raise InputError(f"{where} is {comparison!r}, but for {column.content} the choices are {listed(choices)}.")
    settings: dict[str, Any] = {"comparison": comparison, "weight": _number(rule.weight, "weight", where)}
    for setting in SETTINGS:
        value, wanted = getattr(rule, setting), setting == choices.get(comparison)
        if (value is not None) != wanted:
            raise InputError(f"{where} is {comparison!r}, which {'needs' if wanted else 'takes no'} {setting}=.")
        if wanted and setting == "order":
            settings[setting] = _checked_order(column, value, where)
        elif wanted and setting == "pairs":
            settings[setting] = _checked_pairs(column, value, where)
        elif wanted:
            settings[setting] = _number(value, setting, where)
    return replace(rule, **settings)


def _number(value: Any, setting: str, where: str) -> float:
    zero = setting in ("weight", "tolerance")
    largest = 1e290 if setting == "span" else 1e100  # A span is as large as its column; the others get multiplied.
    if isinstance(value, Real) and (1 / largest <= float(value) <= largest or (zero and value == 0)):
        return float(value)
    least = "of 0 or more" if zero else "above 0"
    raise InputError(f"{where} needs a {setting} that is a finite number {least}, not {value!r}.")


def _checked_order(column: CategoricalColumn, order: Sequence[Any], where: str) -> list[str]:
    labels = list(checked_labels(order, where))
    if absent := sorted(set(column.categories) - set(labels)):
        raise InputError(f"{where} leaves {listed(absent)} out of its order. List every category.")
    return labels


def _checked_pairs(column: CategoricalColumn, pairs: Mapping[Any, float], where: str) -> dict[tuple[str, str], float]:
    if not isinstance(pairs, Mapping) or not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
        raise InputError(f"{where} needs pairs such as {{('red', 'orange'): 0.2}}.")
    checked: dict[tuple[str, str], float] = {}
    for pair, value in pairs.items():
        first, second = sorted(map(label_of, pair))
        for label in {first, second} - set(column.categories):
            raise InputError(f"{where}: {unknown_name('category', label, column.categories)}")
        if not isinstance(value, Real) or not 0 <= float(value) <= (first != second):
            raise InputError(
                f"{where} gives {value!r} for {first!r} and {second!r}. "
                "A difference is from 0 to 1, and 0 from a category to itself."
            )
        if checked.setdefault((first, second), float(value)) != value:
            raise InputError(f"{where} gives two differences for {first!r} and {second!r}. Give one for both ways.")
    return checked


def _with_listed(column: Any, rule: ColumnRule) -> Column:
    """An order may name categories that the training rows lack."""
    return column if rule.order is None else column.among(sorted(rule.order))


def _formula_part(column: Any, rule: ColumnRule, tables: list[float]) -> tuple[int, float, float]:
    """The kernel's comparison, its parameter, and the result that counts as a difference of 1. Appends to `tables`."""
    if rule.order is not None or rule.pairs is not None:
        start = len(tables)
        tables += [len(column.categories), *_differences(column, rule).ravel()]
        return TABLE, float(start), 1.0
    if column.labels:
        return LINEAR, column.cap, 1.0
    if column.is_round:
        comparison, parameter = column.difference(power=1)
        return comparison, rule.span or parameter, rule.span or column.extent(np.array([column.fill]))
    size = float(in_units(np.array(rule.span or rule.period or rule.tolerance or 0.0), column.factor))
    return {
        "linear": (LINEAR, size, size),
        "cyclic": (CYCLIC, size, size / 2),
        "relative": (RELATIVE, 1.0, 1.0),
    }.get(rule.comparison, (THRESHOLD, size, 1.0))


def _differences(column: CategoricalColumn, rule: ColumnRule) -> Floats:
    size = len(column.categories)
    if size > MOST_TABLE_CATEGORIES:
        raise InputError(
            f"{column.name!r} has {size:,} categories, and an order or a table takes {MOST_TABLE_CATEGORIES:,}. "
            "Compare it with 'equal'."
        )
    if rule.order is not None:
        meaning = Cycle(rule.order) if rule.comparison == "cyclic" else Order(rule.order)
        return meaning.differences(pd.Series(column.categories))
    table = 1 - np.eye(size)
    for pair, difference in (rule.pairs or {}).items():
        first, second = map(column.categories.index, pair)
        table[first, second] = table[second, first] = difference
    return table
