"""`coat prune`: a table in, the cases that matter out."""

import argparse
import shlex

from coat_core.analysis.similar.pruning import prune
from coat_core.cases.cases import Cases
from coat_core.cases.outcome import is_numeric
from coat_core.cases.selection import select_cases
from coat_core.cli.choices import choose_cases, features_for_measure
from coat_core.cli.output import check_csv_output, check_output
from coat_core.cli.reading import read
from coat_core.cli.terminal import note, print_table, progress_bar
from coat_core.errors import InputError
from coat_core.files import write_file
from coat_core.model.file import holds_rows, model_bytes
from coat_core.tables import Table, read_table
from coat_core.tables.export import to_csv


def run(args: argparse.Namespace) -> None:
    check_csv_output(args.output, args.file, args.measure)
    if args.save_model:
        check_output(args.save_model, args.file, args.measure, args.output)
    table = read(args, args.file)
    args.features = features_for_measure(args, table)
    cases = choose_cases(args, table, notice=not args.measure)
    with progress_bar("Pruning") as progress:
        pruning = prune(cases, args.measure or "auto", args.keep, args.seed, progress, table)
    write_file(args.output, text := to_csv(table.written.iloc[pruning.kept], like=table))
    said = {*cases.notes, *(hint.message for hint in cases.hints)}
    note(*(remark for remark in pruning.notes if remark not in said))
    curve = pruning.curve
    print(pruning.headline, end="\n\n")
    scores = {name: curve[name].map("{:z.3f}".format) for name in ("pruned", "random")}
    print_table(curve.assign(share=curve["share"].map("{:.1%}".format), **scores))
    note(f"Wrote {len(pruning.kept):,} rows to {args.output}.")
    if args.save_model:
        write_file(args.save_model, model_bytes(pruning.model))
        note(f"{args.save_model} {holds_rows(pruning.model)}")
    if flags := _flags_to_read_alike(read_table(text.encode(errors="replace"), header=True), table, cases):
        note(f"So few rows lead to other guesses. To read them as this table was read, add: {shlex.join(flags)}")


def _flags_to_read_alike(kept: Table, table: Table, cases: Cases) -> list[str]:
    kinds = {name: table.kinds[name] for name, kind in kept.kinds.items() if table.kinds.get(name, kind) != kind}
    flags = [word for name, kind in kinds.items() if kind != "constant" for word in ("--kind", f"{name}={kind}")]
    if _is_guessed_otherwise(kept, cases):
        flags += ["--outcome", str(cases.outcome) if is_numeric(cases.outcome) else "class"]
    return flags


def _is_guessed_otherwise(kept: Table, cases: Cases) -> bool:
    try:
        return is_numeric(select_cases(kept, cases.target).outcome) != is_numeric(cases.outcome)
    except InputError:
        return True
