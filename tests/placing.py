"""Cases under a measure, for tests that go below the public calls."""

from types import SimpleNamespace

from coat_core.cases.cases import as_cases
from coat_core.measures import fit_measure


def case_base(X, y, measure="euclidean", outcome="auto"):
    cases = as_cases(X, y, outcome)
    fitted = fit_measure(measure, cases)
    return SimpleNamespace(space=fitted.space_of(cases), outcome=cases.outcomes, measure=fitted)
