"""How long the advice takes, on a table of Telco's shape and on a million rows, beside the stock ranking.

python -m benchmarks.advice [TELCO.csv]
"""

import sys
from functools import partial

import coat_core as cc
from benchmarks.timing import best_seconds, customers


def main() -> bool:
    telco = (cc.read_table(sys.argv[1]), "Churn") if sys.argv[1:] else (customers(7_043), "left")
    warm = cc.select_cases(customers(200), "left")
    cc.advise(warm.X, warm.y)
    met = True
    for (table, target), most in ((telco, 10), ((customers(1_000_000), "left"), 30)):
        cases = cc.select_cases(table, target)
        advice, ranking = (best_seconds(partial(call, cases.X, cases.y), 1) for call in (cc.advise, cc.rank_measures))
        print(f"{len(cases):>9,} rows: advise {advice:.1f} s (target: {most}); rank_measures {ranking:.1f} s")
        met &= advice <= most
    return met


if __name__ == "__main__":
    sys.exit(not main())
