"""From a table to a ranked list of measures."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from coat_core.analysis.as_new import own_rows_notes, structure_notes
from coat_core.analysis.ranking.racing import TIME_BUDGET, Round, race, tie_threshold
from coat_core.analysis.ranking.verdict import Verdict, guessing_score, verdict_on
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.meanings import MeaningChoice
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.structure import Hint
from coat_core.errors import InputError
from coat_core.inversions.jackknife import rate_interval
from coat_core.inversions.summary import lone_class_notes
from coat_core.inversions.tally import HORIZON
from coat_core.measures import FittedMeasure, MeasureChoice, NotApplicable, fit_measure, measure_name
from coat_core.measures.mixed import default_measures
from coat_core.measures.registry import compares_features
from coat_core.noticing import settle, without_noticed
from coat_core.parallel import Progress, notebook_progress
from coat_core.results import Result
from coat_core.validation.own_rows import OWN_ROWS_NOTE

_GAMMA_NOTE = "The rates and the k-NN score allow for what was noticed. Γ ignores it, as the paper's does."

Measures = Sequence[MeasureChoice] | Mapping[str, MeasureChoice] | None


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(Result):
    """Measures in the order of their inversion rate.

    Attributes
    ----------
    frame : DataFrame
        A row for each measure, best first. docs/numbers.md explains its columns.
    best : str
        The measure with the lowest rate.
    verdict
        What the ranking means in plain words: its `headline` and `details`.
    gaps : DataFrame
        By measure, its rate less the best one's (`gap`), with a paired 95% interval (`gap_low`, `gap_high`).
    class_rates : DataFrame
        A row for each measure, and a column for each class.
    rows, sample_rows, sampled : int, int, bool
        The usable rows, those that the leaders were counted on, and whether any measure saw fewer than all.
    sizes : tuple of int
        The rows of each round of the race.
    baseline : float
        The k-NN score of always giving the commonest class, or the mean.
    left_out : dict
        By measure, the reason why it has no meaning here.
    notes : list of str
        What was assumed, and which rows were used. `row_notes` are only the latter.
    hints : tuple
        The groups or time that were noticed. The notes have their messages.

    Examples
    --------
    >>> ranking = cc.rank_measures([[0], [1], [5], [6]], ["a", "a", "b", "b"], ["euclidean", "hamming"])
    >>> ranking.frame["gamma"].tolist()[0], ranking.best
    (0, 'euclidean')
    """

    frame: pd.DataFrame
    verdict: Verdict
    gaps: pd.DataFrame
    class_rates: pd.DataFrame
    rows: int
    sample_rows: int
    sizes: tuple[int, ...]
    target: str
    outcome: str
    baseline: float
    left_out: dict[str, str]
    notes: list[str]
    row_notes: list[str]
    hints: tuple[Hint, ...] = ()

    @property
    def best(self) -> str:
        return str(self.frame["measure"].iloc[0])

    @property
    def sampled(self) -> bool:
        return bool((self.frame["sample_rows"] < self.rows).any())

    def _summary(self) -> tuple[str, pd.DataFrame]:
        shown = ["measure", "rate", "rate_low", "rate_high", "tied_with_best", "knn_score", "gamma"]
        return self.verdict.headline, self.frame[shown]


def rank_measures(
    X: Any,
    y: Any,
    measures: Measures = None,
    outcome: OutcomeChoice = "auto",
    *,
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    horizon: int = HORIZON,
    exact: bool = False,
    time_budget: float = TIME_BUDGET,
    sizes: Sequence[int] | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    on_round: Callable[[Ranking], None] | None = None,
) -> Ranking:
    """Rank measures by their inversion rate, lowest first. To get one measure for finding neighbours, use `advise`.

    Parameters
    ----------
    X, y, outcome
        As in `complexity`.
    measures : list or dict, optional
        A dict gives each measure its name. The default is twenty stock measures, or those for texts and vectors.
        A learned measure is learned again, so that each row is the anchor under one that never saw it.
    groups, time : a value for each row, a column's name, or False
        A row is then compared with no row of its own group, and only with earlier rows. By default clear ones are
        noticed, and apply to all but Γ. False says that there are none.
    meanings : dict or False, optional
        As in `select_cases`.
    horizon : int
        The nearest rows that the local rate looks at.
    exact : bool
        Count every row for every measure, however long that takes.
    time_budget : float
        A table too large for this many seconds is ranked by racing on seeded samples.
    sizes : list of int, optional
        The rows of each round, in place of the budget. A ranking's own `sizes` repeat it on any machine.
    seed : int
    progress, on_round : callable, optional
        They hear the share of the work that is done, and the ranking after each round of a race.

    Returns
    -------
    Ranking

    Examples
    --------
    >>> cases = cc.select_cases(cc.load_dataset("wine"), "cultivar")
    >>> cc.rank_measures(cases.X, cases.y, ["euclidean", "euclidean:zscore"]).best
    'euclidean:zscore'
    """
    cases = as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings)
    rules = {"horizon": horizon, "exact": exact, "time_budget": time_budget, "sizes": sizes, "seed": seed}
    return rank_cases(cases, measures, on_round, progress=progress or notebook_progress("Ranking"), **rules)


def rank_cases(
    cases: Cases, measures: Measures = None, on_round: Callable[[Ranking], None] | None = None, **options: Any
) -> Ranking:
    """`options` are those of `race`, which `rank_measures` explains."""
    named = _by_name(default_measures(cases.X) if measures is None else measures)
    fitted, left_out = fit_applicable(named, cases)
    if any(map(compares_features, fitted.values())):
        cases = with_noticed(cases)
    is_noticed = bool(cases.hints) or cases.copies is not None
    given = without_noticed(cases).changed(copies=None).structure if is_noticed else None

    assumed = dict.fromkeys(note for name in fitted for note in own_rows_notes(named[name], fitted[name], cases))
    fairness_notes = [OWN_ROWS_NOTE] if OWN_ROWS_NOTE in assumed else []
    notes = [*structure_notes(cases), *assumed, *lone_class_notes(cases.outcomes)]
    if is_noticed:
        notes.append(_GAMMA_NOTE)
    target, rows = repr(cases.target) if cases.target else "the outcome", len(cases)

    def ranking_after(latest: Round) -> Ranking:
        frame = _frame(latest, list(fitted))
        names, sample_notes = frame["measure"].tolist(), _sample_notes(latest, rows)
        leader = latest.standings[names[0]].tally
        return Ranking(
            frame=frame,
            verdict=verdict_on(frame, leader, rows, target),
            gaps=_gaps(latest, names),
            class_rates=pd.DataFrame([latest.standings[name].tally.class_rates for name in names], names),
            rows=rows,
            sample_rows=len(leader.outcome),
            sizes=latest.sizes,
            target=target,
            outcome=leader.outcome.kind,
            baseline=guessing_score(leader.outcome),
            left_out=left_out,
            notes=notes + sample_notes,
            row_notes=fairness_notes + sample_notes,
            hints=cases.hints,
        )

    for latest in race(fitted, cases, given=given, **options):
        if on_round:
            on_round(ranking := ranking_after(latest))
    return ranking if on_round else ranking_after(latest)


def with_noticed(cases: Cases) -> Cases:
    """Settled cases that keep all their features, since Γ is that of the columns that were given."""
    settled = settle(cases)
    return settled if settled.X is cases.X else settled.changed(X=cases.X)


def _by_name(measures: Measures) -> dict[str, MeasureChoice]:
    if isinstance(measures, Mapping):
        named = {str(name): measure for name, measure in measures.items()}
    else:
        named = {}
        single = isinstance(measures, str) or not isinstance(measures, Iterable) or getattr(measures, "ndim", 1) == 2
        choices: Any = [measures] if single else measures
        for measure in choices:
            name = measure_name(measure)
            if name in named and not isinstance(measure, str):  # Two lambdas, or two matrices.
                name = f"{name} {len(named) + 1}"
            named[name] = measure
    if not named:
        raise InputError("There is no measure to rank. Choose at least one, such as 'euclidean:zscore'.")
    return named


def fit_applicable(named: Mapping[str, MeasureChoice], cases: Cases) -> tuple[dict[str, FittedMeasure], dict[str, str]]:
    """The measures that have a meaning for these cases, and for each of the others the reason why it has none."""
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
                "gamma": standing.as_given.gamma,
                "rate": standing.rate,
                "rate_low": standing.interval[0],
                "rate_high": standing.interval[1],
                "local_rate": counted.local_rate,
                "knn_score": standing.knn_score,
                "tied_with_best": bool(close and name in latest.finalists),
                "balanced_rate": counted.balanced_rate,
                "share_of_bound": standing.as_given.gamma / standing.as_given.bound,
                "sample_rows": len(counted.outcome),
                "same_as": "" if twin == name else twin,
            }
        )
    return pd.DataFrame(records)


def _gaps(latest: Round, names: list[str]) -> pd.DataFrame:
    best, rows = latest.standings[names[0]], []
    for standing in (latest.standings[name] for name in names):
        # A gap runs from −1 to 1, so half of it is taken as a rate around one half.
        gap = standing.rate - best.rate
        low, high = rate_interval((1 + gap) / 2, standing.errors_against(best).to_numpy() / 2)
        rows.append((gap, 2 * low - 1, 2 * high - 1))
    return pd.DataFrame(rows, pd.Index(names, name="measure"), ["gap", "gap_low", "gap_high"])


def _sample_notes(latest: Round, rows: int) -> list[str]:
    size, seed, measures = len(latest.sample.cases), latest.seed, len(latest.standings)
    notes = []
    if size < rows:
        notes.append(
            f"Ranked on a random sample of {size:,} of the {rows:,} rows (seed {seed}). The rates estimate the whole "
            "table's; Γ is the sample's own."
        )
    if dropped := measures - len(latest.finalists):
        notes.append(
            (f"The leaders were counted on all {rows:,} rows. " if size == rows else "")
            + f"{dropped} of the {measures} measures were clearly beaten on smaller random samples (seed {seed}), "
            "and stopped there: their rates are estimates, and their Γ is their sample's."
        )
    if notes:
        notes.append(
            f"The rounds had the sizes {' '.join(map(str, latest.sizes))}, which repeat this ranking anywhere."
        )
        notes.append("Γ, the local rate and the k-NN score depend on the number of rows: compare them at equal rows.")
    if latest.sample.weights is not None:
        notes.append(
            "Rare outcomes have more than their share of the sample. The rates are weighted back to the whole table; "
            "the local rate and the k-NN score are not."
        )
    return notes
