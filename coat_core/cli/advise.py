"""`coat advise`: a file in, one measure and its score on new rows out."""

import argparse
import json
from typing import Any

from coat_core.analysis.advice.advice import advise_cases
from coat_core.analysis.advice.result import Advice
from coat_core.cli.choices import choose_cases, chosen_decision, numbers_by_name, with_flag
from coat_core.cli.output import check_measure_output, check_output, print_json
from coat_core.cli.reading import read
from coat_core.cli.representations import sentence_measure
from coat_core.cli.terminal import note, print_paragraphs, print_table, progress_bar
from coat_core.files import write_file
from coat_core.measures.registry import save_measure
from coat_core.model.file import holds_rows, model_bytes

_MEASURES_SHOWN, _CLASSES_SHOWN = 6, 12


def run(args: argparse.Namespace) -> None:
    if args.output:
        check_measure_output(args.output, args.file)
    if args.save_model:
        check_output(args.save_model, args.file, args.output)
    insist = numbers_by_name(args.insist, "--insist", "location=0.25")
    decision = chosen_decision(args)
    table = read(args, args.file)
    cases = choose_cases(args, table, notice=True)
    options = {"k": args.k, "score": args.score, "sentences": sentence_measure(args, cases), "seed": args.seed}
    with progress_bar("Learning and testing measures") as progress:
        advice = advise_cases(
            cases.changed(notes=[]), table.reading, **options, **decision, insist=insist, progress=progress
        )

    notes = advice.notes[len(advice.hints) :]
    note(*notes, *(with_flag(hint) for hint in advice.hints if hint not in cases.hints))
    if args.output:
        save_measure(advice.measure, args.output)
        note(f"Saved the measure in {args.output}.")
    if args.save_model:
        write_file(args.save_model, model_bytes(advice.model))
        note(f"Saved the model. {args.save_model} {holds_rows(advice.model)}")
    if args.format == "json":
        print_json(_record(advice, args.target, [*map(with_flag, advice.hints), *table.notes, *cases.notes, *notes]))
    else:
        _print_for_reading(advice)


def _record(advice: Advice, target: str, notes: list[str]) -> dict[str, Any]:
    fields = "words", "score", "interval", "score_name", "k", "baseline", "other_score", "found", "headline", "details"
    return {
        "target": target,
        "measure": advice.name,
        **{name: getattr(advice, name) for name in fields},
        "meanings": {str(name): meaning.record() for name, meaning in advice.meanings.items()},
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
