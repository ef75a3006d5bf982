"""A measure's score on new rows, beside the advised measure's. Both come from the same folds and the same vote."""

from contextlib import suppress

from coat_core.analysis.advice.wording import capitalised
from coat_core.errors import InputError
from coat_core.figures.advice import scores_figure
from coat_core.ui.advice import advice_for
from coat_core.ui.layout import chart
from coat_core.ui.measures import ADVISED, Model
from coat_core.ui.selection import Data


def score_sentence(data: Data, model: Model, words: str) -> str:
    """`words` are what the sentence calls the model's measure."""
    promise, scoring = model.estimator.promise_, model.estimator.predictor_.scoring
    if promise is None:
        return f"{capitalised(words)} is ready, but there are too few rows to test it on new ones."
    score = scoring.quote_with_interval(promise.score, promise.interval)
    rivals = [f"{scoring.format(score)} for {name}" for name, score in _rivals(data, model).items()]
    return f"On new rows, {words} predicts {data.target!r} with {score}, against {' and '.join(rivals)}."


def show_scores(data: Data, model: Model, label: str) -> None:
    if (promise := model.estimator.promise_) is not None:
        scores = {label: promise.score} | {capitalised(name): score for name, score in _rivals(data, model).items()}
        chart(scores_figure(scores, model.estimator.predictor_.scoring), "scores")


def _rivals(data: Data, model: Model) -> dict[str, float]:
    assert model.estimator.promise_ is not None
    rivals = {}
    if model.measure.name != ADVISED:
        with suppress(InputError):  # The line under the title says why there is no advice.
            rivals["the advised measure"] = advice_for(data).score
    return rivals | {"always guessing": model.estimator.promise_.baseline}
