"""Texts and wide vectors against their speed and memory targets. For Linux.

python -m benchmarks.text
"""

import json
import multiprocessing
import resource
import sys
import tempfile
import time

import numpy as np
import pandas as pd

import coat_core as cc
from benchmarks.million import COAT, measure
from benchmarks.release import CHECKOUT
from benchmarks.timing import best_seconds, blobs

WIDTH = 384
MOST_RATIO, MOST_RANKING_SECONDS, MOST_MEMORY, MOST_VERDICT_SECONDS = 2, 30, 3, 15


def embeddings(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Single precision, as models give them, with three faint classes."""
    vectors, y = np.random.default_rng(0).standard_normal((rows, WIDTH), np.float32), np.arange(rows) % 3
    vectors[:, :8] += y[:, None]
    return vectors, y


def messages(rows: int) -> pd.DataFrame:
    """Each is two of the built-in messages on one topic, joined: about 100 characters."""
    table, rng = cc.load_dataset("help_desk").frame, np.random.default_rng(0)
    by_topic = {topic: group["message"].to_numpy() for topic, group in table.groupby("topic")}
    topics = rng.choice(list(by_topic), rows)
    return pd.DataFrame({"message": [" ".join(rng.choice(by_topic[topic], 2)) for topic in topics], "topic": topics})


def exact_rate() -> bool:
    vectors, y = embeddings(10_000)
    wide, narrow = vectors.astype(float), blobs(10_000)[0]
    product = best_seconds(lambda: wide @ wide.T, 2)
    count = best_seconds(lambda: cc.complexity(narrow, y, outcome="class"), 2)
    ours = best_seconds(lambda: cc.complexity(wide, y, "cosine", "class"), 2)
    print(
        f"An exact rate, 10,000 × {WIDTH}: {ours:.2f} s. X @ X.T: {product:.2f} s, our count on 10 columns: "
        f"{count:.2f} s. Ratio {ours / (product + count):.2f}, target under {MOST_RATIO}."
    )
    return ours < MOST_RATIO * (product + count)


def rank_many(call: str) -> tuple[float, float]:
    """Seconds, and the growth of the process's peak memory, the vectors included, as a multiple of their size."""

    def rank(vectors: np.ndarray, y: np.ndarray) -> None:
        getattr(cc, call)({"vectors": vectors} if call == "rank_representations" else vectors, y, outcome="class")

    rank(*embeddings(100))  # Imports and compiled code are not the table's memory.
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    vectors, y = embeddings(100_000)
    started = time.perf_counter()
    rank(vectors, y)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return time.perf_counter() - started, 1024 * grown / vectors.nbytes


def ranking(call: str) -> bool:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        seconds, memory = pool.apply(rank_many, [call])
    print(
        f"{call}, 100,000 × {WIDTH}: {seconds:.1f} s, target under {MOST_RANKING_SECONDS}. "
        f"Memory {memory:.1f} × the vectors' own, target {MOST_MEMORY}."
    )
    return seconds < MOST_RANKING_SECONDS and memory <= MOST_MEMORY


def verdict(command: str) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        messages(5_000).to_csv(path := f"{folder}/messages.csv", index=False)
        seconds, _, output = measure(CHECKOUT, COAT, command, path, "--target", "topic", "--format", "json")
    print(f"coat {command}, 5,000 short texts: {seconds:.1f} s from its start, target under {MOST_VERDICT_SECONDS}.")
    return bool(json.loads(output)) and seconds < MOST_VERDICT_SECONDS


def main() -> bool:
    # The memory comes first, because a child process inherits its parent's peak.
    met = [ranking("rank_representations"), ranking("rank_measures"), exact_rate(), verdict("rank"), verdict("advise")]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())
