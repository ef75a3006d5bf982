"""`coat rank` on a million rows, beside a process that only reads the file with pandas. For Linux.

python -m benchmarks.million
"""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MOST_TIME, MOST_MEMORY = 10, 3


def write_table(path: str) -> None:
    from benchmarks.timing import customers

    customers(1_000_000).sort_values("left").to_csv(path, index=False)


def measure(*command: str) -> tuple[float, float, bytes]:
    """Seconds, peak megabytes and output."""
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read() if process.stdout else b""
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - started, usage.ru_maxrss / 1e3, output


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/million.csv"
        # In another process, because a child inherits its parent's peak memory.
        with multiprocessing.Pool(1) as pool:
            pool.apply(write_table, [path])
        read = measure(sys.executable, "-c", f"import pandas; pandas.read_csv({path!r})")
        coat = str(Path(sys.executable).with_name("coat"))
        rank = min(measure(coat, "rank", path, "--target", "left", "--format", "json") for _ in range(2))
    result = json.loads(rank[2])
    best = result["measures"][0]
    print(f"pandas: {read[0]:.1f} s, {read[1]:.0f} MB. coat rank: {rank[0]:.1f} s, {rank[1]:.0f} MB.")
    print(f"{best['measure']}: {best['rate_low']:.3f} to {best['rate_high']:.3f}, on {result['sample_rows']:,} rows")
    return rank[0] <= MOST_TIME * read[0] and rank[1] <= MOST_MEMORY * read[1]


if __name__ == "__main__":
    sys.exit(not main())
