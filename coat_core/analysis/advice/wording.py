"""The advice in plain words."""

import pandas as pd

from coat_core.analysis.advice.candidates import BLEND, FEWEST_TO_LEARN, MIX, MIX_WEIGHTS
from coat_core.analysis.advice.choice import Choice
from coat_core.analysis.advice.scoring import Scoring
from coat_core.analysis.advice.validation import Validation
from coat_core.cases.cases import Cases
from coat_core.errors import counted, listed
from coat_core.measures import FittedMeasure
from coat_core.measures.kinds import BlendedMeasure, CompoundMeasure
from coat_core.measures.naming import measure_words

_LEARNED = {
    "stretched": (
        "stretched columns",
        "It stretches each column where the outcome changes along it, and shrinks the columns that do not matter.",
    ),
    "learned": ("learned weights", "It weighs and combines the columns so that near rows have near outcomes."),
    BLEND: (
        "the learned blend",
        "It is fitted to this table: two rows are near if they look alike in the columns that matter, and those "
        "columns point to the same outcome.",
    ),
}
_NOTICEABLE = 0.005
_HARD_TO_BEAT = 0.6
_COLUMNS_NAMED = 3


def candidate_words(name: str, measure: FittedMeasure | None, mixed: bool) -> str:
    """What a sentence calls a candidate. On a `mixed` table, a stock one blends all kinds of column equally."""
    if name in _LEARNED:
        return _LEARNED[name][0]
    if not isinstance(measure, BlendedMeasure) or not measure.is_learned:
        return "an even mix with " * mixed + measure_words(name)
    parts = [part for part in measure.parts if isinstance(part, CompoundMeasure)]
    compared = " and ".join(f"{str(part.columns[0])!r} ({measure_words(part.name)})" for part in parts[:2])
    compared += " and others" * (len(parts) > 2)
    if name == MIX:
        return compared + ", weighed against the other columns" * (len(parts) < len(measure.parts))
    return f"the learned blend, with {MIX_WEIGHTS[name]} weight on {compared}"


def headline(choice: Choice, words: str, yardstick: tuple[str, float] | None, scoring: Scoring, cases: Cases) -> str:
    """`yardstick` is the words and the score of the plain measure, unless that is the advised one."""
    target, show = repr(cases.target) if cases.target else "the outcome", scoring.format
    score = scoring.quote(f"{show(choice.score)} ({show(choice.interval[0])} to {show(choice.interval[1])})")
    guess = f"{show(choice.baseline)} for always guessing"
    if not choice.found:
        return (
            f"Nothing was found that predicts {target} on {_new_rows(cases)}: the best measure has {score}, which is "
            f"not clearly above the {guess}."
        )
    voters = "the nearest row predicts" if scoring.k == 1 else f"the {scoring.k} nearest rows predict"
    plain = f"{show(yardstick[1])} for {yardstick[0]} and " if yardstick else ""
    return f"Use {words}: on {_new_rows(cases)}, {voters} {target} with {score}, against {plain}{guess}."


def _new_rows(cases: Cases) -> str:
    structure = cases.structure
    rows = "new rows" if structure.time is None else "later rows"
    if structure.groups is None:
        return rows
    group = f"a new {structure.group_name!r}" if structure.group_name else "new groups"
    return f"{rows.removeprefix('new ')} of {group}"


def details(choice: Choice, words: dict[str, str], rates: pd.Series, scoring: Scoring, cases: Cases) -> list[str]:
    """Why this measure, and what its score means. `words` and `rates` are those of every candidate."""
    scores, sentences = choice.scores, []
    if not choice.found and scoring.name == "accuracy" and choice.baseline > _HARD_TO_BEAT:
        sentences.append("One class is so common that guessing it is hard to beat: try the balanced accuracy.")
    elif not choice.found:
        sentences.append("More rows, or other columns, may show a pattern.")
    elif choice.name in _LEARNED:
        sentences.append(_LEARNED[choice.name][1])
    elif not choice.name.startswith(MIX) and BLEND in scores:
        sentences.append("No measure that was learned from the outcome did clearly better, so a plain one will do.")
    if choice.found and scores.max() - scores[choice.name] >= _NOTICEABLE:
        leader = str(scores.idxmax())
        worse = ", and its inversion rate is higher" * bool(rates[leader] > rates[choice.name])
        sentences.append(f"{capitalised(words[leader])} scored a little more in the test, but within luck{worse}.")
    if choice.rough:
        sentences.append("Too few groups or moments were tested to tell how much they differ: the range is too narrow.")
    if scoring.balanced:
        sizes, levels = cases.outcomes.sizes, cases.outcomes.levels
        rarest = min(range(len(sizes)), key=lambda code: sizes[code] or len(cases))
        sentences.append(
            f"{str(levels[rarest])!r} has only {counted(int(sizes[rarest]), 'row')}, so each class counts equally in "
            "the score, and a neighbour's vote is divided by its class's share of the rows."
            if sizes[rarest] < sizes.max() / 2
            else "Each class counts equally in the score."
        )
    return sentences


def leading_columns(weights: pd.Series) -> str:
    named = [f"{str(column)!r} ({weight:.0%})" for column, weight in weights.head(_COLUMNS_NAMED).items()]
    return f"The largest shares of the distance come from {', '.join(named)}."


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]


def method_notes(choice: Choice, validation: Validation, fitted: int, cases: Cases, seed: int) -> list[str]:
    """Which rows stand behind the score. The measures were `fitted` on so many of the `cases`."""
    structure, outcomes, tested = cases.structure, cases.outcomes, validation.tested
    notes = [
        f"The score comes from {counted(len(tested), 'row')}, each predicted by a measure that was fitted without it"
        + " or its group" * (structure.groups is not None)
        + ", from earlier rows only" * (structure.time is not None)
        + ". The range in brackets is a 95% interval."
    ]
    if (luck := choice.scores[choice.name] - choice.score) >= _NOTICEABLE:
        notes.append(
            f"The best of {len(choice.scores)} measures is partly lucky, so its score was lowered by {luck:.3f}. "
            "The other measures' scores are as measured."
        )
    if fitted < len(cases):
        notes.append(
            f"The measures were learned and tested on a random sample of {fitted:,} of the {len(cases):,} rows "
            f"(seed {seed}). With all rows to choose neighbours from, the score is usually a little higher."
        )
    if outcomes.has_classes and (lone := outcomes.sizes == 1).any():
        notes.append(f"No measure can predict a class of one row: {listed(outcomes.levels[lone], 5)}.")
    if fitted < 1.25 * FEWEST_TO_LEARN:
        notes.append(f"With only {fitted} rows, no measure was learned, and all of this is rough.")
    if validation.rates.isna().any():
        notes.append("No fold held out rows that can be compared with each other, so there are no inversion rates.")
    return notes
