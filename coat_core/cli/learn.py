"""`coat learn`: a file in, a measure file out."""

import argparse
from dataclasses import replace
from pathlib import Path

from coat_core.analysis.as_new import structure_notes
from coat_core.analysis.ranking.trial import Trial, learn_and_rank
from coat_core.cli.choices import choose_cases
from coat_core.cli.output import check_measure_output
from coat_core.cli.reading import read
from coat_core.cli.terminal import note, print_paragraphs, print_table, progress_bar
from coat_core.measures.registry import save_measure

_STOCK_SHOWN, _COLUMNS_SHOWN = 4, 8


def run(args: argparse.Namespace) -> None:
    check_measure_output(args.output, args.file, args.stock)
    cases = choose_cases(args, read(args, args.file), notice=not args.stock)
    if args.stock:
        save_measure(args.stock, args.output, X=cases.X, meanings=cases.meanings)
    else:
        with progress_bar("Learning") as progress:
            trial = learn_and_rank(cases, args.kind_of_measure, args.seed, progress)
        save_measure(replace(trial.measure, name=Path(args.output).stem), args.output)
        note(*(each for each in trial.notes if each not in structure_notes(cases)))
        _print_for_reading(trial)
    note(f"Saved the measure in {args.output}.")


def _print_for_reading(trial: Trial) -> None:
    print_paragraphs(f"{trial.finding} 0 is perfect and 0.5 is chance. {trial.about}", *trial.caveats)
    frame = trial.ranking.frame
    shown = frame[(frame.index <= _STOCK_SHOWN) | (frame["measure"] == trial.measure.name)].set_index("measure")
    titles = {"rate": "rate", "local_rate": "local rate", "knn_score": "k-NN"}
    print_table(shown[list(titles)].rename(columns=titles).map("{:.3f}".format).reset_index())
    print()
    shares = trial.shares.head(_COLUMNS_SHOWN).map("{:.1%}".format)
    print_table(shares.rename_axis("column").rename("share of the distance").reset_index())
