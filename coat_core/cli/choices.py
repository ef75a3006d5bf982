"""A table's outcome and features, as the flags choose them."""

import argparse
import csv
from collections.abc import Collection, Iterable
from typing import Any

from coat_core.cases.cases import Cases
from coat_core.cases.meanings import Cycle, Meaning, MeaningChoice, Order, Place
from coat_core.cases.noticed_meanings import place_name
from coat_core.cases.outcome import describe_outcome
from coat_core.cases.selection import select_cases
from coat_core.cases.structure import Hint
from coat_core.cases.vectors import matching
from coat_core.cli.flags import ROW_ORDER
from coat_core.cli.terminal import note
from coat_core.errors import InputError, counted, listed
from coat_core.measures.file.storage import load_measure
from coat_core.measures.registry import is_saved
from coat_core.noticing import settle
from coat_core.tables import Table


def choose_cases(args: argparse.Namespace, table: Table, notice: bool = False) -> Cases:
    """The cases that the flags choose. Says on standard error how the outcome is treated, and what is left out.

    With `notice`, groups, time and copies are settled too.
    """
    if args.order and args.outcome in ("numeric", "relative"):
        raise InputError(f"--order is for classes, so it does not go with --outcome {args.outcome}. Give one of them.")
    features = args.features and [*split_names(args.features, table.frame.columns), *getattr(args, "attached", [])]
    outcome = split_names(args.order) if args.order else args.outcome
    cases = select_cases(
        table,
        args.target,
        features=features,
        outcome=outcome,
        meanings=chosen_meanings(args, table),
        **chosen_structure(args, table),
    )
    cases = settle(cases) if notice else cases
    summary = f"{counted(len(cases), 'row')}, {counted(cases.X.shape[1], 'feature')}."
    if args.target is not None:
        guessed = " (a guess: --outcome or --order changes it)" if outcome == "auto" else ""
        summary += f" The outcome {args.target!r} is treated as {describe_outcome(cases.y, cases.outcome)}{guessed}."
    note(summary, *cases.notes, *map(with_flag, cases.hints))
    return cases


def with_flag(hint: Hint) -> str:
    """The hint, and the flag that acts on it."""
    flags = {
        "groups": "--no-group",
        "time": "--no-time",
        "text": "name it in --features",
        "giveaway": "name the others in --features",
    }
    if hint.kind in ("groups", "time") and not hint.applied:
        column = ROW_ORDER if hint.column is None else repr(str(hint.column))
        return f"{hint.message} (--{hint.kind.removesuffix('s')} {column})"
    return f"{hint.message} ({flags[hint.kind]})"


def with_flags(notes: Iterable[str], hints: Iterable[Hint]) -> list[str]:
    """The notes, of which those that are a hint's message name its flag."""
    flagged = {hint.message: with_flag(hint) for hint in hints}
    return [flagged.get(each, each) for each in notes]


def chosen_decision(args: argparse.Namespace) -> dict[str, Any]:
    """--class-weight and --threshold, as arguments of `advise` and of the classifier."""
    decision: dict[str, Any] = {}
    if args.class_weight in (["balanced"], ["none"]):
        decision["class_weight"] = "balanced" if args.class_weight == ["balanced"] else None
    elif args.class_weight:
        decision["class_weight"] = numbers_by_name(args.class_weight, "--class-weight", "bad=5")
    if args.threshold:
        is_named = "=" in args.threshold
        chances = numbers_by_name(
            [args.threshold if is_named else f"={args.threshold}"], "--threshold", "0.2 or bad=0.2"
        )
        decision["threshold"] = chances if is_named else chances[""]
    return decision


def numbers_by_name(words: list[str], flag: str, example: str) -> dict[str, float]:
    """From words such as 'bad=5'."""
    numbers = {}
    for word in words:
        name, equals, number = word.rpartition("=")
        try:
            numbers[name] = float(number if equals else "")
        except ValueError:
            raise InputError(f"{flag} takes such as {example}, but got {word.lstrip('=')!r}.") from None
    return numbers


def chosen_structure(args: argparse.Namespace, table: Table) -> dict[str, Any]:
    """--group and --time, as arguments of `select_cases`."""
    in_order = args.time == ROW_ORDER and ROW_ORDER not in table.frame.columns
    return {"groups": args.group, "time": range(len(table.frame)) if in_order else args.time}


def chosen_meanings(args: argparse.Namespace, table: Table) -> MeaningChoice:
    """The flags of `add_meaning_options`, as the argument of `select_cases`. A saved --measure has its own."""
    given: dict[Any, Meaning | None] = dict.fromkeys(args.plain)
    for name, *labels in args.ordered:
        given[name] = Order(labels and split_names(labels))
    for name, *words in args.cycle:
        given[name] = Cycle(_period(words))
    for period, name in args.time_of:
        given[f"{name} (time of {period})"] = Cycle(period, of=name)
    for latitude, longitude in args.place:
        given[place_name(latitude, {*table.frame.columns, *given})] = Place(latitude, longitude)
    if is_saved(saved := getattr(args, "measure", "")):
        if given or args.no_meanings:
            raise InputError(f"{saved} holds what its columns mean. Leave out the flags for meanings.")
        return load_measure(saved).meanings
    if args.no_meanings and given:
        raise InputError("--no-meanings says that there are none. To undo only some, name each with --plain.")
    return False if args.no_meanings else given


def _period(words: list[str]) -> Any:
    """One number is a cycle's length, one word a cycle of dates, and several words are its categories."""
    labels = words and split_names(words)
    if len(labels) != 1:
        return labels
    try:
        return float(labels[0])
    except ValueError:
        return labels[0]


def features_for_measure(args: argparse.Namespace, table: Table) -> Any:
    """Those of --features, or else the columns that a saved --measure compares. New rows need no others."""
    names = load_measure(args.measure).sources if is_saved(args.measure) else []
    if not names or not all(isinstance(name, str) for name in names):  # It was fitted on an array.
        return args.features
    chosen = set(table.kinds)
    if args.features:
        given = split_names(args.features, chosen)
        chosen = {*given, *(name for pattern in given for name in matching(pattern, chosen))}
    if args.target in names:
        raise InputError(f"{args.measure} compares rows by {args.target!r}, so it cannot predict that column.")
    if absent := [name for name in names if name not in chosen and not matching(name, chosen)]:
        lacking = "--features" if args.features else table.name
        raise InputError(f"{lacking} lacks {listed(absent)}, which {args.measure} compares rows by.")
    return args.features or names


def split_names(words: list[str], known: Collection[str] = ()) -> list[str]:
    """Names may be separate arguments, or one argument with commas."""
    if len(words) > 1 or words[0] in known:
        return words
    return [name.strip() for name in next(csv.reader([words[0].replace("\n", " ")], skipinitialspace=True), [])]
