"""`coat learn`: a file in, a measure file out."""

import argparse
import shutil
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coat_core.cli.choices import add_case_options, choose_cases
from coat_core.cli.output import check_output
from coat_core.cli.reading import add_reading_options, read
from coat_core.cli.terminal import literal, note, print_table, progress_bar
from coat_core.errors import InputError

if TYPE_CHECKING:
    from coat_core.analysis.ranking.trial import Trial

_STOCK_SHOWN, _COLUMNS_SHOWN = 4, 8


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "learn",
        help="learn a measure from a table, and save it",
        description="Learn a measure from two thirds of the rows, rank it with the stock measures on the other third, "
        "and save it. `coat rank --measures` and `coat predict --measure` take the saved file.",
        epilog="Example: coat learn customers.csv --target churn --output measure.json",
        usage="coat learn FILE --target COLUMN --output MEASURE.json [options]",
    )
    parser.add_argument("file", metavar="FILE", help="the table, or - for standard input")
    parser.add_argument("--output", required=True, metavar="MEASURE.json", help="the file to write, or to replace")
    add_case_options(parser)
    group = parser.add_argument_group("learning")
    add = group.add_mutually_exclusive_group().add_argument
    add(
        "--kind-of-measure",
        choices=["auto", "weights", "map"],
        default="auto",
        help="a weight for each numeric column and category, or a linear map too; default: whichever validates best",
    )
    add("--stock", metavar="NAME", help="learn nothing: save this stock measure, with its scaling fitted on all rows")
    group.add_argument("--seed", type=int, default=0, metavar="N", help="the seed of the split and descent; default: 0")
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from dataclasses import replace

    from coat_core.analysis.ranking.trial import learn_measure
    from coat_core.measures.registry import save_measure

    if Path(args.output).suffix.lower() != ".json":
        raise InputError(f"--output must end in .json, which is how other commands know a measure: {args.output!r}.")
    check_output(args.output, args.file, args.stock)
    cases = choose_cases(args, read(args, args.file))
    if args.stock:
        save_measure(args.stock, args.output, X=cases.X)
    else:
        with progress_bar("Learning") as progress:
            trial = learn_measure(
                cases.X,
                cases.y,
                outcome=cases.outcome,
                kind=args.kind_of_measure,
                groups=cases.groups,
                time=cases.time,
                seed=args.seed,
                progress=progress,
            )
        save_measure(replace(trial.measure, name=Path(args.output).stem), args.output)
        for text in trial.notes:
            note(text)
        _print_for_reading(trial)
    note(f"Saved the measure in {args.output}.")


def _print_for_reading(trial: "Trial") -> None:
    width, frame = min(shutil.get_terminal_size().columns, 110), trial.ranking.frame
    for paragraph in [f"{trial.finding} 0 is perfect and 0.5 is chance. {trial.about}", *trial.caveats]:
        print(textwrap.fill(literal(paragraph), width), end="\n\n")
    shown = frame[(frame.index <= _STOCK_SHOWN) | (frame["measure"] == trial.measure.name)].set_index("measure")
    titles = {"rate": "rate", "local_rate": "local rate", "knn_score": "k-NN"}
    print_table(shown[list(titles)].rename(columns=titles).map("{:.3f}".format).reset_index())
    print()
    shares = trial.shares.head(_COLUMNS_SHOWN).map("{:.1%}".format)
    print_table(shares.rename_axis("column").rename("share of the distance").reset_index())
