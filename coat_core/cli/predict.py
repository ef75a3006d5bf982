"""`coat predict`: a training table and new rows in, the new rows with their predictions out."""

import argparse
from typing import TYPE_CHECKING, Any

from coat_core.cli.choices import add_case_options, choose_cases
from coat_core.cli.output import check_csv_output, write_csv
from coat_core.cli.reading import add_reading_options, check_one_stdin, read, read_new, saved_features
from coat_core.cli.terminal import note, progress_bar
from coat_core.errors import InputError, counted

if TYPE_CHECKING:
    from coat_core.cases.cases import Cases

_MOST_TRAINING_ROWS = {"calibrated": 20_000, "paper": 5_000}
_QUICKLY_TRAINED = 5_000


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="predict the outcome of new rows",
        description="Train on one table, and write the rows of another as CSV, each with its predicted outcome. "
        "Columns are matched by name.",
        epilog="Example: coat predict customers.csv prospects.csv --target churn > predicted.csv",
        usage="coat predict TRAIN NEW --target COLUMN [options]",
    )
    parser.add_argument("train", metavar="TRAIN", help="the table with known outcomes; the reading flags describe it")
    parser.add_argument("new", metavar="NEW", help="the rows to predict, or - for standard input")
    parser.add_argument("--output", metavar="FILE", help="the CSV file to write; default: standard output")
    add_case_options(parser)
    add = parser.add_argument_group("the model").add_argument
    add("--model", choices=["coat", "hcbr"], default="coat", help="default: coat")
    add("--rule", choices=["calibrated", "paper"], help="CoAT's rule; default: calibrated, which is ours")
    add("--measure", metavar="NAME", help="CoAT's measure, as in `coat rank`; default: auto, fitted to the outcome")
    add("--exact", action="store_true", help="train CoAT on every row of a large table, and not on a sample")
    add("--seed", type=int, default=0, metavar="N", help="the seed of CoAT's sample and HCBR's shuffle; default: 0")
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from coat_core.tables.export import to_csv
    from coat_core.transfer.answers import with_predictions

    _check_flags(args)
    table = read(args, args.train)
    if args.model == "hcbr" and not args.features:  # HCBR can read free text, word by word.
        usable = ("numeric", "categorical", "date", "text")
        args.features = [name for name, kind in table.kinds.items() if kind in usable and name != args.target]
    if args.measure and (saved := saved_features(args, table)):
        args.features = args.features or saved
    cases = choose_cases(args, table)
    new = read_new(args, table, cases.X.columns)
    texts = [name for name in cases.X.columns if table.kinds.get(name) == "text"]
    model = _fit_hcbr(args, cases, texts) if args.model == "hcbr" else _fit_coat(args, cases)
    for text in model.notes_:
        note(text)
    for text in model.notes_on(new.table.frame[cases.X.columns]):
        note(f"{new.table.name}: {text}")
    with progress_bar("Predicting") as progress:
        result = with_predictions(model, new, args.target, progress)
    write_csv(to_csv(result), args.output)
    note(f"Predicted {counted(len(result), 'row')}: see the column {result.columns[new.written.shape[1]]!r}.")


def _check_flags(args: argparse.Namespace) -> None:
    check_one_stdin(args.train, args.new)
    if args.model == "hcbr" and (args.rule or args.measure):
        raise InputError("--rule and --measure are for CoAT. HCBR needs no measure, so leave them out.")
    if args.model == "hcbr" and (args.group or args.time):
        raise InputError("--group and --time are for CoAT. With HCBR, leave such columns out through --features.")
    if args.seed < 0:
        raise InputError(f"The seed must be 0 or more, not {args.seed}.")
    check_csv_output(args.output, args.train, args.new, args.measure)


def _fit_coat(args: argparse.Namespace, cases: "Cases") -> Any:
    from coat_core.cases.sampling import sample_cases
    from coat_core.transfer.estimators import model_for

    rule = args.rule or "calibrated"
    sample = cases if args.exact else sample_cases(cases, _MOST_TRAINING_ROWS[rule], args.seed)
    if sample is not cases:
        note(f"{sample.notes[-1]} --exact trains on every row.")
    if len(sample.y) > _QUICKLY_TRAINED:
        note(f"Training on {len(sample.y):,} rows…")
    return model_for(cases.outcome, args.measure or "auto", rule).fit(
        sample.X, sample.y, groups=sample.groups, time=sample.time
    )


def _fit_hcbr(args: argparse.Namespace, cases: "Cases", texts: list[str]) -> Any:
    from coat_core.hcbr import HCBRClassifier

    if cases.outcome in ("numeric", "relative"):
        raise InputError(
            f"HCBR predicts classes, and {args.target!r} is treated as a number. Use --model coat, or --outcome class."
        )
    return HCBRClassifier(random_state=args.seed, text_columns=texts).fit(cases.X, cases.y)
