"""Time and peak memory of `read_table` beside the release and `pandas.read_csv`; a wide table; and refusals.

python -m benchmarks.reading
"""

import gzip
import json
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.release import release_and_checkout

# Each reading has a process of its own. VmHWM is Linux's peak; unlike getrusage, it does not start from the parent's.
_MEASURE = """
import json, re, sys, time, pandas
from coat_core import InputError, read_table
start = time.perf_counter()
try:
    read_table(sys.argv[1]) if sys.argv[2] == "null" else pandas.read_csv(sys.argv[1], **json.loads(sys.argv[2]))
    refused = False
except InputError:
    refused = True
seconds = time.perf_counter() - start
print(json.dumps([seconds, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1000, refused]))
"""
_PROCESSOR_TIME = """
import sys, time
from coat_core import read_table
start = time.process_time()
read_table(sys.argv[1])
print(time.process_time() - start)
"""


def measure(path: Path, pandas_options: dict[str, str] | None = None, *, refused: bool = False) -> tuple[float, float]:
    """Seconds and megabytes: of pandas if its options are given, and else of `read_table`."""
    command = [sys.executable, "-c", _MEASURE, str(path), json.dumps(pandas_options)]
    runs = [json.loads(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(2)]
    seconds, megabytes, was_refused = min(runs)
    if was_refused != refused:
        raise SystemExit(f"{path.name} was {'refused' if was_refused else 'read'}, against expectation.")
    return seconds, megabytes


def mixed_table(rows: int, numbers: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, numbers)).round(4)).add_prefix("x")
    labels = {name: rng.choice(["north", "south", "east", "west"], rows) for name in "abcd"}
    return pd.concat([frame, pd.DataFrame(labels)], axis="columns")


def compare(path: Path) -> None:
    european = {"sep": ";", "decimal": ","}
    print("| Table | read_table | pandas | Time | Peak memory | pandas | Memory |\n|---|--:|--:|--:|--:|--:|--:|")
    cases = [(rows, 16, dialect) for dialect in ({}, european) for rows in (100_000, 1_000_000)]
    for rows, numbers, dialect in [*cases, (1000, 496, {}), (1000, 4996, {})]:
        mixed_table(rows, numbers).to_csv(path, index=False, **dialect)
        (time, memory), (base_time, base_memory) = measure(path), measure(path, dialect)
        print(
            f"| {rows:,} × {numbers + 4:,}{', decimal commas' * bool(dialect)} | {time:.2f} s | {base_time:.2f} s "
            f"| {time / base_time:.1f}× | {memory:.0f} MB | {base_memory:.0f} MB | {memory / base_memory:.1f}× |"
        )


def beside_the_release(path: Path) -> None:
    """Processor time, which a busy machine changes less than the clock's. The two trees take turns."""
    print("\n| 1,000,000 × 20 | Release | Now | Ratio (target: at most 1) |\n|---|--:|--:|--:|")
    plain = mixed_table(1_000_000, 16)
    # Whole numbers with codes for missing, and accents, take the reader's slower paths.
    survey = plain.assign(x0=(plain["x0"] * 2).round().clip(-2, 2).replace(-2, -999).astype(int), a=plain["a"] + "é")
    with release_and_checkout() as trees:
        for name, frame in {"numbers and labels": plain, "with codes and accents": survey}.items():
            frame.to_csv(path, index=False)
            turns = [[float(tree.python("-c", _PROCESSOR_TIME, str(path))) for tree in trees] for _ in range(3)]
            before, now = np.min(turns, axis=0)
            print(f"| {name} | {before:.2f} s | {now:.2f} s | {now / before:.2f} |")


def wide_inspection(path: Path) -> None:
    mixed_table(100, 4996).to_csv(path, index=False)
    programs = {
        "coat inspect (target: 2 s)": "from coat_core.cli import main; main(['inspect', sys.argv[1]])",
        "pandas: read_csv and describe": "import pandas; pandas.read_csv(sys.argv[1]).describe(include='all')",
    }
    print("\n| 100 × 5,000, with Python's start | Time |\n|---|--:|")
    for name, program in programs.items():
        command = [sys.executable, "-c", f"import sys; {program}", str(path)]
        seconds = min(
            timeit.repeat(partial(subprocess.run, command, capture_output=True, check=True), number=1, repeat=2)
        )
        print(f"| {name} | {seconds:.2f} s |")


def refusals(path: Path) -> None:
    too_much: dict[str, Callable[[], bytes]] = {
        "gzip that unpacks to 20 GB": lambda: gzip.compress(b"1,2\n" * 25_000_000) * 200,
        "11 million rows": lambda: b"x,y\n" + b"1,2\n" * 11_000_000,
        "a million columns": lambda: (b"1," * 1_000_000 + b"\n") * 3,
        "a cell of 50 MB": lambda: b"x,y\n1," + b"a" * 50_000_000,
    }
    print("\n| Refused | Time | Peak memory |\n|---|--:|--:|")
    for name, content in too_much.items():
        path.write_bytes(content())
        seconds, megabytes = measure(path, refused=True)
        print(f"| {name} | {seconds:.2f} s | {megabytes:.0f} MB |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        beside_the_release(Path(folder, "table.csv"))
        print()
        compare(Path(folder, "table.csv"))
        wide_inspection(Path(folder, "table.csv"))
        refusals(Path(folder, "table.csv"))
