"""A file of new rows, and the same rows with their predictions beside them."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core.cases.labels import label_of
from coat_core.cases.vectors import with_runs, with_vectors
from coat_core.errors import InputError, listed
from coat_core.model.answers import Answers, as_given
from coat_core.parallel import Progress
from coat_core.tables import Table, read_table
from coat_core.tables.reading import Reading

_ROWS_A_BATCH = 2_000
_DIGITS_OF_A_CHANCE = 4


class NewRows(NamedTuple):
    """`table` is typed as the training table is. `written` has the same rows, with cells as the file spelled them."""

    table: Table
    written: pd.DataFrame


def read_new_rows(
    source: Any,
    like: Table | Reading,
    features: Collection[Any],
    vectors: Mapping[str, Any] | None = None,
    **options: Any,
) -> NewRows:
    """Read rows to predict. A ragged row is kept, and a missing feature is refused by name.

    The matrices in `vectors` give the features of vectors that the file lacks: by name, or else in turn.
    """
    table = read_table(source, like=like, **{"ragged": "keep", **options})
    frame = with_runs(table.frame, features)
    reading = like.reading if isinstance(like, Table) else like
    lacking = [name for name in reading.vectors if name in features and name not in frame.columns]
    if vectors:
        frame = with_vectors(replace(table, frame=frame), _matched(vectors, lacking, table.name)).frame
    elif lacking:
        raise InputError(
            f"{table.name} lacks the vectors {listed(lacking)}, which training used. Add that column, or in a command "
            "give their files with --new-vectors."
        )
    if absent := [name for name in features if name not in frame.columns]:
        raise InputError(
            f"{table.name} lacks {listed(absent)}, which training used. Add {'it' if len(absent) == 1 else 'them'}, "
            "even if empty, or choose features that both tables have."
        )
    # A decimal comma would not suit the CSV that is written, so those columns stay numbers.
    written = table.written.copy(deep=False)
    for name in [name for name, spelling in table.spellings.items() if spelling.decimal == ","]:
        written[name] = table.frame[name]
    return NewRows(replace(table, frame=frame), written)


def _matched(vectors: Mapping[str, Any], names: list[Any], table_name: str) -> Mapping[str, Any]:
    if len(vectors) != len(names):
        needed = f"those for {listed(names)}" if names else "none"
        raise InputError(f"The vectors {listed(vectors)} were given, and {table_name} needs {needed}.")
    return vectors if set(vectors) == set(names) else dict(zip(names, vectors.values(), strict=True))


def with_answers(new: NewRows, answers: Answers) -> pd.DataFrame:
    """Every row and column of `new`, then 'predicted TARGET' and the other columns of the answers, ready for a file."""
    frame = answers.frame.copy()
    if "plausible" in frame:
        chances = ["probability", *(name for name in frame if name.startswith("chance of "))]
        frame[chances] = frame[chances].round(_DIGITS_OF_A_CHANCE)
        frame["plausible"] = [" or ".join(map(label_of, classes)) for classes in frame["plausible"]]
    frame = frame.rename(columns={"predicted": f"predicted {answers.target or 'outcome'}"})
    return _beside(new.written, {name: cells.array for name, cells in frame.items()})


def with_predictions(model: Any, new: NewRows, target: str, progress: Progress | None = None) -> pd.DataFrame:
    """The same for the papers' own predictors, which give only 'predicted TARGET'."""
    rows = new.table.frame[list(model.feature_names_in_)]
    if getattr(model, "rule", None) == "paper":  # One call, so that the training distances are sorted least often.
        lowest = model.by_papers_rule(rows, progress=progress)
        return _beside(new.written, {f"predicted {target}": as_given(lowest, model.predictor_.cases.outcomes)})
    parts = []
    for start in range(0, len(rows), _ROWS_A_BATCH):
        parts.append(model.predict(rows.iloc[start : start + _ROWS_A_BATCH]))
        if progress:
            progress(min((start + _ROWS_A_BATCH) / len(rows), 1.0))
    return _beside(new.written, {f"predicted {target}": np.concatenate(parts)})


def _beside(written: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    """A name that is taken gets a number."""
    result = written.copy(deep=False)
    for name, values in columns.items():
        numbered = (f"{name} {number}" for number in range(2, result.shape[1] + 3))
        result[name if name not in result else next(other for other in numbered if other not in result)] = values
    return result
