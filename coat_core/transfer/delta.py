"""ΔΓ(s, r) = Γ(D ∪ {(s, r)}) − Γ(D), exactly, for every candidate r and on all cores."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from coat_core.arrays import Integers
from coat_core.inversions.ranks import rank_rows
from coat_core.measures import Space
from coat_core.measures.keys import order_keys
from coat_core.parallel import Progress, map_ranges, part_of
from coat_core.transfer.candidates import Candidates
from coat_core.transfer.class_roles import add_class_roles, anchored_by_class, split_and_sort
from coat_core.transfer.graded_roles import add_graded_roles, anchored_by_grade
from coat_core.transfer.nearest import lined_up

ROLES = ("anchor", "intruder", "displaced")
STORED_BYTES = 256 << 20
_BATCH_CELLS = 1 << 17  # Queries × candidates at a time.
_STEP_SECONDS = 10e-9


class DeltaGamma:
    """The training cases, ready for queries.

    For classes, `prepare` sorts each case's distances and keeps them, if they fit in `stored_bytes`; a query then
    costs O(n log n). Otherwise they are made again for each batch of queries, and memory stays linear.
    """

    def __init__(self, space: Space, candidates: Candidates, stored_bytes: int = STORED_BYTES) -> None:
        self.space, self.candidates, self.outcome = space, candidates, candidates.outcome
        self.stores = self.outcome.kind == "class" and 8 * len(space) ** 2 <= stored_bytes
        self._stored: Integers | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_stored": None}

    def totals(self, queries: Space, progress: Progress | None = None) -> Integers:
        """Queries × candidates."""
        self.prepare()
        totals = np.empty((len(queries), len(self.candidates)), np.int64)
        size = max(_BATCH_CELLS // len(self.candidates), 1)
        for start in range(0, len(queries), size):
            batch = np.arange(start, min(start + size, len(queries)))
            told = part_of(progress, start / len(queries), len(batch) / len(queries))
            totals[batch] = self.by_role(queries.take(batch), told).sum(axis=0)
        return totals

    def by_role(self, queries: Space, progress: Progress | None = None) -> Integers:
        """Roles × queries × candidates, in the order of `ROLES`."""
        cases, job = len(self.space), _Job(self, queries)
        a_pair = self.space.pair_seconds + _STEP_SECONDS * (1 if self.outcome.kind == "class" else len(self.candidates))
        seconds = cases * len(queries) * a_pair
        resorting = 0.0 if self.is_prepared else cases**2 * (self.space.pair_seconds + _STEP_SECONDS)
        anchored = np.concatenate(list(map_ranges(_as_anchor, job, len(queries), seconds, part_of(progress, 0, 0.5))))
        others = sum(map_ranges(_in_other_roles, job, cases, seconds + resorting, part_of(progress, 0.5, 0.5)))
        return np.concatenate([anchored[None], others])

    @property
    def is_prepared(self) -> bool:
        return self._stored is not None

    def prepare(self) -> None:
        """Sort and keep the training distances now, if they are to be kept at all."""
        if self.stores and self._stored is None:
            cases, start = len(self.space), 0
            stored = np.empty((cases, cases), np.int64)
            seconds = cases**2 * (self.space.pair_seconds + _STEP_SECONDS)
            for rows in map_ranges(DeltaGamma.sorted_rows, self, cases, seconds):
                stored[start : start + len(rows)] = rows
                start += len(rows)
            self._stored = stored

    def sorted_rows(self, start: int, stop: int) -> Integers:
        """The keys from a range of anchors to all cases, as `split_and_sort` orders them."""
        if self._stored is not None:
            return self._stored[start:stop]
        rows, codes = np.empty((stop - start, len(self.space)), np.int64), self.outcome.codes
        for anchors in self.space.blocks(start, stop):
            split_and_sort(self.space.separations(anchors), codes[anchors], codes, rows[anchors[0] - start :])
        return rows


@dataclass(frozen=True, eq=False)
class _Job:
    model: DeltaGamma
    queries: Space


def _as_anchor(job: _Job, start: int, stop: int) -> Integers:
    model, parts = job.model, []
    for block in model.space.blocks(start, stop):
        lines = lined_up(model.space.separations(block, job.queries), model.outcome.codes)
        if model.outcome.kind == "class":
            parts.append(anchored_by_class(lines, len(model.candidates)))
        else:
            parts.append(anchored_by_grade(lines, model.candidates))
    return np.concatenate(parts)


def _in_other_roles(job: _Job, start: int, stop: int) -> Integers:
    """The query as the intruder and as the displaced case, for a range of training anchors."""
    return (_class_roles if job.model.outcome.kind == "class" else _graded_roles)(job.model, job.queries, start, stop)


def _class_roles(model: DeltaGamma, queries: Space, start: int, stop: int) -> Integers:
    codes, sizes = model.outcome.codes, model.outcome.sizes
    counts = np.zeros((2, len(sizes), len(queries)), np.int64)
    wider = queries if model.is_prepared or len(queries) > len(model.space) else model.space
    for anchors in wider.blocks(start, stop):
        query_keys = order_keys(queries.separations(anchors, model.space))
        add_class_roles(model.sorted_rows(anchors[0], anchors[-1] + 1), codes[anchors], sizes, query_keys, counts)
    counts[0] = counts[0].sum(axis=0) - counts[0]  # The query intrudes on the anchors of every class but its own.
    return counts.transpose(0, 2, 1)


def _graded_roles(model: DeltaGamma, queries: Space, start: int, stop: int) -> Integers:
    codes, candidates = model.outcome.codes, model.candidates
    counts = np.zeros((2, len(queries), len(candidates)), np.int64)
    for anchors in max(model.space, queries, key=len).blocks(start, stop):
        keys = order_keys(np.hstack([model.space.separations(anchors), queries.separations(anchors, model.space)]))
        gaps = candidates.gap_keys(codes[anchors])
        ranks = rank_rows(keys, (np.full_like(anchors, len(codes)), np.full_like(anchors, keys.shape[1])))
        add_graded_roles(ranks, gaps.take(codes, axis=1), gaps.take(candidates.codes, axis=1), counts)
    return counts
