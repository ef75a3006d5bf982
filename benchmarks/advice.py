"""How long `advise` takes, beside the last release. Exits with 1 if a target is missed.

python -m benchmarks.advice [FILE OUTCOME]      the default table is generated: 7,043 mixed rows, as Telco has
"""

import sys
from pathlib import Path

import coat_core as cc
from benchmarks.release import release_and_checkout, report, seconds_in_turns
from benchmarks.timing import best_seconds, customers

MOST_OF_RELEASE = 2 / 3
MOST_SECONDS_FOR_A_MILLION = 30
_SETUP = """
import coat_core as cc
from benchmarks.timing import customers
cases = cc.select_cases({table}, {outcome!r})
"""


def main() -> bool:
    name, table, outcome = "7,043 generated rows", "customers(7_043)", "left"
    if sys.argv[1:]:
        path = Path(sys.argv[1]).resolve()
        name, table, outcome = path.name, f"cc.read_table({str(path)!r})", sys.argv[2]
    with release_and_checkout() as trees:
        setup = _SETUP.format(table=table, outcome=outcome)
        before, now = seconds_in_turns(trees, setup, "cc.advise(cases.X, cases.y)", turns=2)
    met = report(f"advise on {name}", now, before, MOST_OF_RELEASE)

    million = cc.select_cases(customers(1_000_000), "left")
    seconds = best_seconds(lambda: cc.advise(million.X, million.y), 2)
    print(f"advise on a million rows: {seconds:.1f} s (target: {MOST_SECONDS_FOR_A_MILLION} s).")
    return met and seconds <= MOST_SECONDS_FOR_A_MILLION


if __name__ == "__main__":
    sys.exit(not main())
