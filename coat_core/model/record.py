"""A model as plain data, and back. All that is read is checked, because the kernels check no bounds."""

import math
from typing import Any

import numpy as np
import pandas as pd

from coat_core.cases.cases import Cases
from coat_core.cases.labels import label_of
from coat_core.cases.outcome import DATED, OutcomeChoice
from coat_core.errors import InputError
from coat_core.fields import LARGEST, Field, Record
from coat_core.measures.closeness import Closeness
from coat_core.measures.file.storage import VERSION, measure_from_record, measure_record
from coat_core.model.base import RULES, CoATModel
from coat_core.model.confidence import Confidence
from coat_core.model.estimators import CoATClassifier, CoATRegressor, model_of
from coat_core.model.predictor import Predictor, Promise
from coat_core.model.pruned import Calibration, Pruned
from coat_core.model.stored_cases import cases_record, read_cases
from coat_core.tables.reading import Reading
from coat_core.voting.scoring import SCORE_WORDS, Scoring
from coat_core.voting.vote import Vote

_PLAIN_OUTCOMES = {name: name for name in ("class", "numeric", "relative")}


def model_record(model: CoATModel) -> Record:
    predictor = model.predictor_
    vote, scoring, confidence = predictor.vote, predictor.scoring, predictor.confidence
    candidates = getattr(model, "candidates", None)
    return {
        "rule": model.rule,
        "measure": measure_record(predictor.measure),
        "cases": cases_record(predictor.cases),
        "outcome": _outcome_record(predictor.cases),
        "candidates": None if candidates is None else np.asarray(candidates, float).tolist(),
        "vote": {"voters": vote.voters, "power": vote.power, "decay": None if vote.decay == math.inf else vote.decay},
        "scoring": vars(scoring),
        "promise": predictor.promise and predictor.promise._asdict(),
        "held_out": {name: values.tolist() for name, values in vars(confidence).items()},
        "closeness": {"usual": predictor.closeness.usual.tolist(), "limit": predictor.closeness.limit},
        "donors": predictor.pool.tolist(),
        "pruned": predictor.pruned and _pruned_record(predictor.pruned),
        "reading": model.reading_.record(),
        "notes": model.notes_,
    }


def model_from_record(record: Field, stored_cases: bytes) -> CoATClassifier | CoATRegressor:
    if record["measure"]["version"].whole(1) > VERSION:
        raise InputError("its measure is from a later release, which needs an upgrade of CoAT Explorer.")
    measure = measure_from_record(record["measure"])
    X, y, names, structure = read_cases(record["cases"], stored_cases)
    y.attrs[DATED] = record["outcome"]["dated"].flag()
    if y.hasnans:
        raise InputError("some of its cases have no outcome.")
    choice = _read_outcome(record["outcome"])
    cases = Cases(X, y, choice, [], np.arange(len(X)), len(X), meanings=measure.meanings, spare=names)
    cases = cases.changed(**structure)
    measure.space(X.iloc[:1])  # It refuses cases that lack its columns.

    closeness = record["closeness"]
    usual = np.sort([each.number(0) for each in closeness["usual"].each(or_empty=True)])
    predictor = Predictor(
        cases=cases,
        measure=measure,
        vote=_read_vote(record["vote"]),
        scoring=_read_scoring(record["scoring"], cases),
        confidence=_read_confidence(record["held_out"], cases),
        promise=_read_promise(promise) if (promise := record.get("promise")) else None,
        pool=np.array([each.whole(0, len(X) - 1) for each in record["donors"].each()]),
        usual=Closeness(usual, closeness["limit"].number(0)),
        pruned=_read_pruned(pruned, cases) if (pruned := record.get("pruned")) else None,
    )
    notes = [note.text() for note in record["notes"].each(or_empty=True)]
    rule = record["rule"].choice({name: name for name in RULES})
    candidates = given.numbers(None, -LARGEST, LARGEST) if (given := record.get("candidates")) else None
    return model_of(predictor, notes, Reading.from_record(record["reading"].value), rule, candidates)


def _outcome_record(cases: Cases) -> Record:
    choice = cases.outcome
    record: Record = {"dated": cases.outcomes.dated}
    if isinstance(choice, str):
        return record | {"kind": choice}
    if not isinstance(choice, pd.DataFrame):
        return record | {"kind": "ordered", "classes": list(map(label_of, choice))}
    classes = list(map(label_of, cases.outcomes.levels))
    return record | {"kind": "table", "classes": classes, "gaps": np.asarray(cases.outcomes.gaps).tolist()}


def _read_outcome(record: Field) -> OutcomeChoice:
    if record["kind"].text() not in ("ordered", "table"):
        return record["kind"].choice(_PLAIN_OUTCOMES)
    classes = record["classes"].distinct_texts()
    if record["kind"].value == "ordered":
        return classes
    return pd.DataFrame(record["gaps"].matrix(len(classes), len(classes)), classes, classes)


def _pruned_record(pruned: Pruned) -> Record:
    ranges = [{"column": int(place), "low": low, "high": high} for place, (low, high) in pruned.ranges.items()]
    return {"ranges": ranges, "calibration": pruned.calibration and vars(pruned.calibration)}


def _read_pruned(record: Field, cases: Cases) -> Pruned:
    entries = record["ranges"].each(or_empty=True)
    ranges = {entry["column"].whole(): (entry["low"].number(), entry["high"].number()) for entry in entries}
    if not (calibration := record.get("calibration")):
        return Pruned(ranges, None)
    offsets = calibration["offsets"].numbers(len(cases.outcomes.levels), -100, 100)
    return Pruned(ranges, Calibration(calibration["power"].number(0, 100), tuple(offsets.tolist())))


def _read_vote(record: Field) -> Vote:
    decay = record.get("decay")
    return Vote(
        record["voters"].whole(1, 10**9), record["power"].number(0, 10), decay.number(0.1) if decay else math.inf
    )


def _read_scoring(record: Field, cases: Cases) -> Scoring:
    outcome = cases.outcomes
    name = record["name"].choice({name: name for name in SCORE_WORDS if (name != "r2") == outcome.has_classes})
    weights: Any = ()
    if record["class_weights"].each(or_empty=True):
        weights = tuple(record["class_weights"].numbers(len(outcome.levels), 1e-100).tolist())
    return Scoring(name, record["evens_classes"].flag(), weights)


def _read_promise(record: Field) -> Promise:
    low, high = record["interval"].numbers(2, -LARGEST, 1).tolist()
    return Promise(record["score"].number(high=1), (low, high), record["baseline"].number(high=1))


def _read_confidence(record: Field, cases: Cases) -> Confidence:
    outcome = cases.outcomes
    if not (truths := record["truths"].each(or_empty=True)):
        return Confidence.unknown(outcome)
    weights = record["weights"].numbers(len(truths), 1e-9)
    rows = record["evidence"].each(len(truths))
    if outcome.has_classes:
        codes = np.array([each.whole(0, len(outcome.levels) - 1) for each in truths])
        return Confidence(codes, weights, np.array([row.numbers(1, 0, 1.000001) for row in rows]))
    numbers = np.array([each.number() for each in truths])
    return Confidence(numbers, weights, np.array([row.numbers(2, -LARGEST, LARGEST) for row in rows]))
