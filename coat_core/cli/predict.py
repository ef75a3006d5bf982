"""`coat predict`: a saved model or a training table, and new rows in; the new rows with their predictions out."""

import argparse
from typing import Any

from coat_core.cases.cases import Cases
from coat_core.cases.outcome import is_numeric
from coat_core.cases.sampling import sample_cases
from coat_core.cases.splits import checked_seed
from coat_core.cli.choices import choose_cases, chosen_decision, features_for_measure
from coat_core.cli.output import check_csv_output, write_csv
from coat_core.cli.reading import check_one_stdin, read, read_new
from coat_core.cli.terminal import note, progress_bar
from coat_core.errors import InputError, counted
from coat_core.model.base import CoATModel
from coat_core.model.estimators import model_for
from coat_core.model.file import is_model_file, load_model
from coat_core.model.new_rows import NewRows, with_answers, with_predictions
from coat_core.tables import Table
from coat_core.voting.scoring import Scoring

_MOST_ROWS_FOR_THE_PAPER = 5_000  # Its time grows with the square of the rows.
_TRAINING_FLAGS = ("features", "order", "group", "time", "rule", "measure", "class_weight", "threshold")


def run(args: argparse.Namespace) -> None:
    _check_flags(args)
    model, new = _loaded(args) if is_model_file(args.train) else _trained(args)
    target = args.target or model.predictor_.cases.target
    with progress_bar("Predicting") as progress:
        if isinstance(model, CoATModel) and model.rule != "paper":
            answers = model.answer(new.table.frame, args.level, progress=progress)
            result, remarks = with_answers(new, answers), [answers.headline]
        else:
            result = with_predictions(model, new, target, progress)
            unusual = model.notes_on(new.table.frame[list(model.feature_names_in_)])
            remarks = [*unusual, f"Predicted {counted(len(result), 'row')}."]
    write_csv(result, args.output)
    note(*remarks, f"See the column {result.columns[new.written.shape[1]]!r}.")


def _check_flags(args: argparse.Namespace) -> None:
    check_one_stdin(args.train, args.new)
    if args.model == "hcbr" and (args.rule or args.measure or args.class_weight or args.threshold):
        raise InputError("--rule, --measure, --class-weight and --threshold are for CoAT. With HCBR, leave them out.")
    if args.model == "hcbr" and (args.group or args.time):
        raise InputError("--group and --time are for CoAT. With HCBR, leave such columns out through --features.")
    checked_seed(args.seed)
    check_csv_output(args.output, args.train, args.new, args.measure)


def _loaded(args: argparse.Namespace) -> tuple[Any, NewRows]:
    given = [name for name in _TRAINING_FLAGS if getattr(args, name) is not None]
    if given or args.model == "hcbr" or args.k != "auto":
        flag = given[0].replace("_", "-") if given else "model" if args.model == "hcbr" else "k"
        raise InputError(f"{args.train} is a saved model, which is already trained. Leave out --{flag}.")
    model = load_model(args.train)
    cases = model.predictor_.cases
    if args.target not in (None, cases.target):
        raise InputError(f"{args.train} predicts {cases.target!r}, not {args.target!r}. Leave out --target.")
    _note_promise(model)
    return model, read_new(args, model.reading_, cases.X.columns)


def _trained(args: argparse.Namespace) -> tuple[Any, NewRows]:
    if args.target is None:
        raise InputError(
            f"{args.train} is no saved model, so it is a table to train on. Name its outcome with --target."
        )
    table = read(args, args.train)
    if args.model == "hcbr" and not args.features:  # HCBR can read free text, word by word.
        usable = ("numeric", "categorical", "date", "text")
        args.features = [name for name, kind in table.kinds.items() if kind in usable and name != args.target]
    if args.measure:
        args.features = features_for_measure(args, table)
    cases = choose_cases(args, table, notice=args.model == "coat" and not args.measure)
    new = read_new(args, table, cases.X.columns)
    model = _fit_hcbr(args, cases, table) if args.model == "hcbr" else _fit_coat(args, cases, table)
    return model, new


def _fit_coat(args: argparse.Namespace, cases: Cases, table: Table) -> CoATModel:
    model = model_for(cases.outcome, args.measure or "auto", args.rule or "calibrated", args.k)
    decision = chosen_decision(args)
    if decision:
        Scoring.of(cases.outcomes, "auto", **decision)  # It refuses them for a number, in the user's words.
        model.set_params(**{"class_weight": None} | decision)
    sample = cases
    if args.rule == "paper" and not args.exact and len(cases) > _MOST_ROWS_FOR_THE_PAPER:
        sample = sample_cases(cases, _MOST_ROWS_FOR_THE_PAPER, args.seed)
        note(f"{sample.notes[-1]} --exact trains on every row.")
    with progress_bar("Learning and testing measures") as progress:
        model.fit_cases(sample.changed(notes=[]), table.reading, args.seed, progress)
    note(*(remark for remark in model.notes_ if remark not in [hint.message for hint in cases.hints]))
    _note_promise(model)
    return model


def _note_promise(model: CoATModel) -> None:
    if model.predictor_.promise and model.rule != "paper":
        note(model.predictor_.promise_words)


def _fit_hcbr(args: argparse.Namespace, cases: Cases, table: Table) -> Any:
    from coat_core.hcbr import HCBRClassifier  # CoAT need not wait for it to load.

    if is_numeric(cases.outcome):
        raise InputError(
            f"HCBR predicts classes, and {args.target!r} is treated as a number. Use --model coat, or --outcome class."
        )
    texts = [name for name in cases.X.columns if name in table.texts]
    model = HCBRClassifier(random_state=args.seed, text_columns=texts).fit(cases.X, cases.y)
    note(*model.notes_)
    return model
