"""`coat report`: a file in, one HTML page out."""

import argparse
from pathlib import Path

from coat_core.cli.choices import choose_cases, chosen_decision, numbers_by_name, split_names
from coat_core.cli.output import check_output
from coat_core.cli.reading import read
from coat_core.cli.terminal import literal, progress_bar
from coat_core.figures.report import report_on
from coat_core.files import write_file


def run(args: argparse.Namespace) -> None:
    path = None if args.output == "-" else Path(args.output or _usual_name(args.file))
    if path:
        check_output(path, args.file, args.measures)
    insist = numbers_by_name(args.insist, "--insist", "location=0.25")
    judging = {"k": args.k, "score": args.score, "insist": insist, **chosen_decision(args)}
    table = read(args, args.file)
    cases = choose_cases(args, table)
    measures = args.measures and split_names(args.measures)
    with progress_bar("Writing the report") as progress:
        page = report_on(table, cases, measures, judging, seed=args.seed, progress=progress)
    print(page if path is None else literal(write_file(path, page)))


def _usual_name(source: str) -> str:
    return f"{'table' if source == '-' else Path(source).stem}-report.html"
