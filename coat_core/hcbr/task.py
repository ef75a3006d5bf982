"""One classification task on a hypergraph. A multilabel model is several of these on the same hypergraph."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from coat_core.hcbr.strengths import Strengths


@dataclass
class Task:
    """`trained` is what training and `update` correct; `strengths` is what predicts: the same, plus any paths."""

    classes: np.ndarray
    labels: np.ndarray
    trained: Strengths
    strengths: Strengths
    votes: sparse.csr_array | None = None

    @classmethod
    def untrained(cls, weights: sparse.csr_array, sizes: np.ndarray, classes: np.ndarray, labels: np.ndarray) -> "Task":
        labels = np.ascontiguousarray(labels, np.intp)
        strengths = Strengths.initial(weights, sizes, labels, len(classes))
        return cls(classes, labels, strengths, strengths)

    def train(self, weights: sparse.csr_array, order: np.ndarray, passes: int) -> tuple[float, float]:
        """Train until the passes run out or one has no mistake. Return R1's accuracy before and after."""
        before = self._accuracy(weights)
        for _ in range(passes):
            if np.array_equal(self.trained.train(weights, self.labels, order), self.labels[order]):
                break
        return before, self._accuracy(weights) if passes else before

    def recall(self, groups: np.ndarray, winners: np.ndarray) -> np.ndarray:
        """Give the commonest label in each group of identical cases. Rule R1's winner settles a tie that it is in."""
        assert self.votes is not None
        votes = self.votes[groups].toarray()
        return np.where(votes[np.arange(len(groups)), winners] == votes.max(axis=1), winners, votes.argmax(axis=1))

    def _accuracy(self, weights: sparse.csr_array) -> float:
        return float(np.mean(self.trained.winners(weights) == self.labels))
