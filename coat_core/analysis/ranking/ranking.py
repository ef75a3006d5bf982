"""From a table to a ranked list of measures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from coat_core.analysis.ranking.racing import Round, race, tie_threshold
from coat_core.analysis.ranking.standings import Standings
from coat_core.analysis.ranking.verdict import Verdict, verdict_on
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.outcome import OutcomeChoice
from coat_core.errors import InputError
from coat_core.inversions.summary import lone_class_notes
from coat_core.inversions.tally import HORIZON
from coat_core.measures import (
    DEFAULT_MEASURES,
    FittedMeasure,
    MeasureChoice,
    NotApplicable,
    fit_measure,
    measure_name,
)
from coat_core.measures.kinds.seen_rows import unseen_rows
from coat_core.measures.registry import measure_notes
from coat_core.parallel import Progress

TIME_BUDGET = 3.0
Measures = Sequence[MeasureChoice] | Mapping[str, MeasureChoice] | None


@dataclass(frozen=True, eq=False)
class Ranking(Standings):
    """The `Standings` of the measures, and the `verdict` on them."""

    @cached_property
    def verdict(self) -> Verdict:
        return verdict_on(self)


def rank_measures(
    X: Any,
    y: Any,
    measures: Measures = None,
    outcome: OutcomeChoice = "auto",
    *,
    horizon: int = HORIZON,
    exact: bool = False,
    time_budget: float = TIME_BUDGET,
    seed: int = 0,
    progress: Progress | None = None,
    on_round: Callable[[Ranking], None] | None = None,
) -> Ranking:
    """Rank measures by their inversion rate, lowest first.

    `measures` is a list, or a dict that gives each its name; the default is twenty stock measures. A table too large
    for `time_budget` seconds on two cores is ranked by racing on seeded samples, unless `exact` asks for every row.
    `progress` hears the share of the work done, and `on_round` the ranking after each round of a race.
    """
    options: dict[str, Any] = {"horizon": horizon, "exact": exact, "time_budget": time_budget, "seed": seed}
    return rank_cases(as_cases(X, y, outcome), measures, **options, progress=progress, on_round=on_round)


def rank_cases(
    cases: Cases,
    measures: Measures = None,
    *,
    horizon: int = HORIZON,
    exact: bool = False,
    time_budget: float = TIME_BUDGET,
    seed: int = 0,
    progress: Progress | None = None,
    on_round: Callable[[Ranking], None] | None = None,
) -> Ranking:
    if not time_budget > 0:
        raise InputError(f"The time budget must be a number of seconds above 0, not {time_budget!r}.")
    named = _by_name(measures)
    fitted, left_out = _fit_all(named, cases)
    unseen, fairness_notes = unseen_rows(fitted.values(), cases.X)
    if unseen is not None:  # A learned measure competes only on rows that it did not see.
        cases = cases.take(unseen)
        fitted, left_out = _fit_all(named, cases)
    assumed = dict.fromkeys(note for name in fitted for note in measure_notes(named[name], fitted[name], cases))
    notes = [*cases.notes, *fairness_notes, *assumed, *lone_class_notes(cases.outcomes)]
    target, rows = repr(cases.target) if cases.target else "the outcome", len(cases)
    for latest in race(fitted, cases, horizon, np.inf if exact else time_budget, seed, progress):
        frame = _frame(latest, list(fitted))
        counted = latest.standings[latest.finalists[0]].tally.outcome
        class_rates = {name: latest.standings[name].tally.class_rates for name in frame["measure"]}
        sample_notes = _sample_notes(latest, frame, rows, seed)
        ranking = Ranking(
            frame=frame,
            rows=rows,
            sample_rows=len(counted),
            target=target,
            outcome=counted.kind,
            baseline=float(counted.sizes.max() / len(counted)) if counted.has_classes else 0.0,
            class_rates=pd.DataFrame(list(class_rates.values()), index=list(class_rates)),
            left_out=left_out,
            notes=notes + sample_notes,
            row_notes=fairness_notes + sample_notes,
        )
        if on_round:
            on_round(ranking)
    return ranking


def _by_name(measures: Measures) -> dict[str, MeasureChoice]:
    if isinstance(measures, Mapping):
        named = {str(name): measure for name, measure in measures.items()}
    else:
        named = {}
        single = isinstance(measures, str) or not isinstance(measures, Iterable) or getattr(measures, "ndim", 1) == 2
        choices: Any = DEFAULT_MEASURES if measures is None else [measures] if single else measures
        for measure in choices:
            name = measure_name(measure)
            if name in named and not isinstance(measure, str):  # Two lambdas, or two matrices.
                name = f"{name} {len(named) + 1}"
            named[name] = measure
    if not named:
        raise InputError("There is no measure to rank. Choose at least one, such as 'euclidean:zscore'.")
    return named


def _fit_all(named: dict[str, MeasureChoice], cases: Cases) -> tuple[dict[str, FittedMeasure], dict[str, str]]:
    fitted, left_out = {}, {}
    for name, measure in named.items():
        try:
            fitted[name] = fit_measure(measure, cases)
        except NotApplicable as reason:
            left_out[name] = str(reason)
    if not fitted:
        raise InputError(" ".join(f"{name} cannot be used here. {reason}" for name, reason in left_out.items()))
    return fitted, left_out


def _frame(latest: Round, names: list[str]) -> pd.DataFrame:
    standings = latest.standings
    # Among equal rates, a finalist and then the one that was listed first.
    names = sorted(names, key=lambda name: (standings[name].rate, name not in latest.finalists))
    records = []
    first_with_counts: dict[bytes | int, str] = {}
    for name in names:
        standing, counted = standings[name], standings[name].tally
        # Equal counts for every case all but prove that two measures order all pairs alike; equal zeros do not.
        counts = counted.anchors.gamma.tobytes() + counted.wrong_with.tobytes()
        twin = first_with_counts.setdefault(counts if counted.gamma >= len(counted.outcome) else id(counted), name)
        close = standing.behind(standings[names[0]]) <= tie_threshold(len(names))
        records.append(
            {
                "measure": name,
                "gamma": counted.gamma,
                "rate": standing.rate,
                "rate_low": standing.interval[0],
                "rate_high": standing.interval[1],
                "local_rate": counted.local_rate,
                "knn_score": counted.knn_score,
                "tied_with_best": bool(close and name in latest.finalists),
                "balanced_rate": counted.balanced_rate,
                "share_of_bound": counted.gamma / counted.bound,
                "sample_rows": len(counted.outcome),
                "same_as": "" if twin == name else twin,
            }
        )
    return pd.DataFrame(records)


def _sample_notes(latest: Round, frame: pd.DataFrame, rows: int, seed: int) -> list[str]:
    size, dropped = len(latest.sample.cases), len(frame) - len(latest.finalists)
    notes = []
    if size < rows:
        notes.append(
            f"Ranked on a random sample of {size:,} of the {rows:,} rows (seed {seed}). The rates estimate the whole "
            "table's; Γ is the sample's own."
        )
    if dropped:
        notes.append(
            (f"The leaders were counted on all {rows:,} rows. " if size == rows else "")
            + f"{dropped} of the {len(frame)} measures were clearly beaten on smaller random samples (seed {seed}), "
            "and stopped there: their rates are estimates, and their Γ is their sample's."
        )
    if notes:
        notes.append("Γ, the local rate and the k-NN score depend on the number of rows: compare them at equal rows.")
    if latest.sample.weights is not None:
        notes.append(
            "Rare outcomes have more than their share of the sample. The rates are weighted back to the whole table; "
            "the local rate and the k-NN score are not."
        )
    return notes
