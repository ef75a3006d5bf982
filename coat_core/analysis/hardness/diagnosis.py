"""Why a table is hard, in words. The rules and their thresholds are ours, not the papers'."""

from typing import NamedTuple

import numpy as np

from coat_core.cases.outcome import Outcome
from coat_core.errors import joined, listed
from coat_core.voting.scoring import Scoring

_LEVELS = (0.2, 0.5, 0.9)  # The better model's error, as a share of a guess's, from which each next level starts.
_CLEAR_LEAD = 0.1
_ROWS_A_COLUMN = 10
_RARE = 0.25  # As a share of an equal part.

_HARDNESS = ("is easy", "is of medium hardness", "is hard for simple models", "is very hard for simple models")
_OVERLAP = (
    "the classes are well apart",
    "the classes overlap in part",
    "the classes overlap heavily under this distance",
    "they tell the classes apart little better than chance",
)
_NOISE = (
    "the columns explain most of the outcome",
    "the columns explain part of the outcome",
    "they explain under half of the outcome",
    "they explain almost none of the outcome",
)


class Trial(NamedTuple):
    """A model's error on rows that it has not seen, and the error that it would have if the columns told nothing.

    For classes, that is the error of the advice's constant guess.
    """

    error: float
    guess: float

    @property
    def share(self) -> float:
        return min(self.error / self.guess, 1.0) if self.guess else 1.0


def diagnose(outcome: Outcome, width: int, neighbour: Trial, line: Trial | None) -> tuple[str, dict[str, str]]:
    """One sentence, and an answer with its evidence to each question.

    `outcome` covers all rows. `width` counts the columns of numbers. Texts and bare distances have no `line`.
    """
    classes, size = outcome.has_classes, len(outcome)
    level = int(np.searchsorted(_LEVELS, min(neighbour.share, (line or neighbour).share), side="right"))
    few = size < _ROWS_A_COLUMN * width
    # Both errors are noisy when few rows lie outside the largest class.
    lead = _CLEAR_LEAD + 1 / np.sqrt(size - outcome.sizes.max())
    winding = line is not None and line.share > neighbour.share + lead and not few
    hidden = line is not None and neighbour.share > _explained_share(line, outcome) + lead
    rare = outcome.levels[classes & (outcome.sizes < _RARE * size / len(outcome.levels))]

    causes = {
        "the boundary between them winds" if classes else "the relation is curved": winding,
        "this distance hides much of what the columns tell": hidden,
        "the rows are few for the columns": few,
        f"the class {listed(rare)} is rare" if len(rare) == 1 else f"{len(rare):,} classes are rare": len(rare) > 0,
    }
    others = joined([cause for cause, found in causes.items() if found])
    link = "" if not others else ", but " if level == 0 else ". Also, "
    headline = f"This table {_HARDNESS[level]}: {(_OVERLAP if classes else _NOISE)[level]}{link}{others}."

    straight = "a straight boundary" if classes else "a linear fit"
    if winding:
        shape = f"Yes. Neighbours do clearly better than {straight}."
    elif hidden:
        shape = f"No. Neighbours do clearly worse than {straight}, so try another distance."
    elif line is None:
        shape = "It cannot be told from texts or from distances alone."
    elif few or level == len(_LEVELS):
        shape = "It cannot be told from so few rows." if few else "It cannot be told, since both models fail."
    else:
        shape = f"No. Neighbours are not clearly better than {straight}."
    answers = {
        "Do the classes overlap?" if classes else "Is the outcome noisy?": _noise(level, outcome, neighbour, line),
        "Does the boundary wind?" if classes else "Is the relation curved?": shape,
    }
    if width:
        answers["Are the rows too few?"] = (
            f"{'Yes' if few else 'No'}. There are {size / width:,.{0 if size > 20 * width else 1}f} for each column "
            f"of numbers, and under {_ROWS_A_COLUMN} is few."
        )
    if classes:
        smallest = outcome.sizes.argmin()
        answers["Is a class rare?"] = (
            f"{'Yes' if len(rare) else 'No'}. The smallest, {listed([outcome.levels[smallest]])}, has "
            f"{outcome.sizes[smallest]:,} of the {size:,} rows."
        )
    return headline, answers


def _explained_share(line: Trial, outcome: Outcome) -> float:
    """The neighbour's share of error that a perfect distance could still give, if the line were the best rule."""
    if not outcome.has_classes:
        return line.share
    # The bound of Cover and Hart (1967), for so many classes.
    classes = max(int(np.count_nonzero(outcome.sizes)), 2)
    return float(line.share * max(2 - line.error * classes / (classes - 1), 1))


def _noise(level: int, outcome: Outcome, neighbour: Trial, line: Trial | None) -> str:
    answer = ("Hardly", "In part", "Yes, though a richer model may do better")[min(level, 2)]
    if outcome.has_classes:
        scoring = Scoring.of(outcome)
        score = scoring.quote(f"{1 - neighbour.error:.1%}")
        other = f", and a straight boundary {1 - line.error:.1%}" if line else ""
        constant = "one class" if scoring.balanced else "the commonest class"
        return (
            f"{answer}. On unseen rows, the nearest neighbour has {score}{other}. "
            f"Chance, which is always guessing {constant}, gets {1 - neighbour.guess:.0%}."
        )
    other = f", and a linear fit leaves {line.share:.0%} of it" if line else ""
    return f"{answer}. Nearest neighbours put the noise at {neighbour.share:.0%} of the outcome's variance{other}."
