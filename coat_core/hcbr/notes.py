"""What a model tells its user about empty cases, a single class, harmful training and lost updates."""

from typing import Any

import numpy as np
from scipy import sparse

from coat_core.errors import counted

# Training is reported as harmful when it loses this much accuracy on the training cases themselves.
_HARMFUL_LOSS = 0.02


def training_notes(
    cases: sparse.csr_array, only_class: Any, lost_updates: int, before: float, after: float
) -> list[str]:
    """`before` and `after` are the accuracies on the training cases. `only_class` is None if there are several."""
    notes = []
    if empty := _count_empty(cases):
        notes.append(f"{counted(empty, 'training case is', 'training cases are')} empty, and of no use to HCBR.")
    if only_class is not None:
        notes.append(f"Every training case is of the class {str(only_class)!r}, so that is always the answer.")
    if after < before - _HARMFUL_LOSS:
        notes.append(
            f"Training lowered the accuracy on the training cases from {before:.0%} to {after:.0%}. "
            "HCBR's training need not converge: try 0 passes."
        )
    if lost_updates:
        notes.append(
            f"The strengths were computed anew, without the {counted(lost_updates, 'case')} given to update. "
            "Pass those to partial_fit to keep them."
        )
    return notes


def blank_query_notes(known: sparse.csr_array, answer: str) -> list[str]:
    if not (blank := _count_empty(known)):
        return []
    subject = counted(blank, "case has", "cases have")
    return [f"{subject} no atom seen in training. Every support is then 0, and the answer is {answer}."]


def _count_empty(cases: sparse.csr_array) -> int:
    return int(np.sum(np.diff(cases.indptr) == 0))
