"""ΔΓ for outcomes whose gaps have grades: numbers, ordered classes, or a table of gaps."""

import numpy as np

from coat_core.arrays import Integers
from coat_core.inversions.sorting import Sorter, place_of, sort_keys, unsigned
from coat_core.jit import kernel
from coat_core.transfer.nearest import CODE_BITS, CODE_MASK


@kernel
def add_graded_roles(
    keys: Integers,
    query_keys: Integers,
    level_gaps: Integers,
    candidate_gaps: Integers,
    codes: Integers,
    sorter: Sorter,
    counts: Integers,
) -> None:
    """Add to `counts[role, query, candidate]`: role 0 has the query as the intruder, role 1 as the displaced case.

    Each argument before `codes` has a row for each anchor. The training cases go in a grid, by their place among the
    queries' distances and among the candidates' gaps; running sums of that grid answer every query and candidate.
    """
    queries, candidates = query_keys.shape[1], candidate_gaps.shape[1]
    cells = np.empty((2, queries + 2, candidates + 2), np.int32)
    from_grade = np.empty((2, level_gaps.shape[1]), np.int64)
    for anchor in range(len(keys)):
        grid, grades = sort_keys(query_keys[anchor], sorter), np.sort(candidate_gaps[anchor])
        from_grade[0] = np.searchsorted(grades, level_gaps[anchor] + 1)
        from_grade[1] = np.searchsorted(grades, level_gaps[anchor])
        cells[:] = 0
        for case in range(len(codes)):
            key, level = keys[anchor, case], unsigned(codes[case])
            nearer = place_of(key, sorter.ordered, sorter.starts, grid)
            no_farther = nearer
            if sorter.ordered[unsigned(nearer)] == key:
                no_farther = place_of(key + 1, sorter.ordered, sorter.starts, grid)
            cells[0, unsigned(no_farther), unsigned(from_grade[0, level])] += 1
            cells[1, unsigned(nearer), unsigned(from_grade[1, level])] += 1
        _accumulate(cells[0])
        _accumulate(cells[1])
        grade_of = np.searchsorted(grades, candidate_gaps[anchor])
        for query in range(queries):
            place = place_of(query_keys[anchor, query], sorter.ordered, sorter.starts, grid)
            everyone, passed, no_farther_ones = cells[0, queries], cells[0, place], cells[1, place]
            for candidate in range(candidates):
                grade = unsigned(grade_of[candidate])
                counts[0, query, candidate] += everyone[grade] - passed[grade]
                counts[1, query, candidate] += no_farther_ones[candidates] - no_farther_ones[grade]


@kernel
def _accumulate(cells: np.ndarray) -> None:
    """Each cell becomes the sum of those at or before it in both directions."""
    for row in range(len(cells)):
        total = 0
        for column in range(cells.shape[1]):
            total += cells[row, column]
            cells[row, column] = total + (cells[row - 1, column] if row else 0)


@kernel
def anchored_by_grade(lines: Integers, grades: Integers) -> Integers:
    """Queries × candidates: the inversions whose anchor is the query, given its `lined_up` cases.

    `grades[candidate, level]` ranks the level's gap from the candidate, and is 0 only for a gap of 0. A Fenwick tree
    over the grades holds the cases met so far.
    """
    counts = np.zeros((len(lines), len(grades)), np.int64)
    tree = np.empty(grades.max() + 2, np.int32)
    for query in range(len(lines)):
        line = lines[query]
        for candidate in range(len(grades)):
            grade_of, start, count = grades[candidate], 0, 0
            tree[:] = 0
            while start < len(line):
                key, stop = line[start] >> CODE_BITS, start
                while stop < len(line) and line[stop] >> CODE_BITS == key:
                    node = grade_of[unsigned(line[stop] & CODE_MASK)] + 1
                    count += key == 0 and node > 1  # A duplicate with another outcome displaces the query itself.
                    while node < len(tree):
                        tree[unsigned(node)] += 1
                        node += node & -node
                    stop += 1
                for place in range(start, stop):
                    node = grade_of[unsigned(line[place] & CODE_MASK)] + 1
                    count += stop
                    while node:
                        count -= tree[unsigned(node)]
                        node &= node - 1
                start = stop
            counts[query, candidate] = count
    return counts
