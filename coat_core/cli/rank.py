"""`coat rank`: a file in, its measures ranked out."""

import argparse
import json
import shutil
import textwrap
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from coat_core.cli.choices import add_case_options, choose_cases, split_names
from coat_core.cli.reading import add_reading_options, read
from coat_core.cli.representations import (
    add_representation_options,
    print_representation_details,
    rank_vector_files,
    representation_details,
    sentence_measure,
)
from coat_core.cli.terminal import literal, note, print_table, progress_bar

if TYPE_CHECKING:
    from coat_core.analysis.ranking.ranking import Ranking
    from coat_core.tables import Table


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "rank",
        help="rank similarity measures on a table",
        description="Rank measures by their inversion rate: how often the nearer of two rows has the less similar "
        "outcome. 0 is perfect and 0.5 is chance.",
        epilog="Example: coat rank customers.csv --target churn --measures gower euclidean:zscore",
        usage="coat rank FILE --target COLUMN [options]",
    )
    parser.add_argument("file", metavar="FILE", help="the table, or - for standard input")
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table", help="default: table")
    add_case_options(parser)
    add = parser.add_argument_group("ranking").add_argument
    add(
        "--measures",
        nargs="+",
        metavar="NAME",
        help="METRIC, METRIC:SCALING or a saved measure's .json file; default: twenty stock measures. Metrics: "
        "euclidean manhattan chebyshev minkowski cosine correlation canberra mahalanobis hamming gower. "
        "Scalings: none zscore minmax robust rank. Texts: characters words word-pairs sentences. "
        "Vectors: cosine euclidean cosine:centred cosine:whitened",
    )
    add("--horizon", type=int, default=10, metavar="N", help="the nearest rows that the local rate uses; default: 10")
    add("--exact", action="store_true", help="count every row for every measure, however long it takes")
    add("--time-budget", type=float, metavar="SECONDS", help="roughly how long to race on a large table; default: 3")
    add("--sizes", nargs="+", type=int, metavar="N", help="the rows of each round, to repeat a race on any machine")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the samples; default: 0")
    add("--scheduler", metavar="ADDRESS", help="count on the Dask cluster at this address")
    add_representation_options(parser)
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from coat_core.analysis.ranking.ranking import TIME_BUDGET
    from coat_core.parallel import dask_cluster
    from coat_core.tables.export import to_csv

    table, budget = read(args, args.file), TIME_BUDGET if args.time_budget is None else args.time_budget
    options = {"horizon": args.horizon, "exact": args.exact, "time_budget": budget, "sizes": args.sizes}
    with dask_cluster(args.scheduler) if args.scheduler else nullcontext():
        ranking: Any = (rank_vector_files if args.vectors else _rank_measures)(args, table, seed=args.seed, **options)
    for text in [*ranking.notes, *(f"{name} is left out. {why}" for name, why in ranking.left_out.items())]:
        note(text)
    if ranking.sampled:
        note("--exact counts every row for every measure.")
    if args.format == "json":
        sample = {"sample_rows": ranking.sample_rows, "sizes": ranking.sizes} if ranking.sampled else {}
        measures = ranking.frame.to_dict("records")
        result = {"rows": ranking.rows, **sample, "target": args.target, "measures": measures}
        print(json.dumps(result | (representation_details(ranking) if args.vectors else {}), indent=2))
    elif args.format == "csv":
        print(to_csv(ranking.frame), end="")
    else:
        _print_for_reading(ranking)
        if args.vectors:
            print_representation_details(ranking)
        else:
            print("For one measure to use, with its score on new rows, run `coat advise`.")


def _rank_measures(args: argparse.Namespace, table: "Table", **options: Any) -> "Ranking":
    from coat_core.analysis.ranking.ranking import rank_cases
    from coat_core.measures.mixed import default_measures

    cases = choose_cases(args, table)
    sentences = sentence_measure(args, cases)
    measures = split_names(args.measures) if args.measures else default_measures(cases.X)
    with progress_bar("Ranking") as progress:
        named = [*measures, *filter(None, [sentences])]
        return rank_cases(replace(cases, notes=[]), named, progress=progress, **options)


def _print_for_reading(ranking: "Ranking") -> None:
    import pandas as pd

    width = min(shutil.get_terminal_size().columns, 110)
    for sentence in [ranking.verdict.headline, *ranking.verdict.details]:
        print(textwrap.fill(literal(sentence), width), end="\n\n")
    frame, three_places = ranking.frame, "{:.3f}".format
    shown = {
        "measure": frame["measure"] + frame["tied_with_best"].map({True: " *", False: ""}),
        "rate": frame["rate"].map(three_places),
        "95% interval": frame["rate_low"].map(three_places) + "–" + frame["rate_high"].map(three_places),
        "local rate": frame["local_rate"].map(three_places),
        "k-NN": frame["knn_score"].map(three_places),
        "sample's Γ" if ranking.sampled else "Γ": frame["gamma"].map("{:,}".format),
        "of bound": frame["share_of_bound"].map("{:.1%}".format),
    }
    print_table(pd.DataFrame(shown | ({"rows": frame["sample_rows"].map("{:,}".format)} if ranking.sampled else {})))
    print("\n* the best, or tied with it. Γ counts the triples in which a nearer row has the less similar outcome.")
