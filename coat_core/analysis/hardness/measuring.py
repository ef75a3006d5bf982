"""All the measures of one sample of rows, for classes or for a numeric outcome."""

from dataclasses import dataclass, field

import numpy as np

from coat_core.analysis.hardness.catalogue import FOR_CLASSES, FOR_NUMBERS, RATE
from coat_core.analysis.hardness.correlation import correlation_measures
from coat_core.analysis.hardness.diagnosis import Trial
from coat_core.analysis.hardness.features import fisher_overlap, pair_overlaps, principal_components, standard_scores
from coat_core.analysis.hardness.interpolation import Between, between_classmates, between_successors
from coat_core.analysis.hardness.linearity import linear_fit_errors, pair_linearity, straight_answers
from coat_core.analysis.hardness.neighbourhood import covering_share, distance_ratio, on_border
from coat_core.analysis.hardness.network import network_measures
from coat_core.analysis.hardness.rows import Rows
from coat_core.analysis.hardness.survey import Survey, survey
from coat_core.arrays import Floats, Integers
from coat_core.cases.sampling import Sampler
from coat_core.cases.splits import Split
from coat_core.errors import InputError
from coat_core.inversions.tally import tally
from coat_core.measures import NotApplicable, Space
from coat_core.parallel import Progress, part_of
from coat_core.validation.held_out import held_out_splits

MOST_PAIRS = 100
MOST_IN_NETWORK = 5_000
_KEPT_VARIANCE = 0.95


@dataclass
class Measured:
    """`reasons` say why a measure has no value. The two trials are the evidence for the diagnosis."""

    values: dict[str, float] = field(default_factory=dict)
    reasons: dict[str, str] = field(default_factory=dict)
    per_case: dict[str, np.ndarray] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    neighbour: Trial = field(init=False)
    line: Trial | None = None


def measure_all(rows: Rows, progress: Progress) -> Measured:
    result, classes = Measured(), rows.outcome.has_classes
    found = survey(rows.space, rows.targets, rows.strangers)
    if not found.largest_distance:
        raise InputError("All rows have the same features under this measure, so nothing tells their outcomes apart.")
    result.per_case["hardness"] = found.nearby.local_error
    progress(0.2)
    (_classes_by_distance if classes else _numbers_by_distance)(rows, found, result)
    progress(0.4)
    try:
        counted = tally(
            rows.space,
            rows.outcome,
            weights=rows.weights,
            progress=part_of(progress, 0.4, 0.3),
            structure=rows.cases.structure,
        )
        result.values[RATE] = counted.rate
    except InputError as refusal:
        result.reasons[RATE] = str(refusal)
    if classes:
        result.values |= _imbalance(rows.whole.sizes)
    if rows.points.size:
        components = principal_components(rows.points)
        result.values |= _dimensionality(components, len(rows.whole), rows.points.shape[1])
        (_classes_by_columns if classes else _numbers_by_columns)(rows, components, result)
    for name in (FOR_CLASSES if classes else FOR_NUMBERS).keys() - result.values.keys():
        result.reasons.setdefault(name, "It needs columns of numbers, categories, dates or vectors.")
    return result


def _classes_by_distance(rows: Rows, found: Survey, result: Measured) -> None:
    codes, nearby, rng = rows.outcome.codes, found.nearby, np.random.default_rng(rows.seed)
    border, local_sets = on_border(found, codes), 1 - nearby.local_set / nearby.seen
    result.per_case |= {"N1": border.astype(float), "N3": nearby.nearest_error, "LSC": local_sets}
    result.values |= {name: float(result.per_case[name].mean()) for name in ("N1", "N3", "LSC")}
    result.values |= {"N2": distance_ratio(nearby), "T1": covering_share(rows.space, nearby, rows.strangers)}
    classes_by_fold = codes * len(rows.own.measures) + rows.own.folds
    _error_between("N4", rows, between_classmates(classes_by_fold, rng), rng, result)
    members = Sampler(rows.outcome, rows.seed).draw(MOST_IN_NETWORK, rare_share=0).cases
    if len(members) < len(codes):
        result.notes.append(f"The network measures use a random sample of {len(members):,} rows.")
    strangers = rows.strangers.take(members)
    result.values |= network_measures(rows.space.take(members), codes[members], found.largest_distance, strangers)
    result.neighbour = _trial_of_classes(rows, nearby.nearest_error, np.arange(len(codes)))


def _trial_of_classes(rows: Rows, errors: Floats, tested: Integers) -> Trial:
    """Score the errors of the `tested` rows as the advice would, beside its constant guess."""
    truth = rows.outcome.take(tested)
    guessed = rows.scoring.guess(truth, np.ones(len(truth)))[0]
    return Trial(1 - rows.scoring.score(1 - errors, truth), 1 - rows.scoring.score(guessed, truth))


def _classes_by_columns(rows: Rows, components: Floats, result: Measured) -> None:
    codes = rows.outcome.codes
    scores = standard_scores(rows.points)
    result.values["F1"] = fisher_overlap(scores, codes)
    _measure_pairs(scores, codes, np.random.default_rng(rows.seed), result)
    answers, tested = _held_out_answers(rows, components)
    result.line = _trial_of_classes(rows, (answers != codes[tested]).astype(float), tested)


def _measure_pairs(points: Floats, codes: Integers, rng: np.random.Generator, result: Measured) -> None:
    present = np.unique(codes)
    pairs = present[np.column_stack(np.triu_indices(len(present), 1))]
    if len(pairs) > MOST_PAIRS:
        result.notes.append(
            f"F1v, F2 to F4 and L1 to L3 are means over a random {MOST_PAIRS} of the {len(pairs):,} pairs of classes."
        )
        pairs = rng.choice(pairs, MOST_PAIRS, replace=False)
    found = []
    for first, second in pairs:
        both = (codes == first) | (codes == second)
        own, sides = points[both], codes[both] == second
        found.append(pair_overlaps(own, sides) | pair_linearity(own, sides, rng))
    result.values |= {name: float(np.mean([pair[name] for pair in found])) for name in found[0]}


def _imbalance(sizes: Integers) -> dict[str, float]:
    shares = sizes[sizes > 0] / sizes.sum()
    ratio = (len(shares) - 1) / len(shares) * (shares / (1 - shares)).sum()
    measures = {"C1": 1 + shares @ np.log(shares) / np.log(len(shares)), "C2": 1 - 1 / ratio}
    return {name: abs(round(float(value), 14)) for name, value in measures.items()}  # Equal classes give exactly 0.


def _dimensionality(components: Floats, size: int, width: int) -> dict[str, float]:
    variances = np.cumsum((components**2).sum(axis=0))
    needed = int(np.searchsorted(variances, _KEPT_VARIANCE * variances[-1]) + 1)
    return {"T2": width / size, "T3": needed / size, "T4": needed / width}


def _numbers_by_distance(rows: Rows, found: Survey, result: Measured) -> None:
    targets, rng = rows.targets, np.random.default_rng(rows.seed)
    folds = rows.own.folds if len(targets) > len(rows.own.measures) else None  # Else no fold holds two rows.
    between = _among_strangers(rows, between_successors(targets, rng, folds))
    result.per_case["S3"] = found.nearby.nearest_error
    result.values |= {
        "S1": float(np.abs(targets[found.tree[0]] - targets[found.tree[1]]).mean()),
        "S2": float(_pair_distances(rows.space, between).mean() / found.largest_distance),
        "S3": float(found.nearby.nearest_error.mean()),
    }
    _error_between("S4", rows, between, rng, result)
    result.neighbour = Trial(result.values["S3"], 2 * targets.var())


def _numbers_by_columns(rows: Rows, components: Floats, result: Measured) -> None:
    targets = rows.targets
    result.values |= correlation_measures(standard_scores(rows.points), targets)
    between = between_successors(targets, np.random.default_rng(rows.seed))
    result.values |= linear_fit_errors(components, targets, between)
    answers, tested = _held_out_answers(rows, components)
    result.line = Trial(float(np.mean((answers - targets[tested]) ** 2)), targets.var())


def _among_strangers(rows: Rows, between: Between) -> Between:
    """The rows of one group are often adjacent in outcome. Such pairs are left out, unless there are no others."""
    if not rows.strangers:
        return between
    kept = rows.strangers.are(between.starts, between.ends)
    return between.only(kept) if kept.any() else between


def _pair_distances(space: Space, pairs: Between) -> Floats:
    """The distance from each start to its end, as the diagonals of small blocks."""
    blocks = np.array_split(np.arange(len(pairs.starts)), -(-len(pairs.starts) // 32))
    return np.concatenate(
        [space.take(pairs.ends[block]).distances(pairs.starts[block], space).diagonal() for block in blocks]
    )


def _error_between(name: str, rows: Rows, between: Between, rng: np.random.Generator, result: Measured) -> None:
    """N4 or S4: the nearest neighbour's squared error at points between rows."""
    try:
        answers = rows.targets[rows.nearest_between(between, rng)]
    except NotApplicable as refusal:
        result.reasons[name] = str(refusal)
        return
    if rows.outcome.has_classes:
        result.values[name] = float(np.mean(answers != rows.targets[between.starts]))
    else:
        result.values[name] = float(np.mean((answers - between.of(rows.targets)) ** 2))


def _held_out_answers(rows: Rows, components: Floats) -> tuple[Floats, Integers]:
    """A straight model's answers for held-out rows, and those rows' positions."""

    def answer(split: Split) -> Floats:
        known, new = components[split.train], components[split.test]
        return straight_answers(known, rows.targets[split.train], new, rows.outcome.has_classes, rows.scoring.balanced)

    held = held_out_splits(rows.cases, answer, seed=rows.seed)
    return np.concatenate(held.results), held.positions
