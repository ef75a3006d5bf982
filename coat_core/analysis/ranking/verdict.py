"""What a ranking means, in plain words."""

from dataclasses import dataclass

import pandas as pd

from coat_core.cases.outcome import Outcome
from coat_core.errors import InputError, joined
from coat_core.inversions.summary import outvoted_notes
from coat_core.inversions.tally import CHANCE, Tally
from coat_core.measures.naming import about_measure, measure_words

NEAR_CHANCE = 0.4
_FEW_ROWS = 30
_NAMES_LISTED = 5
_SLIGHT_GAIN, _CLEAR_GAIN = 0.01, 0.02


@dataclass(frozen=True)
class Verdict:
    """Plain text. `for_neighbours` is the ranked measure whose neighbours did best, which need not be the first.

    `rate_details` are the `details` without that second choice, for a page on which the advice gives the answer.
    """

    headline: str
    details: list[str]
    for_neighbours: str
    rate_details: list[str]

    def __str__(self) -> str:
        return "\n".join([self.headline, *self.details])


def guessing_score(outcome: Outcome) -> float:
    """The k-NN score of always giving the commonest class, or the mean."""
    return float(outcome.sizes.max() / len(outcome)) if outcome.has_classes else 0.0


def verdict_on(frame: pd.DataFrame, counts: Tally, rows: int, target: str) -> Verdict:
    """`frame` is a ranking's, of a table with so many `rows`, and `counts` are those of its best measure."""
    best = frame.iloc[0]
    # A local rate or a k-NN score can be compared only at one number of rows.
    finalists = frame[frame["sample_rows"] == best["sample_rows"]]
    by_vote = finalists.sort_values(["knn_score", "local_rate"], ascending=[False, True], kind="stable").iloc[0]
    by_local_rate = finalists.sort_values("local_rate", kind="stable").iloc[0]
    chosen = by_vote if by_vote["knn_score"] > best["knn_score"] else by_local_rate
    neighbours = _neighbours(counts.outcome, best, chosen, by_local_rate)
    details = [_meaning(counts.outcome, best), _ties(frame), neighbours, *outvoted_notes(counts.outcome)]
    if best["rate"] >= NEAR_CHANCE:
        details.append(_near_chance(counts, best, by_vote))
    elif best["rate_high"] >= CHANCE:
        details.append("Its interval reaches chance: too few rows, or too few of a rare outcome, stand behind it.")
    if rows < _FEW_ROWS:
        details.append(f"With only {rows} rows, all of this is rough, and the intervals may be too narrow.")
    words = measure_words(best["measure"])
    headline = f"Of the measures ranked, {words} has the lowest inversion rate for {target}: {best['rate']:.3f}"
    if best["rate"] >= NEAR_CHANCE:
        headline += ", which is near chance" if best["rate_high"] < CHANCE else ", which is no better than chance"
    details = list(filter(None, details))
    return Verdict(f"{headline}.", details, chosen["measure"], [each for each in details if each != neighbours])


def _meaning(outcome: Outcome, best: pd.Series) -> str:
    share = 100 * best["rate"]
    how_often = "never" if share == 0 else f"in {share:.{1 if share < 10 else 0}f}% of the comparisons"
    how_often = "in under 0.1% of the comparisons" if 0 < share < 0.1 else how_often
    if outcome.kind == "class":
        fault = f"a row of another class looks nearer than a row of the same class {how_often}"
    else:
        fault = f"the nearer of two rows has the more different outcome {how_often}"
    if share == 0:
        fault = "a nearer row never has the less similar outcome"
    return f"{_about(best['measure'])}Under it, {fault}. A rate of 0 is perfect, and 0.5 is chance."


def _about(name: str) -> str:
    try:
        return f"Its name is {name}, and it measures {about_measure(name)}. "
    except InputError:  # The user's own measure.
        return ""


def _ties(frame: pd.DataFrame) -> str:
    rivals = frame.iloc[1:]
    same = rivals["same_as"] == frame["measure"].iloc[0]
    tied = rivals[rivals["tied_with_best"] & ~same]
    sentences = []
    if same.any():
        sentences.append(f"Here {_names(rivals[same])} {'gives' if same.sum() == 1 else 'give'} the same counts.")
    if len(tied):
        sentences.append(f"Statistically tied with that rate: {_names(tied)}.")
    elif not same.all():
        sentences.append("No other measure's rate is statistically tied with it.")
    return " ".join(sentences)


def _neighbours(outcome: Outcome, best: pd.Series, chosen: pd.Series, by_local_rate: pd.Series) -> str:
    if chosen["measure"] == best["measure"]:
        return f"It is also the choice for finding neighbours: {_score(outcome, best)}."
    if chosen["knn_score"] > best["knn_score"]:
        reason = f"{_score(outcome, chosen, best)}."
        if chosen["knn_score"] - best["knn_score"] < _SLIGHT_GAIN:
            reason += " The difference is slight."
        if by_local_rate["local_rate"] < chosen["local_rate"]:
            reason += f" The lowest local rate is that of {measure_words(by_local_rate['measure'])}."
    else:
        reason = (
            f"its local rate, among the nearest rows only, is {chosen['local_rate']:.3f} against "
            f"{best['local_rate']:.3f}, and {_score(outcome, chosen, best)}."
        )
    return f"For finding neighbours, choose {measure_words(chosen['measure'])}: {reason}"


def _score(outcome: Outcome, row: pd.Series, rival: pd.Series | None = None) -> str:
    if outcome.has_classes:
        form, guess = ".1%", f"guessing the commonest class: {guessing_score(outcome):.1%}"
        claim = f"give the right class for {row['knn_score']:{form}} of the rows"
    else:
        form, guess = ".3f", "guessing the mean: 0"
        claim = f"predict the outcome with an R² of {row['knn_score']:{form}}"
    other = "" if rival is None else f"{measure_words(rival['measure'])}: {rival['knn_score']:{form}}; "
    return f"its five nearest neighbours {claim} ({other}{guess})"


def _near_chance(counts: Tally, best: pd.Series, by_vote: pd.Series) -> str:
    sentences = [
        "A rate near chance need not mean that the outcome is unpredictable: far rows count as much as near ones."
    ]
    rates, baseline = pd.Series(counts.class_rates), guessing_score(counts.outcome)
    uneven = len(rates) > 1 and best["balanced_rate"] < min(best["rate"] - _CLEAR_GAIN, CHANCE - 2 * _CLEAR_GAIN)
    if uneven:
        sentences.append(
            f"Here it is {rates.min():.2f} for the rows of {str(rates.idxmin())!r} and {rates.max():.2f} for those of "
            f"{str(rates.idxmax())!r}; with classes counted equally, the balanced rate is {best['balanced_rate']:.2f}."
        )
    # The best of many scores beats the baseline a little by luck alone, so it must do so by two standard errors.
    variance = baseline * (1 - baseline) if counts.outcome.has_classes else 0.25
    if by_vote["knn_score"] > baseline + max(_CLEAR_GAIN, 2 * (variance / len(counts.outcome)) ** 0.5):
        sentences.append("Near neighbours do better than guessing, so there is structure close up.")
    elif not uneven:
        sentences.append(
            "But their neighbours do not clearly beat guessing either: these measures find little in these columns."
        )
    sentences.append("Leaving out noisy columns, or learning a measure, may lower it.")
    return " ".join(sentences)


def _names(rows: pd.DataFrame) -> str:
    names = list(map(measure_words, rows["measure"]))
    if len(names) > _NAMES_LISTED:
        names[_NAMES_LISTED - 1 :] = [f"{len(names) - _NAMES_LISTED + 1} more"]
    return joined(names)
