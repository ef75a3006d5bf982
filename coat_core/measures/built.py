"""Measures built by hand: a weight and a local comparison for each column, as in case-based reasoning."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np

from coat_core.arrays import Floats
from coat_core.cases.decimals import in_units
from coat_core.errors import InputError, listed, unknown_name
from coat_core.measures.columns import Column, Schema
from coat_core.measures.fitted import ColumnMeasure, Training
from coat_core.measures.kernels import CYCLIC, LINEAR, RELATIVE, TABLE, THRESHOLD
from coat_core.measures.scalings import Scale
from coat_core.measures.space import Formula

MOST_TABLE_CATEGORIES = 1_000
# Each comparison, and the settings that it takes.
FOR_NUMBERS = {"linear": ("span",), "threshold": ("tolerance",), "cyclic": ("period",), "relative": (), "equal": ()}
FOR_CATEGORIES = {"equal": (), "ordered": ("order",), "cyclic": ("order",), "table": ("pairs",)}
SETTINGS = ("span", "tolerance", "period", "order", "pairs")


@dataclass(frozen=True)
class ColumnRule:
    """How one column compares two cells, as a difference from 0 to 1, and how much that counts.

    Numbers and dates (in days): 'linear' reaches 1 at `span`, by default the column's range; 'threshold' is 1 beyond
    `tolerance`; 'cyclic' wraps at `period`; 'relative' is |x − y| / (|x| + |y|); 'equal' is 0 or 1.
    Categories: 'equal'; 'ordered' and 'cyclic' count steps along `order`; 'table' looks up `pairs`, such as
    {('red', 'orange'): 0.2}, and other pairs differ by 1. 'auto' is 'linear' for numbers and 'equal' for categories.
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


@dataclass(frozen=True, eq=False)
class BuiltMeasure(ColumnMeasure):
    """The weighted mean of the local differences, over the columns that both rows have."""

    rules: Mapping[Any, ColumnRule] = field(default_factory=dict)

    @property
    def notes(self) -> list[str]:
        return self.schema.notes_under(f"{self.name!r} skips them.")

    def notes_on(self, X: Any) -> list[str]:
        return self.schema.notes_on(X, f"{self.name!r} skips them.")


def build_measure(
    X: Any, rules: Mapping[Any, ColumnRule | float] | None = None, *, name: str = "hand-built"
) -> BuiltMeasure:
    """Build a measure on X's columns. A number is a weight, 0 leaves a column out, and the others weigh 1."""
    training = X if isinstance(X, Training) else Training(X)
    schema, rules = training.schema, dict(rules or {})
    names = [column.name for column in schema.columns]
    if len(set(names)) < len(names):
        raise InputError("Two columns have the same name. Rename one, so that each can have its own rule.")
    for key in rules.keys() - set(names):
        if key in training.X.columns:
            raise InputError(" ".join([f"{key!r} cannot be compared.", *schema.remarks[:1]]))
        raise unknown_name("column", key, names)
    complete = {}
    for column, scale in zip(schema.columns, training.scales("minmax"), strict=True):
        given = rules.get(column.name, 1.0)
        rule = given if isinstance(given, ColumnRule) else ColumnRule(weight=given)
        if rule.comparison == "auto":
            rule = replace(rule, comparison="equal" if column.kind == "categorical" else "linear")
        ranged = rule.comparison == "linear" and rule.span is None
        complete[column.name] = replace(rule, span=float(f"{scale.spread:.15g}")) if ranged else rule
    return compile_rules(name, schema, complete)


def compile_rules(name: str, schema: Schema, rules: Mapping[Any, ColumnRule]) -> BuiltMeasure:
    """Check a complete rule for each of the schema's columns, and turn them into a formula."""
    rules = {column.name: _checked(column, rules[column.name]) for column in schema.columns}
    columns = [_with_listed(column, rules[column.name]) for column in schema.columns if rules[column.name].weight > 0]
    if not columns:
        raise InputError("Every column has a weight of 0. Give at least one a weight above 0.")
    rules = {column.name: rules[column.name] for column in columns}
    tables: list[float] = []
    parts = [_formula_part(column, rules[column.name], tables) for column in columns]
    comparisons, parameters, full_differences = (np.array(part) for part in zip(*parts, strict=True))
    importance = np.array([rule.weight for rule in rules.values()])
    importance /= importance.max()
    weights = importance / full_differences
    formula = Formula(comparisons, parameters, weights, 1, importance=importance, tables=np.array(tables, float))
    factors = np.array([column.factor for column in columns])
    used = replace(schema, columns=tuple(columns))
    return BuiltMeasure(name, used, (Scale(),) * len(columns), factors, formula, rules=rules)


def _checked(column: Column, rule: ColumnRule) -> ColumnRule:
    """The rule with plain floats and texts, or a refusal that names the column."""
    where = f"The rule for {column.name!r}"
    choices = FOR_CATEGORIES if column.kind == "categorical" else FOR_NUMBERS
    if rule.comparison not in choices:
        content = "categories" if column.kind == "categorical" else "numbers"
        raise InputError(f"{where} is {rule.comparison!r}, but for {content} the choices are {listed(choices)}.")
    settings: dict[str, Any] = {"weight": _number(rule.weight, "weight", where)}
    for setting in SETTINGS:
        value, wanted = getattr(rule, setting), setting in choices[rule.comparison]
        if (value is not None) != wanted:
            raise InputError(f"{where} is {rule.comparison!r}, which {'needs' if wanted else 'takes no'} {setting}=.")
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


def _label(value: Any) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _checked_order(column: Column, order: Sequence[Any], where: str) -> list[str]:
    labels = [_label(value) for value in order]
    if len(set(labels)) < len(labels):
        raise InputError(f"{where} names a category twice. List each one once.")
    if absent := sorted(set(column.categories) - set(labels)):
        raise InputError(f"{where} leaves {listed(absent)} out of its order. List every category.")
    return labels


def _checked_pairs(column: Column, pairs: Mapping[Any, float], where: str) -> dict[tuple[str, str], float]:
    if not isinstance(pairs, Mapping) or not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs):
        raise InputError(f"{where} needs pairs such as {{('red', 'orange'): 0.2}}.")
    checked: dict[tuple[str, str], float] = {}
    for pair, value in pairs.items():
        first, second = sorted(map(_label, pair))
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


def _with_listed(column: Column, rule: ColumnRule) -> Column:
    """An order may name categories that the training rows lack."""
    if rule.order is None:
        return column
    return replace(column, categories=tuple(sorted(rule.order)), fill=float(len(rule.order)))


def _formula_part(column: Column, rule: ColumnRule, tables: list[float]) -> tuple[int, float, float]:
    """The kernel's comparison, its parameter, and the result that counts as a difference of 1. Appends to `tables`."""
    if column.kind == "categorical":
        if rule.comparison == "equal":
            return LINEAR, 1.0, 1.0
        start = len(tables)
        tables += [len(column.categories), *_differences(column, rule).ravel()]
        return TABLE, float(start), 1.0
    size = float(in_units(np.array(rule.span or rule.period or rule.tolerance or 0.0), column.factor))
    return {
        "linear": (LINEAR, size, size),
        "cyclic": (CYCLIC, size, size / 2),
        "relative": (RELATIVE, 1.0, 1.0),
    }.get(rule.comparison, (THRESHOLD, size, 1.0))


def _differences(column: Column, rule: ColumnRule) -> Floats:
    size = len(column.categories)
    if size > MOST_TABLE_CATEGORIES:
        raise InputError(
            f"{column.name!r} has {size:,} categories, and an order or a table takes {MOST_TABLE_CATEGORIES:,}. "
            "Compare it with 'equal'."
        )
    if rule.order is not None:
        places = np.array([rule.order.index(label) for label in column.categories])
        steps = np.abs(places[:, None] - places)
        steps = np.minimum(steps, size - steps) if rule.comparison == "cyclic" else steps
        return steps / max(steps.max(), 1)
    table = 1 - np.eye(size)
    for pair, difference in (rule.pairs or {}).items():
        first, second = map(column.categories.index, pair)
        table[first, second] = table[second, first] = difference
    return table
