"""`coat prune`: a table in, the cases that matter out."""

import argparse
from typing import Any

from coat_core.cli.choices import add_case_options, choose_cases
from coat_core.cli.output import check_csv_output, write_csv
from coat_core.cli.reading import add_reading_options, read, saved_features
from coat_core.cli.terminal import note, print_table, progress_bar


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "prune",
        help="keep only the cases that matter",
        description="Choose the rows that five nearest neighbours need most, and write them as they were written. "
        "Print how well each number of cases does on held-out rows, beside as many random ones.",
        epilog="Example: coat prune customers.csv --target churn --output kept.csv",
        usage="coat prune FILE --target COLUMN --output FILE [options]",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="the table, or - for standard input")
    add("--output", metavar="FILE", required=True, help="the CSV file for the kept rows")
    add("--keep", type=_share, default="auto", metavar="SHARE", help="such as 0.1 or 10%%; default: as few as do well")
    add("--measure", metavar="NAME_OR_FILE", default="gower", help="as in `coat rank`, or a saved one; default: gower")
    add("--seed", type=int, default=0, metavar="N", help="the seed of the held-out parts and of ties; default: 0")
    add_case_options(parser)
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from coat_core.analysis.similar.pruning import prune
    from coat_core.tables.export import to_csv

    check_csv_output(args.output, args.file, args.measure)
    table = read(args, args.file)
    args.features = args.features or saved_features(args, table)
    cases = choose_cases(args, table)
    with progress_bar("Pruning") as progress:
        pruning = prune(cases, args.measure, args.keep, args.seed, progress)
    write_csv(to_csv(table.written.iloc[pruning.kept], like=table), args.output)
    for text in pruning.notes[len(cases.notes) :]:
        note(text)
    curve = pruning.curve
    print(pruning.headline, end="\n\n")
    scores = {name: curve[name].map("{:z.3f}".format) for name in ("pruned", "random")}
    print_table(curve.assign(share=curve["share"].map("{:.1%}".format), **scores))
    note(f"Wrote {len(pruning.kept):,} rows to {args.output}.")


def _share(word: str) -> float | str:
    try:
        return word if word == "auto" else float(word[:-1]) / 100 if word.endswith("%") else float(word)
    except ValueError:
        raise argparse.ArgumentTypeError(f"give a share such as 0.1 or 10%, or auto; not {word!r}") from None
