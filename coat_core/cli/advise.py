"""`coat advise`: a file in, one measure and its score on new rows out."""

import argparse
import json
from dataclasses import replace
from typing import Any

from coat_core.analysis.advice.advice import Advice, advise_cases
from coat_core.analysis.advice.hints import Hint
from coat_core.cli.choices import choose_cases
from coat_core.cli.flags import ROW_ORDER
from coat_core.cli.output import check_measure_output, print_json
from coat_core.cli.reading import read
from coat_core.cli.representations import sentence_measure
from coat_core.cli.terminal import note, print_paragraphs, print_table, progress_bar
from coat_core.measures.registry import save_measure

_MEASURES_SHOWN, _CLASSES_SHOWN = 6, 12


def run(args: argparse.Namespace) -> None:
    if args.output:
        check_measure_output(args.output, args.file)
    table = read(args, args.file)
    cases = choose_cases(args, table)
    options = {"k": args.k, "score": args.score, "sentences": sentence_measure(args, cases), "seed": args.seed}
    with progress_bar("Learning and testing measures") as progress:
        advice = advise_cases(replace(cases, notes=[]), table.frame, **options, progress=progress)
    warnings = [f"{hint.message} ({_flag(hint)})" for hint in advice.hints]
    notes = advice.notes[len(advice.hints) :]
    note(*notes, *warnings)
    if args.output:
        save_measure(advice.measure, args.output)
        note(f"Saved the measure in {args.output}.")
    if args.format == "json":
        print_json(_record(advice, args.target, [*warnings, *table.notes, *cases.notes, *notes]))
    else:
        _print_for_reading(advice)


def _flag(hint: Hint) -> str:
    if hint.kind in ("text", "giveaway"):
        return f"name {'it' if hint.kind == 'text' else 'the others'} in --features"
    return f"--{hint.kind.removesuffix('s')} {ROW_ORDER if hint.column is None else repr(str(hint.column))}"


def _record(advice: Advice, target: str, notes: list[str]) -> dict[str, Any]:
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


def _print_for_reading(advice: Advice) -> None:
    print_paragraphs(advice.headline, advice.explanation)
    measures, classes = advice.readable()
    print_table(measures[(measures.index < _MEASURES_SHOWN) | (advice.frame["measure"] == advice.plain)])
    if len(classes):
        print()
        print_table(classes.head(_CLASSES_SHOWN))
        if len(classes) > _CLASSES_SHOWN:
            print(f"These are the hardest of {len(classes):,} classes. --format json lists them all.")
