"""A measure's score on new rows, beside the advised measure's. Both come from the same folds and the same vote."""

from coat_core.analysis.advice.wording import capitalised
from coat_core.errors import InputError
from coat_core.figures.advice import scores_figure
from coat_core.measures import FittedMeasure
from coat_core.model.predictor import Promise
from coat_core.ui.advice import advice_for
from coat_core.ui.layout import chart
from coat_core.ui.measures import Model
from coat_core.ui.selection import Data


def score_sentence(data: Data, model: Model, words: str) -> str:
    """`words` are what the sentence calls the model's measure."""
    if model.estimator.promise_ is None:
        return f"{capitalised(words)} is ready, but there are too few rows to test it on new ones."
    promise, rivals = _promise_and_rivals(data, model)
    scoring = model.estimator.predictor_.scoring
    score = scoring.quote_with_interval(promise.score, promise.interval)
    against = " and ".join(f"{scoring.format(score)} for {name}" for name, score in rivals.items())
    return f"On new rows, {words} predicts {data.target!r} with {score}, against {against}."


def show_scores(data: Data, model: Model, label: str) -> None:
    if model.estimator.promise_ is not None:
        promise, rivals = _promise_and_rivals(data, model)
        scores = {label: promise.score} | {capitalised(name): score for name, score in rivals.items()}
        chart(scores_figure(scores, model.estimator.predictor_.scoring), "scores")


def _promise_and_rivals(data: Data, model: Model) -> tuple[Promise, dict[str, float]]:
    promise, measure = model.estimator.promise_, model.estimator.measure_
    assert promise is not None
    guessing = {"always guessing": promise.baseline}
    try:
        advice = advice_for(data)
    except InputError:  # There is no advice to compare with.
        return promise, guessing
    if _is_made_alike(measure, advice.measure):
        # The advised measure under another name must keep the correction for having been chosen.
        return Promise(advice.score, advice.interval, advice.baseline), guessing
    return promise, {"the advised measure": advice.score} | guessing


def _is_made_alike(one: FittedMeasure, other: FittedMeasure) -> bool:
    return one.origin is not None and (one.origin, one.columns) == (other.origin, other.columns)
