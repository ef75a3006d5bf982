"""`coat advise`: a file in, one measure and its score on new rows out."""

import argparse
import json
import shutil
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from coat_core.cli.choices import ROW_ORDER, add_case_options, choose_cases
from coat_core.cli.output import check_output
from coat_core.cli.reading import add_reading_options, read
from coat_core.cli.representations import add_representation_options, sentence_measure
from coat_core.cli.terminal import literal, note, print_table, progress_bar
from coat_core.errors import InputError

if TYPE_CHECKING:
    from coat_core.analysis.advice.advice import Advice
    from coat_core.analysis.advice.hints import Hint

_MEASURES_SHOWN, _CLASSES_SHOWN = 6, 12


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "advise",
        help="find the measure to use on a table",
        description="Find the measure whose nearest neighbours best predict new rows, among stock and learned ones, "
        "and say how well it does on rows that neither fitted nor chose it.",
        epilog="Example: coat advise visits.csv --target diagnosis --group patient --output measure.json",
        usage="coat advise FILE --target COLUMN [options]",
    )
    parser.add_argument("file", metavar="FILE", help="the table, or - for standard input")
    parser.add_argument("--output", metavar="MEASURE.json", help="save the advised measure, for `--measure` elsewhere")
    parser.add_argument("--format", choices=["table", "json"], default="table", help="default: table")
    add_case_options(parser)
    add_advice_options(parser).add_argument(
        "--seed", type=int, default=0, metavar="N", help="the seed of the folds and the learning; default: 0"
    )
    add_representation_options(parser, vectors=False)
    add_reading_options(parser)
    parser.set_defaults(run=run)


def add_advice_options(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("advice")
    group.add_argument("--k", type=int, default=5, metavar="N", help="the neighbours that vote; default: 5")
    scores = ["auto", "accuracy", "balanced_accuracy", "r2"]
    group.add_argument("--score", choices=scores, default="auto", help="default: balanced if a class is rare")
    return group


def run(args: argparse.Namespace) -> None:
    from coat_core.analysis.advice.advice import advise_cases
    from coat_core.analysis.data_checks import data_warnings
    from coat_core.measures.registry import save_measure

    if args.output:
        if Path(args.output).suffix.lower() != ".json":
            raise InputError(
                f"--output must end in .json, which is how other commands know a measure: {args.output!r}."
            )
        check_output(args.output, args.file)
    table = read(args, args.file)
    cases = choose_cases(args, table)
    options = {"k": args.k, "score": args.score, "sentences": sentence_measure(args, cases), "seed": args.seed}
    with progress_bar("Learning and testing measures") as progress:
        advice = advise_cases(replace(cases, notes=[]), table.frame, **options, progress=progress)
    warnings = [f"{hint.message} ({_flag(hint)})" for hint in advice.hints]
    checked = data_warnings(
        table, args.target, features=[name for name in cases.X if name in table.frame] or None, outcome=cases.outcome
    )
    warnings += [warning.message for warning in checked if warning.kind == "giveaway"]
    notes = advice.notes[len(advice.hints) :]
    for text in [*notes, *warnings]:
        note(text)
    if args.output:
        save_measure(advice.measure, args.output)
        note(f"Saved the measure in {args.output}.")
    if args.format == "json":
        print(json.dumps(_record(advice, args.target, [*warnings, *table.notes, *cases.notes, *notes]), indent=2))
    else:
        _print_for_reading(advice)


def _flag(hint: "Hint") -> str:
    flag = {"groups": "--group", "time": "--time", "text": "name it in --features"}[hint.kind]
    return flag if hint.kind == "text" else f"{flag} {ROW_ORDER if hint.column is None else repr(str(hint.column))}"


def _record(advice: "Advice", target: str, notes: list[str]) -> dict[str, Any]:
    fields = "words", "score", "interval", "score_name", "k", "baseline", "found", "headline", "details"
    return {
        "target": target,
        "measure": advice.name,
        **{name: getattr(advice, name) for name in fields},
        "weights": {str(column): weight for column, weight in advice.weights.items()},
        "candidates": json.loads(advice.frame.to_json(orient="records")),
        "classes": json.loads(advice.class_scores.astype({"class": str}).to_json(orient="records")),
        "notes": notes,
    }


def _print_for_reading(advice: "Advice") -> None:
    width = min(shutil.get_terminal_size().columns, 110)
    for paragraph in filter(None, (advice.headline, advice.explanation)):
        print(textwrap.fill(literal(paragraph), width), end="\n\n")
    measures, classes = advice.readable()
    print_table(measures[(measures.index < _MEASURES_SHOWN) | (advice.frame["measure"] == advice.plain)])
    if len(classes):
        print()
        print_table(classes.head(_CLASSES_SHOWN))
        if len(classes) > _CLASSES_SHOWN:
            print(f"These are the hardest of {len(classes):,} classes. --format json lists them all.")
