"""ΔΓ for outcomes whose gaps have grades: numbers, ordered classes, or a table of gaps."""

import numpy as np

from coat_core.arrays import Integers
from coat_core.inversions.ranks import Ranks
from coat_core.inversions.running_sums import add_at, clear_sums, sum_below
from coat_core.jit import kernel, signed, unsigned
from coat_core.transfer.nearest import CODE_BITS, CODE_MASK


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


@kernel
def anchored_by_grade(lines: Integers, grades: Integers, sums: np.ndarray) -> Integers:
    """Queries × candidates: the inversions whose anchor is the query, given its `lined_up` cases.

    `grades[candidate, level]` ranks the level's gap from the candidate, and is 0 only for a gap of 0. Running sums
    hold the cases met so far, with the largest gaps at the lowest places.
    """
    counts, top, size = np.empty((len(lines), len(grades)), np.int64), grades.shape[1], lines.shape[1]
    for candidate in range(len(grades)):
        grade_of = grades[candidate]
        for query in range(len(lines)):
            line, start, count = lines[query], 0, 0
            clear_sums(sums)
            while start < size:
                key, stop = line[unsigned(start)] >> CODE_BITS, start + 1
                while stop < size and line[unsigned(stop)] >> CODE_BITS == key:
                    stop += 1
                if stop == start + 1 and key:  # A case without ties needs no second pass.
                    count += signed(add_at(sums, top - grade_of[unsigned(line[unsigned(start)] & CODE_MASK)], 1))
                else:
                    for place in range(start, stop):
                        grade = grade_of[unsigned(line[unsigned(place)] & CODE_MASK)]
                        count += key == 0 and grade > 0  # A duplicate with another outcome displaces the query.
                        add_at(sums, top - grade, 1)
                    for place in range(start, stop):
                        count += signed(sum_below(sums, top - grade_of[unsigned(line[unsigned(place)] & CODE_MASK)]))
                start = stop
            counts[query, candidate] = count
    return counts
