"""Decide, once for a table, who may vouch for whom."""

from coat_core.cases.cases import Cases, has_names
from coat_core.cases.kinds import ordinary_columns
from coat_core.errors import InputError
from coat_core.measures import FittedMeasure, MeasureChoice
from coat_core.measures.registry import compares_features
from coat_core.noticing.copies import with_copies
from coat_core.noticing.groups import with_groups
from coat_core.noticing.probe import Probe
from coat_core.noticing.time import with_time

_FEWEST_ROWS = 40  # On fewer, no fall in a score is clear.


def settle(cases: Cases, measure: MeasureChoice = "gower") -> Cases:
    """The same rows, with the groups, time and copies that are clear in them, unless those were given or refused.

    Call it on the whole table in the order of its file, before any sample. A second call changes nothing. A column that
    gives the groups or the time stops being a feature, unless the `measure` is already fitted on it.

    Parameters
    ----------
    cases : Cases
    measure : measure, optional
        The one that the cases are meant for.

    Returns
    -------
    Cases
        Their `hints` say what was noticed.

    Examples
    --------
    >>> cc.settle(cc.select_cases(cc.load_dataset("iris"), "species")).hints
    ()
    """
    if not cases.unsettled or cases.y is None:
        return cases
    if len(cases) < _FEWEST_ROWS or not compares_features(measure):
        return cases.changed(unsettled=frozenset())
    if "settled" not in cases.cache:
        cases.cache["settled"] = _noticed(cases).changed(unsettled=frozenset())
    settled: Cases = cases.cache["settled"]

    needed = measure.sources if isinstance(measure, FittedMeasure) else []
    roles = [hint.column for hint in settled.hints if hint.column in settled.X.columns and hint.column not in needed]
    if not roles or not has_names(settled.X):  # Columns without names are found by position, so they must all stay.
        return settled
    others = settled.X.drop(columns=roles)
    return settled.changed(X=others) if ordinary_columns(others) else settled


def without_noticed(cases: Cases) -> Cases:
    """Settled cases without the groups and the time that were noticed. Those that were given stay, as do the copies."""
    for hint in cases.hints:
        # Runs of rows stand in for a time that cannot be applied, so the hint on time may have set the groups.
        role = "time" if hint.kind == "time" and cases.time is not None else "groups"
        cases = cases.changed(**{role: None})
    return cases.changed(hints=())


def _noticed(cases: Cases) -> Cases:
    try:
        probe = Probe(cases)
    except InputError:  # No column can be compared, which the caller's own measure will say.
        return cases
    if "copies" in cases.unsettled and (marked := with_copies(cases, probe)) is not cases:
        cases = marked
        probe = Probe(cases)

    given = [part.name for part in (cases.y, cases.groups, cases.time) if part is not None]
    spare = {} if cases.spare is None else {name: cells for name, cells in cases.spare.items() if name not in given}
    columns = spare | dict(cases.X.items())
    if cases.groups is None:
        grouped = with_groups(cases, probe, columns)
        # A group's rows often follow each other, which is then no sign of time, even if the groups were refused.
        if grouped.groups is not None:
            return grouped if "groups" in cases.unsettled else cases
        cases = grouped if "groups" in cases.unsettled else cases
    return with_time(cases, probe, columns) if "time" in cases.unsettled else cases
