"""Which columns help a measure, and which only add noise."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, norm

from coat_core.analysis.as_new import settled_under, structure_notes
from coat_core.analysis.diagnosis.ablation import Ablation
from coat_core.analysis.diagnosis.relevance import correlation_chances, shuffling_chances
from coat_core.analysis.diagnosis.triples import draw_triples, sampled_effects
from coat_core.arrays import Flags, Floats
from coat_core.cases.cases import Cases, as_cases
from coat_core.cases.meanings import MeaningChoice, Meanings
from coat_core.cases.outcome import OutcomeChoice
from coat_core.cases.sampling import Sample, Sampler
from coat_core.errors import InputError, joined, listed
from coat_core.inversions.jackknife import Z_95
from coat_core.inversions.tally import CHANCE
from coat_core.measures import MeasureChoice, fit_measure
from coat_core.measures.columns.schema import schema_of
from coat_core.measures.mixed import ordinary_columns
from coat_core.measures.naming import measure_words
from coat_core.measures.registry import meanings_under
from coat_core.parallel import Progress, notebook_progress
from coat_core.results import Result
from coat_core.validation.own_rows import own_rows

HELPS, HELPS_NEARBY, USEFUL_ALONE = "helps", "helps up close", "useful alone"
UNCLEAR, DILUTES, NOISE = "no clear effect", "weighs too much", "only noise"
UNUSED = "useful if fitted"
MEANINGS = {
    HELPS: "The rate rises without it.",
    HELPS_NEARBY: "The rate does not rise without it, but the nearest rows get clearly worse.",
    USEFUL_ALONE: "It beats chance alone, but the other columns repeat or drown it.",
    UNUSED: "It helps to predict new rows, with other columns or in part of its range, but not under this measure.",
    UNCLEAR: "Neither alone nor among the others does it make a clear difference.",
    DILUTES: "It beats chance alone, yet the rate falls without it.",
    NOISE: "It does not clearly beat chance alone or help to predict new rows, and the rate falls without it.",
}
USUAL_MEASURE = "euclidean:zscore"
MOST_COUNTED_COLUMNS = 120
_CORE_SECONDS = 1.2
_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 300, 5_000, 8_000_000
_FALSE_DISCOVERIES = 0.05
_LOCAL_CAUTION = 2.0  # The local errors leave out two of a row's three roles.
_LOCAL_GAIN = 0.05  # With few categories, dropping any column makes duplicates and moves the local rate a little.
_SMALLEST_CHANGE = 1e-4  # A column drowned by unscaled ones has an effect that is certain, and too small to matter.
_NAMED = 3


@dataclass(frozen=True, eq=False, repr=False)
class ColumnEffects(Result):
    """`frame` has a row a column, the most helpful first; docs/diagnose.md explains it.

    `rate` is the measure's with every column, and `rate_without_noise` without all those that only add noise, if it was
    counted. Rates are `balanced` for classes. `sampling` says what they were estimated from, or is empty.
    """

    frame: pd.DataFrame
    measure: str
    rate: float
    rate_without_noise: float | None
    balanced: bool
    sampling: str
    caveats: list[str]
    notes: list[str]

    @property
    def rate_name(self) -> str:
        return "balanced rate" if self.balanced else "rate"

    def named(self, verdict: str) -> list[Any]:
        """The columns with this verdict, in the frame's order."""
        return self.frame.loc[self.frame["verdict"] == verdict, "column"].tolist()

    def readable(self) -> pd.DataFrame:
        """The frame as text, with headings for people."""

        def spelled(name: str, form: str) -> pd.Series:
            return self.frame[name].map(form.format, na_action="ignore").astype("str")

        def interval(name: str, form: str) -> pd.Series:
            return spelled(f"{name}_low", form) + " to " + spelled(f"{name}_high", form)

        shown = {
            "Column": self.frame["column"].map(str),
            "Verdict": self.frame["verdict"],
            "Change without it": spelled("change", "{:+z.4f}"),
            "95% interval of the change": interval("change", "{:+z.4f}"),
            "Rate alone": spelled("alone", "{:.3f}"),
            "95% interval alone": interval("alone", "{:.3f}"),
        }
        return pd.DataFrame(shown).fillna("")

    @property
    def headline(self) -> str:
        best = self.frame.loc[self.frame["alone"].idxmin()]
        if len(self.frame) == 1:
            judged = "better than chance" if best["verdict"] == HELPS else "not clearly better than chance"
            return f"The only column, {str(best['column'])!r}, has a {self.rate_name} of {self.rate:.3f}: {judged}."
        helpful, noisy = self.named(HELPS) + self.named(HELPS_NEARBY), self.named(NOISE)[::-1]
        good = f"{_names(helpful)} {'helps' if len(helpful) == 1 else 'help'} to find rows with a similar outcome"
        if not helpful and (useful := self.named(USEFUL_ALONE)):
            good = f"No one column changes much, but {_names(useful)} can beat chance alone"
        elif not helpful:
            good = "No column clearly helps to find rows with a similar outcome"
        bad = f"{_names(noisy)} only {'adds' if len(noisy) == 1 else 'add'} noise"
        return f"{good}; {bad if noisy else 'no column is clearly just noise'}."

    @property
    def details(self) -> list[str]:
        sentences = [f"With every column, this measure's {self.rate_name} is {self.rate:.3f}."]
        if self.rate_without_noise is not None:
            sentences.append(f"Without the noise it is {self.rate_without_noise:.3f}, though new rows may gain less.")
        if diluting := self.named(DILUTES)[::-1]:
            weighs = "tells a little but weighs" if len(diluting) == 1 else "tell a little but weigh"
            sentences.append(f"{_names(diluting)} {weighs} too much in this measure.")
        if unused := self.named(UNUSED):
            helps = "helps" if len(unused) == 1 else "help"
            sentences.append(f"{_names(unused)} {helps} to predict new rows, but only a fitted measure can use that.")
        return sentences + self.caveats

    def _summary(self) -> tuple[str, pd.DataFrame]:
        return self.headline, self.frame[["column", "verdict", "change", "alone"]]


def column_effects(
    X: Any,
    y: Any,
    *,
    measure: MeasureChoice = USUAL_MEASURE,
    outcome: OutcomeChoice = "auto",
    groups: Any = None,
    time: Any = None,
    meanings: MeaningChoice = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> ColumnEffects:
    """Find which columns help a measure, and which only add noise.

    A long table is counted on a seeded sample of its rows, and a very wide one on a sample of triples.

    Parameters
    ----------
    X, y, measure, outcome
        As in `complexity`. Under a learned measure, each row is seen under one that was learned without it.
    groups, time : a value for each row, a column's name, or False
        A row is then compared only with other groups, or only with earlier rows. By default clear ones are noticed.
    meanings : dict or False, optional
        As in `select_cases`.
    seed : int
    progress : callable, optional
        Hears the share of the work that is done.

    Returns
    -------
    ColumnEffects
        Its `frame` has each column's rate alone, the change in the measure's rate without it, and a verdict.

    Examples
    --------
    >>> cases = cc.select_cases(cc.load_dataset("penguins"), "species")
    >>> cc.column_effects(cases.X, cases.y).named("only noise")
    ['year']
    """
    cases = as_cases(X, y, outcome, groups=groups, time=time, meanings=meanings_under(measure, meanings))
    progress = progress or notebook_progress("Judging the columns")
    measure, cases = settled_under(measure, cases)
    drawn, weights = _sample(cases, seed)
    sample = cases.take(drawn)
    fitted = fit_measure(measure, sample)
    if not fitted.kind:
        raise InputError("A function or a matrix has no columns to leave out. Give a measure such as 'gower'.")
    sampling = f"a random sample of {len(sample):,} of the {len(cases):,} rows" if len(sample) < len(cases) else ""
    where = "In the sample: " if sampling and fitted is not measure else ""
    caveats = []
    if counted := len(fitted.columns) <= MOST_COUNTED_COLUMNS:
        own = own_rows(fitted, cases).take(drawn, sample)
        ablation = Ablation(measure, fitted, own, weights)
        rate, effects = ablation.whole.rate, ablation.effects(progress)
    else:
        if fitted.plain_sum(sample) is None:
            caveats.append(
                f"On a table this wide, {measure_words(fitted.name)} cannot be split by column, so "
                f"{measure_words(USUAL_MEASURE)} stands in."
            )
            sample = replace(sample, meanings=Meanings())  # A cycle or a place is no plain difference.
            fitted = fit_measure(USUAL_MEASURE, sample)
        # Triples share one space, so the anchors are the rows that the first of the measures never saw.
        own = own_rows(fitted, cases).take(drawn, sample)
        fitted = own.measures[0]
        space = fitted.plain_sum(sample)
        assert space is not None
        triples = draw_triples(sample, weights, len(fitted.columns), seed, own.folds == 0)
        rate, effects = sampled_effects(space, triples, progress)
        sampling = f"{len(triples.anchors):,} random triples" + f" from {sampling}" * bool(sampling)
    if not np.isfinite(rate):
        raise InputError("No row has two others whose outcomes differ in their gap to it. Check the outcome.")
    frame = _frame(fitted.columns, effects)
    ordinary = schema_of(sample).names if ordinary_columns(sample.X) else []
    doubtful = frame["verdict"].isin([NOISE, UNCLEAR]) & frame["column"].isin(ordinary)
    if names := frame["column"][doubtful].tolist():
        # The rate misses a column that matters only in part of its range, and a weak one among thousands.
        chances = (shuffling_chances if counted else correlation_chances)(sample, names, seed)
        useful = false_discovery_control(chances) < _FALSE_DISCOVERIES
        frame.loc[frame.index[doubtful][useful], "verdict"] = UNUSED if counted else USEFUL_ALONE
    if frame["change"].isna().any():
        caveats.append("This measure has no meaning with one column fewer, so the changes are left blank.")
    signal = frame["column"][frame["verdict"] != NOISE].tolist()
    quieter = ablation.keeping(signal) if counted and 0 < len(signal) < len(frame) else None
    return ColumnEffects(
        frame=_most_helpful_first(frame),
        measure=fitted.name,
        rate=rate,
        rate_without_noise=None if quieter is None else quieter.rate,
        balanced=sample.outcomes.has_classes,
        sampling=sampling and f"The columns' rates are estimated from {sampling} (seed {seed}).",
        caveats=caveats,
        notes=[*structure_notes(cases), *own.notes, *(where + note for note in fitted.notes)],
    )


def _sample(cases: Cases, seed: int) -> Sample:
    """As many rows as can be counted twice for every column in a moment."""
    width, pair_seconds = max(cases.X.shape[1], 1), 10e-9 if cases.outcomes.kind == "class" else 40e-9
    most = _MOST_CELLS / width if width > MOST_COUNTED_COLUMNS else (_CORE_SECONDS / (2 * width * pair_seconds)) ** 0.5
    size = int(np.clip(most // 100 * 100, _FEWEST_ROWS, _MOST_ROWS))
    return Sampler(cases.outcomes, seed).draw(size, rare_share=0.1)


def _frame(names: list[Any], effects: Floats) -> pd.DataFrame:
    alone, alone_error, change, change_error, local_change, local_error = effects.T
    informative, changes = _clear(alone - CHANCE, alone_error) & (alone < CHANCE), _clear(change, change_error)
    changes = changes & (np.abs(change) >= _SMALLEST_CHANGE)
    hurts = changes & (change < 0)
    signs = {
        HELPS: changes & (change > 0),
        HELPS_NEARBY: _clear(local_change, _LOCAL_CAUTION * local_error) & (local_change >= _LOCAL_GAIN),
        DILUTES: hurts & informative,
        NOISE: hurts,
        USEFUL_ALONE: informative,
    }
    return pd.DataFrame(
        {
            "column": pd.Series(names, dtype=object),
            "verdict": np.select(list(signs.values()), list(signs), UNCLEAR),
            "alone": alone,
            "alone_low": np.maximum(alone - Z_95 * alone_error, 0),
            "alone_high": np.minimum(alone + Z_95 * alone_error, 1),
            "change": change,
            "change_low": change - Z_95 * change_error,
            "change_high": change + Z_95 * change_error,
            "local_change": local_change,
        }
    )


def _most_helpful_first(frame: pd.DataFrame) -> pd.DataFrame:
    """By verdict; then by the change where it is clear, and else by the rate alone."""
    within = frame["alone"].where(~frame["verdict"].isin([HELPS, DILUTES, NOISE]), -frame["change"])
    return frame.iloc[np.lexsort((within, frame["verdict"].map(list(MEANINGS).index)))].reset_index(drop=True)


def _names(columns: list[Any]) -> str:
    return listed(columns, _NAMED) if len(columns) > _NAMED else joined([repr(str(name)) for name in columns])


def _clear(effects: Floats, errors: Floats) -> Flags:
    """Which effects are more than luck, allowing for how many are looked at (Benjamini and Hochberg)."""
    chances = 2 * norm.sf(np.nan_to_num(np.abs(effects) / np.maximum(errors, 1e-9)))
    return np.asarray(false_discovery_control(chances) < _FALSE_DISCOVERIES)
