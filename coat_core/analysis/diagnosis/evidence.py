"""The reasons for an assessment, in words that a user can check against the table."""

import numpy as np

from coat_core.analysis.diagnosis.assessment import Assessments
from coat_core.arrays import Integers
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import Outcome
from coat_core.measures.columns.schema import scales_of, schema_of

_STANDS_OUT = 0.4


def spelled(value: object) -> str:
    """A label or number for a sentence or a table."""
    if isinstance(value, float | np.floating):
        return f"{value:,.0f}" if 1e5 <= abs(float(value)) < 1e15 else f"{value:,.6g}"
    return str(value)


def describe_neighbours(assessments: Assessments, outcome: Outcome) -> np.ndarray:
    """A sentence for each row, on the outcomes of its nearest rows."""
    codes = outcome.codes[assessments.neighbours]
    count = codes.shape[1]
    if not outcome.has_classes:
        names = [spelled(level) for level in outcome.as_shown(outcome.levels)]
        ends = zip(codes.min(1), codes.max(1), strict=True)
        spans = (
            f"all have {names[low]}" if low == high else f"have {names[low]} to {names[high]}" for low, high in ends
        )
        return np.array([f"Its {count} nearest rows {span}." for span in spans], dtype=object)
    names = [
        repr(str(level).removesuffix(".0") if isinstance(level, float) else str(level)) for level in outcome.levels
    ]
    own, suggested = ((codes == each[:, None]).sum(axis=1) for each in (outcome.codes, assessments.suggested))
    sentences = [
        f"{agreeing} of its {count} nearest rows share its label."
        if code == other
        else f"Of its {count} nearest rows, {against} {'is' if against == 1 else 'are'} {names[other]} and "
        f"{agreeing or 'none'} {'is' if agreeing < 2 else 'are'} {names[code]}."
        + (" The wider pattern is what speaks against it." if against <= agreeing else "")
        for code, other, agreeing, against in zip(outcome.codes, assessments.suggested, own, suggested, strict=True)
    ]
    return np.array(sentences, dtype=object)


def describe_outliers(assessments: Assessments, cases: Integers, table: Cases | None) -> np.ndarray:
    """A sentence for each of these cases: how far off it lies and, given the columns, which number puts it there."""
    sentences = [
        f"It is {ratio:,.1f} times as far from other rows as is usual" for ratio in assessments.isolation[cases]
    ]
    causes = [""] * len(cases) if table is None or not len(cases) else _causes(assessments, cases, table)
    return np.array([f"{start}{cause}. " for start, cause in zip(sentences, causes, strict=True)], dtype=object)


def _causes(assessments: Assessments, cases: Integers, table: Cases) -> list[str]:
    schema, causes = schema_of(table), [""] * len(cases)
    largest, total = np.zeros(len(cases)), np.zeros(len(cases))
    each = zip(schema.columns, scales_of(table, "robust"), schema.features(table.X).items(), strict=True)
    for column, scale, (_, cells) in each:
        if not column.scaled:
            continue
        values = np.nan_to_num(column.encode(cells), nan=column.fill)
        own, around = values[cases], np.median(values[assessments.neighbours[cases]], axis=1)
        with np.errstate(over="ignore"):
            squares = np.minimum(np.abs(own - around) / scale.spread, 1e100) ** 2
        for place in np.flatnonzero(squares > largest):
            value, usual = column.spelled(own[place]), column.spelled(around[place])
            causes[place] = f": its {str(column.name)!r} is {value}, against {usual} nearby"
        largest, total = np.maximum(largest, squares), total + squares
    return [cause if clear else "" for cause, clear in zip(causes, largest > _STANDS_OUT * total, strict=True)]
