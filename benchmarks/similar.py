"""Retrieval and pruning beside their peers: python -m benchmarks.similar. It needs the `peers` extra."""

import tracemalloc
from functools import partial

import gower
from sklearn.neighbors import NearestNeighbors

import coat_core as cc
from benchmarks.timing import best_seconds, blobs, customers

GOWER_QUERIES = 10  # The peer's time grows in step with the queries, and a thousand would take it minutes.


def numbers() -> None:
    X, _ = blobs(101_000, 20)
    queries, cases = X[:1_000], X[1_000:]
    finder, peer = cc.CaseFinder("euclidean").fit(cases), NearestNeighbors(algorithm="brute").fit(cases)
    assert (finder.nearest(queries)["case"] == peer.kneighbors(queries)[1].ravel()).all()
    ours, theirs = best_seconds(lambda: finder.nearest(queries)), best_seconds(lambda: peer.kneighbors(queries))
    print(f"1,000 queries on 100,000 × 20 numbers: {ours:.2f} s, scikit-learn {theirs:.2f} s; target: no slower")


def mixed() -> None:
    frame = customers(101_000).drop(columns="left").fillna(0)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("str"), object))  # The peer knows no other text.
    queries, cases = frame[:1_000], frame[1_000:]
    ours = best_seconds(lambda: cc.CaseFinder("gower").fit(cases).nearest(queries), repeats=2)
    few, more = (
        best_seconds(partial(gower.gower_matrix, queries[:count], cases), repeats=1)
        for count in (GOWER_QUERIES, 3 * GOWER_QUERIES)
    )
    theirs = few + (more - few) * (1_000 - GOWER_QUERIES) / (2 * GOWER_QUERIES)
    tracemalloc.start()
    cc.CaseFinder("gower").fit(cases).nearest(queries)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(
        f"1,000 Gower queries on 100,000 × 19 mixed columns, with fitting: {ours:.2f} s and {peak:.0f} MB, the gower "
        f"package {theirs:.0f} s (projected from {3 * GOWER_QUERIES} queries): {theirs / ours:.0f}×; target: 10×"
    )


def million() -> None:
    for name, table in (("euclidean:zscore", blobs(1_000_000, 20)[0]), ("gower", customers(1_000_000))):
        finder = cc.CaseFinder(name).fit(table)
        seconds = best_seconds(partial(finder.nearest, table[:1]))
        print(f"One query on 1,000,000 × 20, {name}: {seconds:.3f} s; target: under 0.2 s")


def answers() -> None:
    frame = customers(21_000)
    model = cc.CoATClassifier("gower").fit(frame[:20_000].drop(columns="left"), frame["left"][:20_000])
    finder, new = cc.CaseFinder.from_model(model), frame[20_000:]
    ours, alone = (best_seconds(partial(ask, new), repeats=2) for ask in (finder.retrieve, model.answer))
    print(f"1,000 answers from 20,000 rows: {ours:.2f} s with their cases and weights, and {alone:.2f} s without")


def pruning() -> None:
    frame = customers(5_000)
    X, y = frame.drop(columns="left"), frame["left"]
    cc.prune_cases(X[:50], y[:50])
    print(f"Pruning 5,000 rows: {best_seconds(lambda: cc.prune_cases(X, y), repeats=1):.1f} s; target: under 20 s")


if __name__ == "__main__":
    numbers()
    mixed()
    million()
    answers()
    pruning()
