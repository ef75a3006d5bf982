"""A few cases, small enough to follow by hand: blocks, strengths, and training one case at a time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from coat_core.errors import InputError
from coat_core.hcbr import HCBRClassifier

MOST_CASES, MOST_ATOMS, MOST_PASSES = 12, 24, 5

# The fourth case is misjudged at first, so that training has something to correct.
EXAMPLE = pd.DataFrame(
    [
        ("team meeting report", "work"),
        ("free prize click", "spam"),
        ("team meeting today", "work"),
        ("free lunch today", "work"),
        ("free prize today", "spam"),
        ("click report", "spam"),
    ],
    columns=["atoms", "class"],
)
EXAMPLE_QUERY = "free team lunch Friday"


@dataclass(frozen=True, eq=False)
class Walkthrough:
    """`steps` has a row a training step: the `pass`, the `case`, its `class`, the `answer`, and if it was `right`."""

    cases: list[set[str]]
    labels: list[Any]
    steps: pd.DataFrame

    def model_after(self, step: int) -> HCBRClassifier:
        """The model once training has seen `step` cases; 0 gives the first strengths."""
        model = HCBRClassifier(passes=0).fit(self.cases, self.labels)
        if seen := self.steps["case"].iloc[:step].tolist():
            model.update([self.cases[case] for case in seen], [self.labels[case] for case in seen])
        return model


def walk_through(cases: Sequence[set[str]], labels: Sequence[Any], *, passes: int = 1) -> Walkthrough:
    """Train on the cases in their own order, and record each step."""
    model = HCBRClassifier(passes=0).fit(cases, labels)
    places = pd.MultiIndex.from_product([range(1, passes + 1), range(len(cases))], names=["pass", "case"])
    steps = places.to_frame(index=False).assign(**{"class": list(labels) * passes})
    steps["answer"] = model.update(list(cases) * passes, steps["class"]) if passes else []
    steps["right"] = steps["answer"] == steps["class"]
    return Walkthrough(list(cases), list(labels), steps)


def read_atoms(text: str) -> set[str]:
    """Atoms are typed with commas or spaces between them."""
    return set(re.findall(r"[^\s,]+", text))


def read_example(typed: pd.DataFrame) -> tuple[list[set[str]], list[str]]:
    """Read an edited `EXAMPLE`. Rows that are wholly blank are no cases."""
    cases, labels = [], []
    for row, (atoms, label) in enumerate(typed[["atoms", "class"]].fillna("").itertuples(index=False), 1):
        case, label = read_atoms(atoms), label.strip()
        if bool(case) != bool(label):
            raise InputError(f"Row {row} has no {'class' if case else 'atoms'}: fill that cell in, or delete the row.")
        if case:
            cases.append(case)
            labels.append(label)
    if len(set(labels)) < 2:
        raise InputError("The example needs cases of at least two classes: add a row with another class.")
    if len(cases) > MOST_CASES or len(set().union(*cases)) > MOST_ATOMS:
        raise InputError(f"The drawing holds {MOST_CASES} cases and {MOST_ATOMS} atoms: upload larger data as a table.")
    return cases, labels
