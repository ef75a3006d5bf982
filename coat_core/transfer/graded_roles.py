"""ΔΓ for outcomes whose gaps have grades: numbers, ordered classes, or a table of gaps."""

import numpy as np

from coat_core.arrays import Integers
from coat_core.inversions.ranks import Counters, Ranks
from coat_core.jit import inlined, kernel, signed, unsigned
from coat_core.transfer.candidates import Candidates, windows_of
from coat_core.transfer.nearest import Lines

_BLOCK_BITS = 7
_BLOCK = 1 << _BLOCK_BITS


@kernel
def add_graded_roles(ranks: Ranks, case_gaps: Integers, candidate_gaps: Integers, counts: Integers) -> None:
    """Add to `counts[role, query, candidate]`: role 0 has the query as the intruder, role 1 as the displaced case.

    The first three arguments have a row for each anchor. `ranks` places the training cases, and then the
    queries, among the queries by distance.
    Each case is entered in a table, in the line of its rank among the queries, under every candidate that it would be
    inverted with. Running sums down that table then answer every query and candidate.
    """
    cases, queries, candidates = case_gaps.shape[1], counts.shape[1], counts.shape[2]
    closer, farther = np.empty((queries + 1, candidates), np.int32), np.empty((queries + 1, candidates), np.int32)
    for anchor in range(len(case_gaps)):
        for line in range(queries + 1):
            for candidate in range(candidates):
                closer[line, candidate] = farther[line, candidate] = 0
        for case in range(cases):
            gap, before, through = case_gaps[anchor, case], ranks.smaller[anchor, case], ranks.not_larger[anchor, case]
            for candidate in range(candidates):
                closer[through, candidate] += gap < candidate_gaps[anchor, candidate]
            for candidate in range(candidates):
                farther[before, candidate] += gap > candidate_gaps[anchor, candidate]
        for line in range(queries):
            for candidate in range(candidates):
                closer[line + 1, candidate] += closer[line, candidate]
                farther[line + 1, candidate] += farther[line, candidate]
        for query in range(queries):
            line = ranks.smaller[anchor, cases + query]
            for candidate in range(candidates):
                counts[0, query, candidate] += closer[queries, candidate] - closer[line, candidate]
                counts[1, query, candidate] += farther[line, candidate]


def anchored_by_grade(lines: Lines, candidates: Candidates) -> Integers:
    """Queries × candidates: the inversions whose anchor is the query."""
    if candidates.outcome.gaps is None:
        return _count_outside(lines, candidates.windows, candidates.codes)
    # A table of gaps puts the levels on no common line. Each candidate has its own, on which a level lies at its grade.
    windows, own = windows_of(np.arange(len(candidates.outcome.levels))[None]), np.zeros(1, np.int64)
    by_grade = (lines._replace(codes=grades.astype(np.uint32)[lines.codes]) for grades in candidates.grades)
    return np.hstack([_count_outside(graded, windows, own) for graded in by_grade])


@kernel
def _count_outside(lines: Lines, windows: Counters, own: Integers) -> Integers:
    """A case is displaced by each one that is no farther and whose outcome lies outside its window.

    One record of the outcomes met so far serves all the candidates, whose levels are `own`. It is read far more often
    than it is written, so it has only two steps: the cases in earlier blocks of levels, and those earlier in the block.
    """
    counts, blocks = np.zeros((len(lines.codes), len(own)), np.int64), len(windows) // _BLOCK + 1
    for query in range(len(counts)):
        line, start = lines.codes[query], 0
        met = np.zeros(blocks, np.int32), np.zeros(blocks * _BLOCK, np.int32)
        while start < len(line):
            stop = signed(lines.stops[query, start])
            for place in range(start, stop):
                block, within = divmod(signed(line[place]), _BLOCK)
                for other in range(blocks):
                    met[0][other] += other > block
                for other in range(_BLOCK):
                    met[1][unsigned(block * _BLOCK + other)] += other > within
            for place in range(start, stop):
                level = line[place]
                for candidate in range(len(own)):
                    counts[query, candidate] += stop - _inside(met, windows, level, candidate)
            if stop == lines.duplicates[query]:  # A duplicate with another outcome displaces the query itself.
                for candidate in range(len(own)):
                    counts[query, candidate] += stop - _inside(met, windows, own[candidate], candidate)
            start = stop
    return counts


@inlined
def _inside(met: tuple[np.ndarray, np.ndarray], windows: Counters, level: int, candidate: int) -> int:
    low, high, bits = windows[level, candidate, 0], windows[level, candidate, 1], unsigned(_BLOCK_BITS)
    return signed(met[0][high >> bits] + met[1][high] - met[0][low >> bits] - met[1][low])
