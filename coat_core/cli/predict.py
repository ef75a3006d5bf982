"""`coat predict`: a training table and new rows in, the new rows with their predictions out."""

import argparse
from typing import Any

from coat_core.cases.cases import Cases
from coat_core.cases.outcome import is_numeric
from coat_core.cases.sampling import sample_cases
from coat_core.cases.splits import checked_seed
from coat_core.cli.choices import choose_cases, features_for_measure
from coat_core.cli.output import check_csv_output, write_csv
from coat_core.cli.reading import check_one_stdin, read, read_new
from coat_core.cli.terminal import note, progress_bar
from coat_core.errors import InputError, counted
from coat_core.tables import Table
from coat_core.transfer.answers import with_predictions
from coat_core.transfer.estimators import model_for

_MOST_TRAINING_ROWS = {"calibrated": 20_000, "paper": 5_000}
_QUICKLY_TRAINED = 5_000


def run(args: argparse.Namespace) -> None:
    _check_flags(args)
    table = read(args, args.train)
    if args.model == "hcbr" and not args.features:  # HCBR can read free text, word by word.
        usable = ("numeric", "categorical", "date", "text")
        args.features = [name for name, kind in table.kinds.items() if kind in usable and name != args.target]
    if args.measure:
        args.features = features_for_measure(args, table)
    cases = choose_cases(args, table)
    new = read_new(args, table, cases.X.columns)
    model = _fit_hcbr(args, cases, table) if args.model == "hcbr" else _fit_coat(args, cases)
    note(*model.notes_)
    note(*model.notes_on(new.table.frame[cases.X.columns]), about=new.table.name)
    with progress_bar("Predicting") as progress:
        result = with_predictions(model, new, args.target, progress)
    write_csv(result, args.output)
    note(f"Predicted {counted(len(result), 'row')}: see the column {result.columns[new.written.shape[1]]!r}.")


def _check_flags(args: argparse.Namespace) -> None:
    check_one_stdin(args.train, args.new)
    if args.model == "hcbr" and (args.rule or args.measure):
        raise InputError("--rule and --measure are for CoAT. HCBR needs no measure, so leave them out.")
    if args.model == "hcbr" and (args.group or args.time):
        raise InputError("--group and --time are for CoAT. With HCBR, leave such columns out through --features.")
    checked_seed(args.seed)
    check_csv_output(args.output, args.train, args.new, args.measure)


def _fit_coat(args: argparse.Namespace, cases: Cases) -> Any:
    rule = args.rule or "calibrated"
    sample = cases if args.exact else sample_cases(cases, _MOST_TRAINING_ROWS[rule], args.seed)
    if sample is not cases:
        note(f"{sample.notes[-1]} --exact trains on every row.")
    if len(sample.y) > _QUICKLY_TRAINED:
        note(f"Training on {len(sample.y):,} rows…")
    return model_for(cases.outcome, args.measure or "auto", rule).fit(
        sample.X, sample.y, groups=sample.groups, time=sample.time
    )


def _fit_hcbr(args: argparse.Namespace, cases: Cases, table: Table) -> Any:
    from coat_core.hcbr import HCBRClassifier  # CoAT need not wait for it to load.

    if is_numeric(cases.outcome):
        raise InputError(
            f"HCBR predicts classes, and {args.target!r} is treated as a number. Use --model coat, or --outcome class."
        )
    texts = [name for name in cases.X.columns if name in table.texts]
    return HCBRClassifier(random_state=args.seed, text_columns=texts).fit(cases.X, cases.y)
