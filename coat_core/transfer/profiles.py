"""What the calibrated rule sees of a case: the inversions that it would anchor, at several horizons."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from coat_core.arrays import Flags, Floats, Integers
from coat_core.cases.outcome import Outcome
from coat_core.cases.splits import Split
from coat_core.cases.structure import Structure
from coat_core.jit import kernel, signed
from coat_core.measures import Space
from coat_core.parallel import map_ranges
from coat_core.transfer.nearest import Lines, lined_up

HORIZONS = np.array([1, 3, 10, 30, 100, 1 << 40])  # The last one is every case.
_PAIR_SECONDS = 12e-9


@dataclass(frozen=True, eq=False)
class _Job:
    space: Space
    outcome: Outcome
    queries: Space
    hidden: Callable[[Integers], Flags] | None


def profiles(
    space: Space, outcome: Outcome, queries: Space, hidden: Callable[[Integers], Flags] | None = None
) -> Floats:
    """Queries × classes × horizons; for a numeric outcome, queries × 1 × horizons.

    For some queries, `hidden` marks the training cases that each may not see. At least one must remain.
    """
    seconds = len(space) * len(queries) * (space.pair_seconds + _PAIR_SECONDS)
    job = _Job(space, outcome, queries, hidden)
    return np.concatenate(list(map_ranges(_profile_range, job, len(queries), seconds)))


def held_out_profiles(space: Space, outcome: Outcome, structure: Structure, split: Split) -> Floats:
    """The profiles of a split's test cases, each of which sees neither itself nor its group.

    With time, they see only the split's training cases, since new rows will not have their own stretch of time either.
    """
    places = np.arange(len(space))
    too_late = np.isin(places, split.train, invert=True) & (structure.time is not None)

    def hidden(queries: Integers) -> Flags:
        return (split.test[queries, None] == places) | too_late | ~structure.allows(split.test[queries])

    return profiles(space, outcome, space.take(split.test), hidden)


def on_unit_line(outcome: Outcome) -> Floats:
    """The levels' positions, from 0 to 1."""
    positions = np.asarray(outcome.positions)
    return (positions - positions[0]) / (positions[-1] - positions[0])


def _profile_range(job: _Job, start: int, stop: int) -> Floats:
    outcome, parts = job.outcome, []
    for block in job.space.blocks(start, stop):
        hidden = job.hidden(block) if job.hidden else None
        lines = lined_up(job.space.separations(block, job.queries), outcome.codes, hidden)
        if outcome.has_classes:
            parts.append(class_rates(lines, len(outcome.levels), HORIZONS))
        else:
            parts.append(ranked_means(lines, on_unit_line(outcome), HORIZONS)[:, None])
    return np.concatenate(parts)


@kernel
def class_rates(lines: Lines, classes: int, horizons: Integers) -> Floats:
    """For each class, the inversions whose intruder is within the horizon, as a share of the most there could be.

    A tie counts half, and cases tied with the horizon's last one are all within it. A class with no case has rate 1.
    """
    rates = np.ones((len(lines.codes), classes, len(horizons)))
    sizes, seen, inside = np.empty(classes), np.empty(classes), np.empty(classes)
    for query in range(len(lines.codes)):
        line, size, start, horizon = lines.codes[query], lines.lengths[query], 0, 0
        for code in range(classes):
            sizes[code] = seen[code] = inside[code] = 0.0
        for place in range(size):
            sizes[line[place]] += 1
        while start < size:
            stop = signed(lines.stops[query, start])
            for place in range(start, stop):
                # A case's mean rank, less its rank in its own class, is the number of nearer cases of other classes.
                code = line[place]
                inside[code] += (start + stop - 1) / 2 - seen[code]
                seen[code] += 1
            while horizon < len(horizons) and min(horizons[horizon], size) <= stop:
                for code in range(classes):
                    if sizes[code]:
                        count = inside[code] + (sizes[code] - seen[code]) * (stop - seen[code])
                        rates[query, code, horizon] = count / (sizes[code] * max(min(stop, size - sizes[code]), 1))
                horizon += 1
            start = stop
    return rates


@kernel
def ranked_means(lines: Lines, values: Floats, horizons: Integers) -> Floats:
    """The mean outcome within each horizon, where a case weighs as many of those cases as it could intrude on.

    The plain mean is subtracted: otherwise the wide horizons would give away the case that was left out.
    """
    means = np.empty((len(lines.codes), len(horizons)))
    for query in range(len(lines.codes)):
        line, size = lines.codes[query], lines.lengths[query]
        start, horizon, total, ranked = 0, 0, 0.0, 0.0
        while start < size:
            stop, group = signed(lines.stops[query, start]), 0.0
            for place in range(start, stop):
                group += values[line[place]]
            total, ranked = total + group, ranked + group * (start + stop) / 2
            while horizon < len(horizons) and min(horizons[horizon], size) <= stop:
                means[query, horizon] = (stop * total - ranked) / (stop * stop / 2)
                horizon += 1
            start = stop
        for horizon in range(len(horizons)):
            means[query, horizon] -= total / size
    return means
