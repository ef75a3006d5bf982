"""Edits to a table's rows that can be undone, and what they do to the rate. The table itself is never changed."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from coat_core.analysis.as_new import knn_score, settled_under
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.quantities import as_dates
from coat_core.errors import InputError, counted, listed, unknown_name
from coat_core.inversions.tally import tally
from coat_core.measures import MeasureChoice, fit_measure
from coat_core.parallel import Progress
from coat_core.tables import Table
from coat_core.tables.display import cell_text
from coat_core.tables.export import to_csv
from coat_core.tables.grid import Spelling
from coat_core.validation.own_rows import own_rows

OPTIMISTIC = (
    "A rate measured after editing such rows is optimistic: they were picked because they disagree with the others, so "
    "it falls even if every one of them was right. Check them against their source, and judge a model on unedited rows."
)
_EXCLUDED = object()


class Step(NamedTuple):
    excluded: tuple[Hashable, ...] = ()
    relabelled: tuple[tuple[Hashable, Any], ...] = ()


@dataclass(frozen=True)
class Cleaning:
    """Exclusions and relabellings of rows, in order. Each edit returns a new Cleaning, and a row's last edit holds.

    Rows are named by their labels in the table's index.

    Examples
    --------
    >>> table = cc.read_table(b"dose,ok\\n0.50,yes\\n<0.1,no\\n2,no\\n")
    >>> cleaning = cc.Cleaning().exclude([2]).relabel({1: "yes"})
    >>> cleaning.to_csv(table, "ok").split()
    ['dose,ok', '0.50,yes', '<0.1,yes']
    """

    steps: tuple[Step, ...] = ()

    def exclude(self, rows: Iterable[Hashable]) -> "Cleaning":
        return Cleaning((*self.steps, Step(excluded=tuple(rows))))

    def relabel(self, outcomes: Mapping[Any, Any] | pd.Series) -> "Cleaning":
        """Give rows new outcomes: {row: outcome}, or a series such as the `suggested` of some suspects."""
        return Cleaning((*self.steps, Step(relabelled=tuple(outcomes.items()))))

    def undo(self) -> "Cleaning":
        return Cleaning(self.steps[:-1])

    def net(self) -> tuple[list[Hashable], dict[Hashable, Any]]:
        """The rows that end up excluded, and the new outcomes of those that end up relabelled."""
        last_edits: dict[Hashable, Any] = {}
        for step in self.steps:
            last_edits |= dict.fromkeys(step.excluded, _EXCLUDED) | dict(step.relabelled)
        relabelled = {row: outcome for row, outcome in last_edits.items() if outcome is not _EXCLUDED}
        return [row for row in last_edits if row not in relabelled], relabelled

    def __str__(self) -> str:
        excluded, relabelled = self.net()
        done = {"excluded": excluded, "relabelled": relabelled}
        return " and ".join(f"{counted(len(rows), 'row')} {how}" for how, rows in done.items() if rows) or "no edits"

    def apply(self, frame: pd.DataFrame, target: Hashable) -> pd.DataFrame:
        """A copy of the whole table with the edits made."""
        if target not in frame.columns:
            raise unknown_name("column", target, frame.columns)
        excluded, relabelled = self.net()
        if absent := [row for row in [*excluded, *relabelled] if row not in frame.index]:
            raise InputError(
                f"The table's index has no {listed(absent)}. Name rows by index, which is their number − 1."
            )
        cleaned = frame.drop(index=excluded)
        cleaned[target] = self._outcomes(frame[target])
        return cleaned

    def to_csv(self, table: Table, target: Hashable) -> str:
        """The table as CSV with the edits made, and with every other cell as its file wrote it."""
        outcomes, written = self.apply(table.frame, target)[target], table.written
        rows, new = written.loc[outcomes.index].astype({target: object}), outcomes.loc[list(self.net()[1])]
        spelled = {value: _as_written(value, table.frame[target], written[target], table) for value in new.dropna()}
        rows.loc[new.index, target] = [spelled.get(value) for value in new]
        return to_csv(rows, like=table)

    def edited(self, cases: Cases) -> Cases:
        """These cases with the edits made. Edits to other rows are skipped."""
        outcomes = self._outcomes(cases.y)
        kept = cases.take(cases.y.index.get_indexer(outcomes.index))
        edited = as_cases(kept.X, outcomes, cases.outcome, groups=kept.groups, time=kept.time, meanings=kept.meanings)
        kept = kept.take(edited.rows)  # Without those whose new outcome is a gap.
        return replace(kept, y=edited.y, outcome=edited.outcome)

    def rates(self, cases: Cases, *, measure: MeasureChoice, progress: Progress | None = None) -> pd.Series:
        """These cases' figures once edited, which are `OPTIMISTIC`. Edits to other rows are skipped."""
        measure, cases = settled_under(measure, cases)
        edited = self.edited(cases)
        space = own_rows(fit_measure(measure, edited), edited).space()
        counts = tally(space, edited.outcomes, structure=edited.structure, progress=progress)
        rates = {name: getattr(counts, name) for name in ("rate", "balanced_rate", "local_rate")}
        return pd.Series({"rows": len(edited), **rates, "knn_score": knn_score(space, counts)})

    def _outcomes(self, outcomes: pd.Series) -> pd.Series:
        excluded, relabelled = self.net()
        if not outcomes.index.is_unique:
            raise InputError("The table's index repeats a label, so rows cannot be told apart. Call reset_index first.")
        kept = outcomes.drop(index=excluded, errors="ignore")
        new = pd.Series({row: value for row, value in relabelled.items() if row in kept.index})
        if not len(new):
            return kept
        if isinstance(kept.dtype, pd.CategoricalDtype):
            unknown = [label for label in new.dropna().unique() if label not in kept.cat.categories]
            kept = kept.cat.add_categories(unknown)
        elif types.is_datetime64_dtype(kept) and types.is_numeric_dtype(new):  # Cases count dates in days.
            new = pd.Series(as_dates(new.to_numpy(float), kept), new.index)
        elif types.is_integer_dtype(kept) and types.is_float_dtype(new):
            whole = ((new % 1 == 0) & (new.abs() < 2**53)).all()
            kept, new = (kept, new.astype("int64")) if whole else (kept.astype(float), new)
        try:
            kept.loc[new.index] = new.tolist()
        except (TypeError, ValueError):
            raise InputError(f"{str(outcomes.name)!r} cannot hold {listed(np.unique(new.astype(str)), 3)}.") from None
        return kept


def _as_written(outcome: Any, typed: pd.Series, written: pd.Series, table: Table) -> Any:
    """Spell a new outcome as the file most often spells that outcome, or else with the file's decimal mark."""
    if len(spellings := written[typed == outcome].mode()):
        return spellings.iloc[0]
    if isinstance(outcome, pd.Timestamp):
        return cell_text(outcome)
    if isinstance(outcome, float) and not np.isnan(outcome):
        decimal = table.spellings.get(str(typed.name), Spelling()).decimal or "."
        return np.format_float_positional(outcome, trim="-").replace(".", decimal)
    return outcome
