"""Gather what the searches found into one `Retrieval`, in the order of the queries."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from coat_core.analysis.similar.queries import Queries
from coat_core.analysis.similar.retrieval import Retrieval
from coat_core.analysis.similar.search import Search
from coat_core.arrays import Floats, Integers
from coat_core.measures.keys import order_keys
from coat_core.measures.neighbours import Neighbours
from coat_core.model.familiarity import Doubts
from coat_core.parallel import Progress, part_of

_ROWS_A_BLOCK = 5_000  # All of a row's voters are listed for a moment, to weigh them.


class _Found(NamedTuple):
    """A row for each query. The cases go one beyond those that were asked for, to show a tie."""

    cases: Integers
    distances: Floats
    percentiles: Floats
    weights: Floats
    votes: Floats


def pairs_frame(found: Neighbours, queries: pd.Index, cases: pd.Index) -> pd.DataFrame:
    rows, places = np.nonzero(found.cases >= 0)
    return pd.DataFrame(
        {
            "query": queries[rows].to_flat_index(),
            "rank": places + 1,
            "case": cases[found.cases[rows, places]].to_flat_index(),
            "distance": found.distances[rows, places],
        }
    )


def retrieved(
    queries: Queries,
    parts: list[tuple[Integers, Search]],
    k: int,
    level: float,
    other_outcome: bool,
    is_filtered: bool,
    notes: list[str],
    progress: Progress | None,
) -> Retrieval:
    """Each of the `parts` is the positions of some of the queries, and the search for those."""
    blocks = [block for part in parts for block in _in_blocks(*part)]
    results = []
    for number, (_, search) in enumerate(blocks):
        results.append(_run(search, k, other_outcome, part_of(progress, number / len(blocks), 1 / len(blocks))))
    order = np.argsort(np.concatenate([places for places, _ in blocks]))
    found = _Found(*(np.concatenate(part)[order] for part in zip(*(each for each, _ in results), strict=True)))
    doubts = _joined([each for _, each in results], order)
    searches = [(search, place) for places, search in blocks for place in range(len(places))]

    voters = parts[0][1].voters
    cases = parts[0][1].bases.searched.cases
    listed = found.cases[:, :k] >= 0
    positions = found.cases[:, :k][listed]
    frame = pairs_frame(Neighbours(found.cases[:, :k], found.distances[:, :k]), queries.frame.index, cases.X.index)
    frame["percentile"] = found.percentiles[:, :k][listed]
    answers = pd.DataFrame(index=queries.frame.index)
    if voters:
        frame["outcome"] = voters.values(positions)
        answers = voters.answers(queries, found.votes, level)
        if not other_outcome:
            frame["weight"] = found.weights[:, :k][listed]
    if queries.own is None:
        notes = [*notes, *_notes_on_new_rows([search for _, search in blocks], doubts)]
    return Retrieval(
        frame=frame,
        answers=answers.assign(far=doubts.far, warning=pd.array(doubts.by_row(), dtype="str")),
        queries=queries.frame,
        cases=cases.X.iloc[positions],
        warning=_warning(doubts, other_outcome, is_filtered) if len(frame) else None,
        notes=[*notes, *_note_on_ties(found, k)],
        level=level,
        target=voters.labelled.target if voters else "",
        names=None if cases.spare is None else cases.spare.iloc[positions, 0],
        counts=listed.sum(axis=1),
        are_cases=queries.own is not None,
        other_outcome=other_outcome,
        _searches=[searches[place] for place in order],
    )


def _in_blocks(places: Integers, search: Search) -> list[tuple[Integers, Search]]:
    blocks = np.array_split(np.arange(len(places)), -(-len(places) // _ROWS_A_BLOCK))
    return [(places[block], replace(search, queries=search.queries.take(block))) for block in blocks]


def _run(search: Search, k: int, other_outcome: bool, progress: Progress | None) -> tuple[_Found, Doubts]:
    voters = search.voters
    votes = search.votes(part_of(progress, 0, 0.4)) if voters else np.zeros((len(search.queries.frame), 0))
    if voters and other_outcome:
        search = replace(search, queries=search.queries.only(voters.unlike(search.queries, votes)))
    count = max(k, voters.predictor.vote.voters) if voters and not other_outcome else k
    found = search.nearest(count + 1, part_of(progress, 0.4, 0.5))
    weights = search.weights(found) if voters and not other_outcome else np.zeros(found.distances.shape)
    listed = np.arange(min(k + 1, found.cases.shape[1]))
    distances = found.distances[:, listed]
    percentiles = search.bases.judging.closeness.percentiles(distances)
    return _Found(found.cases[:, listed], distances, percentiles, weights[:, listed], votes), search.doubts()


def _joined(parts: list[Doubts], order: Integers) -> Doubts:
    joined: dict[str, Any] = {}
    for name in (each.name for each in fields(Doubts)):
        pieces = [getattr(part, name) for part in parts]
        is_frame = isinstance(pieces[0], pd.DataFrame)
        joined[name] = pd.concat(pieces).iloc[order] if is_frame else np.concatenate(pieces)[order]
    return Doubts(**joined)


def _warning(doubts: Doubts, other_outcome: bool, is_filtered: bool) -> str | None:
    if not (warning := " ".join(doubts.in_all())):
        return None
    if doubts.empty.any() or doubts.out_of_range.any() or not (other_outcome or is_filtered):
        return warning
    if other_outcome and len(doubts.far) == 1:
        return "No case with another outcome is close to this row, so much would have to differ."
    return f"With this filter, {warning[0].lower()}{warning[1:]}"


def _notes_on_new_rows(searches: list[Search], doubts: Doubts) -> list[str]:
    """The measure's own rule for gaps holds only where no donor stood in."""
    versions = pd.concat([search.asked.versions.rows for search in searches])
    notes = searches[0].bases.judging.measure.notes_on(versions)
    if doubts.unknown.any():
        notes.insert(0, "For an unknown value, those of some similar cases are tried. It has no share in a distance.")
    return notes


def _note_on_ties(found: _Found, k: int) -> list[str]:
    edge = order_keys(found.distances[:, k - 1 :])
    if edge.shape[1] < 2 or not ((edge[:, 0] == edge[:, 1]) & (found.cases[:, k] >= 0)).any():
        return []
    voting = ", but all of them have the same weight" if found.weights.any() else ""
    return [f"More cases are as near as the last one listed. The earliest rows are listed{voting}."]
