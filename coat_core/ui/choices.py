"""What a visitor chose for one table. Choices go by column name, so each lasts for as long as its column does."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

from coat_core.cases.cases import Cases
from coat_core.cases.meanings import Meaning
from coat_core.cases.outcome import OutcomeChoice, guess_outcome
from coat_core.cases.selection import NOT_FEATURES, default_features, guess_target
from coat_core.errors import InputError, listed
from coat_core.tables import Table
from coat_core.ui.label_order import in_likely_order
from coat_core.voting.scoring import scores_for

ROW_ORDER = "(the order of the rows)"
ROLES = {"target": "the outcome", "group": "the group", "time": "the time"}
MOST_CLASSES = {"ordered": 100, "table": 30}
MOST_VOTERS = 50


@dataclass(frozen=True)
class OutcomeRule:
    """How two outcomes are compared. `kind` is 'class', 'numeric', 'relative', 'ordered', 'table', or None to guess."""

    kind: str | None = None
    order: tuple[str, ...] | None = None
    pairs: Mapping[tuple[str, str], float] = field(default_factory=dict)

    def classes(self, column: pd.Series) -> list[Any]:
        """The classes that were put in order, then the others."""
        classes = column.dropna().drop_duplicates().sort_values().tolist()
        if len(classes) > MOST_CLASSES.get(self.kind or "", len(classes)):
            raise InputError(
                f"{column.name!r} has {len(classes):,} values, too many to arrange by hand. Treat it in another way."
            )
        if all(isinstance(label, str) for label in classes) and not getattr(column.dtype, "ordered", False):
            classes = in_likely_order(classes)
        places = {label: place for place, label in enumerate(self.order or ())}
        return sorted(classes, key=lambda label: places.get(str(label), len(places)))

    def outcome(self, column: pd.Series) -> OutcomeChoice:
        if self.kind == "table":
            labels = sorted(map(str, self.classes(column)))
            gaps = [[self.pairs.get((min(a, b), max(a, b)), float(a != b)) for b in labels] for a in labels]
            return pd.DataFrame(gaps, labels, labels)
        if self.kind == "ordered":
            return self.classes(column)
        return self.kind or guess_outcome(column)


@dataclass(frozen=True)
class AdviceOptions:
    """The options of `advise` that have these names. Weights and the threshold go by the class's name as text."""

    k: int | str = "auto"
    score: str = "auto"
    class_weight: Mapping[str, float] = field(default_factory=dict)
    threshold: Mapping[str, float] = field(default_factory=dict)
    insist: Mapping[str, float] = field(default_factory=dict)
    sentences: str | None = None

    def arguments(self, cases: Cases) -> dict[str, Any]:
        """Those that are set and suit these cases. The others wait for the outcome or column that they were set for."""
        outcome = cases.outcomes
        classes = {str(label): label for label in outcome.levels.tolist()} if outcome.has_classes else {}
        columns = compared_columns(cases)
        arguments: dict[str, Any] = {}
        if self.k != "auto":
            arguments["k"] = self.k
        if self.score in scores_for(outcome)[1:]:
            arguments["score"] = self.score
        option, by_class = ("threshold", self.threshold) if len(classes) == 2 else ("class_weight", self.class_weight)
        if by_class and by_class.keys() <= classes.keys():
            arguments[option] = {classes[name]: value for name, value in by_class.items()}
        if insist := {name: share for name, share in self.insist.items() if name in columns}:
            arguments["insist"] = insist
        return arguments


def compared_columns(cases: Cases) -> list[str]:
    """The features as a measure names them, in which a place stands for its latitude and longitude."""
    meanings = cases.meanings.within(cases.X.columns)
    replaced = {source for name, meaning in meanings.items() for source in meaning.replaces(name) if source != name}
    return [name for name in dict.fromkeys([*cases.X.columns, *meanings]) if name not in replaced]


@dataclass(frozen=True)
class Choices:
    """The features are kept as departures from the usual ones, so that they outlast a new outcome or a new reading.

    A `group` or `time` of None is noticed, and False says that there is none. A `measure` of None is the advised one.
    """

    target: str | None
    guessed: bool = True
    comparisons: Mapping[str, OutcomeRule] = field(default_factory=dict)
    left_out: frozenset[str] = frozenset()
    added: frozenset[str] = frozenset()
    group: str | Literal[False] | None = None
    time: str | Literal[False] | None = None
    meanings: Mapping[str, Meaning | None] | None = None
    advice: AdviceOptions = field(default_factory=AdviceOptions)
    measure: str | None = None

    @property
    def comparison(self) -> OutcomeRule:
        return self.comparisons.get(self.target or "", OutcomeRule())

    def candidates(self, table: Table) -> list[str]:
        """The columns that can be features, having no other role."""
        return [name for name in table.frame.columns if name not in (self.target, self.group, self.time)]

    def features(self, table: Table) -> list[str]:
        wanted = {*default_features(table, self.target, self.group, self.time), *self.added} - self.left_out
        return [name for name in self.candidates(table) if name in wanted]

    def unusual_features(self, table: Table) -> list[str] | None:
        """The features, or None if they are those that `select_cases` would take by itself."""
        features = self.features(table)
        return None if features == Choices(self.target, group=self.group, time=self.time).features(table) else features

    def with_features(self, add: Collection[str] = (), leave_out: Collection[str] = ()) -> "Choices":
        added, left_out = self.added.union(add).difference(leave_out), self.left_out.union(leave_out).difference(add)
        return replace(self, added=added, left_out=left_out)

    def with_comparison(self, **changes: Any) -> "Choices":
        return replace(self, comparisons={**self.comparisons, self.target or "": replace(self.comparison, **changes)})

    def with_role(self, role: str, name: str | Literal[False] | None) -> tuple["Choices", list[str]]:
        """Make a column the 'target', 'group' or 'time', and say which other role it had to give up."""
        lost = [other for other in ROLES if other != role and isinstance(name, str) and getattr(self, other) == name]
        changes: dict[str, Any] = {**dict.fromkeys(lost), role: name, "guessed": self.guessed and role != "target"}
        notes = [f"{name!r} is now {ROLES[role]}, so it is no longer {ROLES[other]}." for other in lost]
        return replace(self, **changes), notes

    def carried(self, old: Table, new: Table) -> tuple["Choices", list[str]]:
        """These choices on a new reading or a new version of their table, and what had to be dropped."""
        choices, notes, names = self, [], {*new.frame.columns, ROW_ORDER, None, False}
        for role in ("group", "time"):
            if getattr(self, role) not in names:
                choices = choices.with_role(role, None)[0]
                notes.append(f"The table no longer has {getattr(self, role)!r}, which was the {role}.")
        if self.target not in names:
            choices, lost = choices.with_role("target", guess_target(new))
            choices = replace(choices, guessed=True)
            notes += [f"The table no longer has {self.target!r}, so the outcome is a guess: {choices.target!r}.", *lost]
        chosen = {*self.features(old), *self.left_out} - names
        if gone := [name for name in old.frame.columns if name in chosen]:
            notes.append(f"The table no longer has {listed(gone, 4)}. Check the features.")
        lost = [name for name in self.features(old) if name in choices.candidates(new)]
        if lost := [name for name in lost if new.kinds[name] in NOT_FEATURES and name not in choices.features(new)]:
            notes.append(f"No longer a feature, being {NOT_FEATURES[new.kinds[lost[0]]]}: {listed(lost, 4)}.")
        return choices._without_meanings_of(set(old.frame.columns) - names), notes

    def _without_meanings_of(self, gone: set[str]) -> "Choices":
        if not isinstance(self.meanings, Mapping):
            return self
        columns = {name: meaning.sources(name) if meaning else (name,) for name, meaning in self.meanings.items()}
        kept = {name: meaning for name, meaning in self.meanings.items() if gone.isdisjoint(columns[name])}
        return replace(self, meanings=kept)
