"""The advice in plain words."""

from dataclasses import dataclass

import pandas as pd

from coat_core.cases.cases import Cases
from coat_core.cases.structure import Hint
from coat_core.errors import counted, joined, listed
from coat_core.learning.learners import LEARNERS
from coat_core.measures.kinds.origin import Recipe
from coat_core.measures.mixed import has_compounds, ordinary_columns
from coat_core.measures.naming import column_words, measure_words
from coat_core.validation.candidates import FEWEST_TO_LEARN
from coat_core.validation.selection import Selection
from coat_core.voting.scoring import FEWEST_IN_A_CLASS, Scoring

_NOTICEABLE = 0.005  # A smaller gap in a score is not worth a sentence.
_SMALL_CLASS = 0.5  # As a share of the largest class. Such a class can be mostly missed under a high accuracy.
_SHOWN_VOTERS = 5


@dataclass(frozen=True, eq=False)
class Wording:
    """`weights` are the columns' shares, and `other_score` is the score without what was noticed, if anything was."""

    cases: Cases
    selection: Selection
    weights: pd.Series
    class_scores: pd.DataFrame
    hints: list[Hint]
    other_score: float | None

    @property
    def _scoring(self) -> Scoring:
        return self.selection.contest.scoring

    def _recipe(self, name: str) -> Recipe:
        recipe = self.selection.contest.candidates[name]
        assert isinstance(recipe, Recipe)
        return recipe

    def of_measure(self) -> str:
        """The advised measure, as words that follow "Compare rows". A learned one is said by its columns."""
        name = self.selection.choice.name
        sample = self.selection.sample
        # Beside other columns, a stock measure's name would name the comparison of one column alone.
        if self.selection.measure.is_learned or (has_compounds(sample) and sample.X.shape[1] > 1):
            return column_words(self.weights)
        return f"by {self.of_candidate(name)}"

    def of_candidate(self, name: str) -> str:
        """What a list calls a candidate."""
        recipe = self._recipe(name)
        if not recipe.sees_outcome:
            is_mixed = has_compounds(self.selection.sample) and bool(ordinary_columns(self.selection.sample.X))
            return f"an even mix with {measure_words(name)}" if is_mixed else measure_words(name)
        shares = [f"{share:.0%} for {str(column)!r}" for column, share in recipe.least_shares]
        if recipe.compound_share:
            shares.append(f"{recipe.compound_share:.0%} for texts and vectors")
        words = LEARNERS[recipe.learner].words
        return f"{words}, with {joined(shares)}" if shares else words

    def headline(self) -> str:
        leaks = [hint for hint in self.hints if hint.kind == "giveaway"]
        warning = [f"Check {str(hint.column)!r} first: it alone gives the outcome away." for hint in leaks]
        return " ".join(filter(None, [*warning, self._finding(), self._small_class(), self._noticed()]))

    def _finding(self) -> str:
        choice, show = self.selection.choice, self._scoring.format
        target = repr(self.cases.target) if self.cases.target else "the outcome"
        score = self._scoring.quote_with_interval(choice.score, choice.interval)
        guess = f"{show(choice.baseline)} for always guessing"
        if not choice.found:
            return (
                f"Nothing was found that predicts {target} on {self._new_rows()}: the best measure has {score}, and "
                f"is not clearly better than the {guess}."
            )
        plain = next(iter(choice.scores.index))
        rival = ""
        if choice.score - choice.scores[plain] >= _NOTICEABLE and show(choice.score) != show(choice.scores[plain]):
            rival = f"{show(choice.scores[plain])} for {self.of_candidate(plain)} and "
        weak = ""
        if self._scoring.name != "r2" and choice.interval[0] <= choice.baseline:
            weak = " That alone is not clearly better than guessing, but the chances that they give are."
        return (
            f"Compare rows {self.of_measure()}. On {self._new_rows()}, the similar cases then predict {target} with "
            f"{score}, against {rival}{guess}.{weak}"
        )

    def _small_class(self) -> str:
        """A high score can hide a class that is mostly missed, so the worst small class gets its own figure."""
        classes = self.class_scores
        if not (self.selection.choice.found and len(classes)):
            return ""
        is_small = (classes["rows"] <= _SMALL_CLASS * classes["rows"].max()) & (classes["tested"] >= FEWEST_IN_A_CLASS)
        if not is_small.any():
            return ""
        worst = classes[is_small].sort_values("right", kind="stable").index[0]
        right, label = classes.loc[worst, "right"], str(classes.loc[worst, "class"])
        if not self._scoring.balanced and right >= self.selection.choice.interval[0]:
            return ""
        return f"They find {right:.0%} of the small class {label!r}."

    def _noticed(self) -> str:
        if self.other_score is None:
            return ""
        hint, other = self.cases.hints[0], self._scoring.format(self.other_score)
        if hint.kind == "groups":
            name = repr(str(hint.column))
            return f"Rows of one {name} belong together, so they were held out together; if mixed, they score {other}."
        order = "the file's order" if hint.column is None else repr(str(hint.column))
        held = "later rows" if self.cases.time is not None else "whole runs of rows"
        return f"The rows follow each other in time, by {order}, so {held} were held out; if mixed, they score {other}."

    def _new_rows(self) -> str:
        structure = self.cases.structure
        if structure.groups is None:
            return "new rows" if structure.time is None else "later rows"
        group = f"a new {structure.group_name!r}" if structure.group_name else "new groups"
        return f"rows of {group}" if structure.time is None else f"later rows of {group}"

    def details(self) -> list[str]:
        """Why this measure, and what its score means."""
        choice, scoring = self.selection.choice, self._scoring
        if not choice.found:
            sentences = ["More rows, or other columns, may show a pattern."]
        else:
            sentences = [self._why(), self._vote(), self._higher_rival()]
        if choice.rough:
            sentences.append("Too few groups or moments were tested to tell how they differ: the range is too narrow.")
        if scoring.balanced:
            rarest = self.class_scores.sort_values("rows", kind="stable").iloc[0]
            is_rare = rarest["rows"] <= _SMALL_CLASS * self.class_scores["rows"].max()
            reason = (
                f"{str(rarest['class'])!r} has only {counted(int(rarest['rows']), 'row')}, so each"
                if is_rare
                else "Each"
            )
            sentences.append(f"{reason} class counts equally in the score.")
        if scoring.evens_classes:
            sentences.append("The answer is the class whose chance is highest for its share of the rows.")
        return list(filter(None, sentences))

    def _why(self) -> str:
        recipe = self._recipe(self.selection.choice.name)
        if recipe.sees_outcome:
            return LEARNERS[recipe.learner].about
        if any(self._recipe(name).sees_outcome for name in self.selection.contest.candidates):
            return "No measure that was learned from the outcome did clearly better, so a plain one will do."
        return ""

    def _vote(self) -> str:
        vote = self.selection.choice.vote
        if vote.is_plain:
            return (
                "The nearest case decides." if vote.voters == 1 else f"The {vote.voters:,} nearest cases vote equally."
            )
        share = vote.weights[:_SHOWN_VOTERS].sum()
        return f"Nearer cases weigh more in the vote, of which the nearest five hold {share:.0%}."

    def _higher_rival(self) -> str:
        choice = self.selection.choice
        leader = str(choice.scores.idxmax())
        is_steered = bool(self._recipe(choice.name).least_shares) and not self._recipe(leader).sees_outcome
        if choice.scores[leader] - choice.scores[choice.name] < _NOTICEABLE or is_steered:
            return ""
        return f"{capitalised(self.of_candidate(leader))} scored a little more in the test, but within luck."

    def method_notes(self, seed: int) -> list[str]:
        """Which rows stand behind the score."""
        structure, outcome = self.cases.structure, self.cases.outcomes
        choice, contest, sampled = self.selection.choice, self.selection.contest, len(self.selection.sample)
        without = "without it" if structure.groups is None else "without its group"
        earlier = "" if structure.time is None else ", from earlier rows only"
        notes = [
            f"The score comes from {counted(len(contest.tested), 'row')}, each predicted by a measure that was fitted "
            f"{without}{earlier}. The range in brackets is a 95% interval."
        ]
        if (luck := choice.scores[choice.name] - choice.score) >= _NOTICEABLE:
            notes.append(
                f"The best of {len(choice.scores)} measures is partly lucky, so its score was lowered by {luck:.3f}. "
                "The other measures' scores are as measured."
            )
        if sampled < len(self.cases):
            notes.append(
                f"The measures were learned and tested on a random sample of {sampled:,} of the {len(self.cases):,} "
                f"rows (seed {seed}). The model holds all the rows, so its score is usually a little higher."
            )
        if outcome.has_classes and (lone := outcome.sizes == 1).any():
            notes.append(f"No measure can predict a class of one row: {listed(outcome.levels[lone], 5)}.")
        if sampled < FEWEST_TO_LEARN:
            notes.append(f"With only {sampled} rows, no measure was learned, and all of this is rough.")
        if contest.rates.isna().any():
            notes.append("No fold held out rows that can be compared with each other, so there are no inversion rates.")
        return notes


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]
