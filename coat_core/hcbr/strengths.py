"""The strength μ of each block for each class: its first value, training, and the supports that it gives.

Training shrinks the gaps between the classes' strengths far below the rounding error of the strengths themselves,
while every decision rests on those gaps alone. So μ is held in two parts: a block's mean over the classes, which
training never changes, and offsets, of which only the differences within a block mean anything. Each update puts the
true class's offset at 0, so the gap that it has just changed keeps all its digits. With two classes this is storing
g = μ₁ − μ₀.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from coat_core.jit import inlined, kernel

# Thousands of mistakes on one block would take its gap to 0, from where no update could bring it back.
_SMALLEST_GAP = 1e-280


@dataclass
class Strengths:
    mean: np.ndarray
    offsets: np.ndarray

    @classmethod
    def initial(cls, weights: sparse.csr_array, sizes: np.ndarray, labels: np.ndarray, n_classes: int) -> "Strengths":
        """Compute μ from the training cases' projections. A class with no atoms has no strength anywhere."""
        raw = _raw_strengths(weights.indptr, weights.indices, sizes, labels, n_classes)
        totals = raw.sum(axis=0)
        mu = raw / np.where(totals > 0, totals, 1)
        return cls(mu.mean(axis=1), mu - mu[:, :1])

    @property
    def mu(self) -> np.ndarray:
        """μ, as blocks × classes."""
        return self.of(slice(None))

    def of(self, blocks: np.ndarray | slice) -> np.ndarray:
        mean, offsets = self.mean[blocks, None], self.offsets[blocks]
        mu = mean + (offsets - offsets.mean(axis=1, keepdims=True))
        # A class that never holds a block has the strength 0 there, not the rounding error of this sum.
        return np.where(np.abs(mu) < 1e-14 * mean, 0.0, mu)

    def train(self, weights: sparse.csr_array, labels: np.ndarray, order: np.ndarray) -> np.ndarray:
        """Go once through the cases in `order`, correcting μ after each mistake. Return what was predicted for each."""
        return _train(weights.indptr, weights.indices, weights.data, labels, order, self.offsets)

    def winners(self, weights: sparse.csr_array) -> np.ndarray:
        """Rule R1: the class with the most support; ties go to the first."""
        return _winners(weights.indptr, weights.indices, weights.data, self.offsets)

    def gaps(self, weights: sparse.csr_array, reference: np.ndarray) -> np.ndarray:
        """Each class's support minus that of the case's `reference` class, at full precision."""
        return _gaps(weights.indptr, weights.indices, weights.data, self.offsets, reference)

    def along_paths(self, weights: sparse.csr_array, steps: int) -> "Strengths":
        """Σ (T/2)ᵏ·μ for k ≤ steps, where T(e, e′) is the mean of w(e′, x) over the training cases x that hold e."""
        holds = (weights != 0).T.astype(float)
        degrees = holds.sum(axis=1)[:, None]
        term = total = np.column_stack([self.mean, self.offsets])
        for _ in range(steps):
            term = holds @ (weights @ term) / (2 * degrees)
            total = total + term
        return Strengths(total[:, 0].copy(), total[:, 1:].copy())


@kernel
def _raw_strengths(
    starts: np.ndarray, blocks: np.ndarray, sizes: np.ndarray, labels: np.ndarray, n_classes: int
) -> np.ndarray:
    """S_l(e) = |e| · Σ d_l(e)·|e| / Z_l(x). The factor 1/|all atoms| cancels in μ."""
    degrees = np.zeros((len(sizes), n_classes))
    for case in range(len(labels)):
        for i in range(starts[case], starts[case + 1]):
            degrees[blocks[i], labels[case]] += 1
    strengths = np.zeros((len(sizes), n_classes))
    for case in range(len(labels)):
        label = labels[case]
        z = 0.0
        for i in range(starts[case], starts[case + 1]):
            z += degrees[blocks[i], label] * sizes[blocks[i]]
        for i in range(starts[case], starts[case + 1]):
            block = blocks[i]
            strengths[block, label] += sizes[block] * degrees[block, label] * sizes[block] / z
    return strengths


@inlined
def _gap(first: int, end: int, blocks: np.ndarray, w: np.ndarray, offsets: np.ndarray, one: int, other: int) -> float:
    """s_one(x) − s_other(x), for the case whose blocks lie from `first` to `end`."""
    gap = 0.0
    for i in range(first, end):
        gap += w[i] * (offsets[blocks[i], one] - offsets[blocks[i], other])
    return gap


@inlined
def _winner(first: int, end: int, blocks: np.ndarray, w: np.ndarray, offsets: np.ndarray) -> int:
    best = 0
    for label in range(1, offsets.shape[1]):
        if _gap(first, end, blocks, w, offsets, label, best) > 0:
            best = label
    return best


@kernel
def _winners(starts: np.ndarray, blocks: np.ndarray, w: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    winners = np.empty(len(starts) - 1, np.intp)
    for case in range(len(winners)):
        winners[case] = _winner(starts[case], starts[case + 1], blocks, w, offsets)
    return winners


@kernel
def _gaps(
    starts: np.ndarray, blocks: np.ndarray, w: np.ndarray, offsets: np.ndarray, reference: np.ndarray
) -> np.ndarray:
    gaps = np.empty((len(reference), offsets.shape[1]))
    for case in range(len(reference)):
        for label in range(offsets.shape[1]):
            gaps[case, label] = _gap(starts[case], starts[case + 1], blocks, w, offsets, label, reference[case])
    return gaps


@kernel
def _train(
    starts: np.ndarray, blocks: np.ndarray, w: np.ndarray, labels: np.ndarray, order: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    predictions = np.empty(len(order), np.intp)
    for step in range(len(order)):
        case = order[step]
        true, predicted = labels[case], _winner(starts[case], starts[case + 1], blocks, w, offsets)
        predictions[step] = predicted
        if predicted == true:
            continue
        for i in range(starts[case], starts[case + 1]):
            block = blocks[i]
            gap = offsets[block, true] - offsets[block, predicted]
            delta = w[i] * abs(gap)
            raised = offsets[block, true] + delta
            for label in range(offsets.shape[1]):
                offsets[block, label] -= raised
            gap += 2 * delta
            if 0 < abs(gap) < _SMALLEST_GAP:
                gap = _SMALLEST_GAP if gap > 0 else -_SMALLEST_GAP
            offsets[block, true] = 0.0
            offsets[block, predicted] = -gap
    return predictions
