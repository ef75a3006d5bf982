"""`coat prune`: a table in, the cases that matter out."""

import argparse

from coat_core.analysis.similar.pruning import prune
from coat_core.cli.choices import choose_cases, features_for_measure
from coat_core.cli.output import check_csv_output, write_csv
from coat_core.cli.reading import read
from coat_core.cli.terminal import note, print_table, progress_bar


def run(args: argparse.Namespace) -> None:
    check_csv_output(args.output, args.file, args.measure)
    table = read(args, args.file)
    args.features = features_for_measure(args, table)
    cases = choose_cases(args, table)
    with progress_bar("Pruning") as progress:
        pruning = prune(cases, args.measure, args.keep, args.seed, progress)
    write_csv(table.written.iloc[pruning.kept], args.output, like=table)
    note(*pruning.notes[len(cases.notes) :])
    curve = pruning.curve
    print(pruning.headline, end="\n\n")
    scores = {name: curve[name].map("{:z.3f}".format) for name in ("pruned", "random")}
    print_table(curve.assign(share=curve["share"].map("{:.1%}".format), **scores))
    note(f"Wrote {len(pruning.kept):,} rows to {args.output}.")
