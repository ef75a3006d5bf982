"""`coat rank` on a million rows, beside the last release and a process that only reads the file. For Linux.

python -m benchmarks.million      exits with 1 if a target is missed
"""

import json
import os
import sys
import tempfile
import time
from typing import NamedTuple

from benchmarks.release import Tree, release_and_checkout, report

MOST_OF_RELEASE = 2 / 3
MOST_MEMORY = 3  # Times that of pandas.
_TURNS = 4  # The first one also compiles.
COAT = "import sys; from coat_core.cli import main; sys.stderr = None; sys.exit(main())"
_WRITE = """
import sys
from benchmarks.timing import customers
customers(1_000_000).sort_values("left").to_csv(sys.argv[1], index=False)
"""


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def measure(tree: Tree, *arguments: str) -> Run:
    started = time.perf_counter()
    with tree.start("-c", *arguments) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments[1:]} failed in {tree.name}.")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1e3, output)


def describe(tree: Tree, run: Run) -> str:
    ranking = json.loads(run.output)
    best = ranking["measures"][0]
    return (
        f"{tree.name}: {run.megabytes:.0f} MB. {best['measure']} leads with a rate of {best['rate_low']:.3f} to "
        f"{best['rate_high']:.3f}, from {ranking['sample_rows']:,} rows."
    )


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder, release_and_checkout() as trees:
        path, checkout = f"{folder}/million.csv", trees[1]
        checkout.python("-c", _WRITE, path)  # In another process, because a child inherits its parent's peak memory.
        read = measure(checkout, "import sys, pandas; pandas.read_csv(sys.argv[1])", path)
        command = COAT, "rank", path, "--target", "left", "--format", "json"
        turns = [[measure(tree, *command) for tree in trees] for _ in range(_TURNS)]
    before, now = (min(runs) for runs in zip(*turns, strict=True))
    print(f"pandas only reads the file in {read.seconds:.1f} s and {read.megabytes:.0f} MB.")
    print(*map(describe, trees, (before, now)), sep="\n")
    quick = report("coat rank on a million rows", now.seconds, before.seconds, MOST_OF_RELEASE)
    return quick and now.megabytes <= MOST_MEMORY * read.megabytes


if __name__ == "__main__":
    sys.exit(not main())
