"""`coat rank`: a file in, its measures ranked out."""

import argparse
from contextlib import nullcontext
from dataclasses import replace
from typing import Any

import pandas as pd

from coat_core.analysis.ranking.racing import TIME_BUDGET
from coat_core.analysis.ranking.ranking import Ranking, rank_cases
from coat_core.analysis.ranking.representations import RepresentationRanking
from coat_core.cli.choices import choose_cases, split_names, with_flags
from coat_core.cli.output import print_json, write_csv
from coat_core.cli.reading import read
from coat_core.cli.representations import rank_vector_files, sentence_measure
from coat_core.cli.terminal import note, print_paragraphs, print_table, progress_bar
from coat_core.jit import numba_starting
from coat_core.measures.mixed import default_measures
from coat_core.parallel import dask_cluster
from coat_core.tables import Table

_PAIRS_SHOWN = 3


def run(args: argparse.Namespace) -> None:
    with numba_starting():
        table = read(args, args.file)
    budget = TIME_BUDGET if args.time_budget is None else args.time_budget
    options = {"horizon": args.horizon, "exact": args.exact, "time_budget": budget, "sizes": args.sizes}
    with dask_cluster(args.scheduler) if args.scheduler else nullcontext():
        ranking: Any = (rank_vector_files if args.vectors else _rank_measures)(args, table, seed=args.seed, **options)
    note(*with_flags(ranking.notes, ranking.hints))
    note(*(f"{name} is left out. {why}" for name, why in ranking.left_out.items()))
    if ranking.sampled:
        note("--exact counts every row for every measure.")
    if args.format == "json":
        sample = {"sample_rows": ranking.sample_rows, "sizes": ranking.sizes} if ranking.sampled else {}
        measures = ranking.frame.to_dict("records")
        result = {"rows": ranking.rows, **sample, "target": args.target, "measures": measures}
        print_json(result | (_vector_details(ranking) if args.vectors else {}))
    elif args.format == "csv":
        write_csv(ranking.frame)
    else:
        _print_for_reading(ranking)
        if args.vectors:
            print("\nHow far each is behind the best on the same rows, and the classes that it tells apart worst:\n")
            print_table(ranking.breakdown(_PAIRS_SHOWN))
        else:
            print("For one measure to use, with its score on new rows, run `coat advise`.")


def _rank_measures(args: argparse.Namespace, table: Table, **options: Any) -> Ranking:
    cases = choose_cases(args, table)
    sentences = sentence_measure(args, cases)
    measures = split_names(args.measures) if args.measures else default_measures(cases.X)
    with progress_bar("Ranking") as progress:
        named = [*measures, *filter(None, [sentences])]
        return rank_cases(replace(cases, notes=[]), named, progress=progress, **options)


def _vector_details(ranking: RepresentationRanking) -> dict[str, Any]:
    """What --vectors adds to the JSON."""
    rates = ranking.class_rates.rename(columns=str)
    return {
        "gaps": ranking.gaps.to_dict("index"),
        "class_rates": {name: row.dropna().to_dict() for name, row in rates.iterrows()},
        "confusions": ranking.confusions.astype({"class": str, "confused_with": str}).to_dict("records"),
    }


def _print_for_reading(ranking: Ranking) -> None:
    print_paragraphs(ranking.verdict.headline, *ranking.verdict.details)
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
