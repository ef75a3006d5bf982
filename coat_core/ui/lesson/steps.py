"""The lesson's steps. Each turns the cases into a finding and a chart; every number is counted there and then."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from coat_core.analysis.anchor import Anchor
from coat_core.analysis.explorer import Explorer
from coat_core.errors import counted
from coat_core.experiments import lesson
from coat_core.figures import lesson as figures
from coat_core.figures.inversions import ROLE_NAMES, horizon_figure
from coat_core.inversions.bounds import gamma_cls, gamma_max
from coat_core.ui.lesson.new_case import new_case
from coat_core.ui.links import linked

_MOST_TERMS = 12


class Shown(NamedTuple):
    """What a step shows beside the canvas. `data` is its chart's, and `table` goes below the chart.

    `pair` is the intruder and the displaced case that the canvas marks, in place of the anchor's whole set.
    """

    finding: str
    chart: Any
    data: pd.DataFrame
    table: pd.DataFrame | None = None
    pair: list[int] | None = None


@dataclass(frozen=True)
class Step:
    """`show` may draw controls. `cases` gives the step's own, if its claim needs them.

    `build` is a button's label, and the function that makes other cases from the current ones.
    """

    title: str
    text: str
    show: Callable[[Explorer, Anchor], Shown]
    cases: Callable[[], pd.DataFrame] | None = None
    build: tuple[str, Callable[[pd.DataFrame], pd.DataFrame]] | None = None
    places_new_case: bool = False


def one_triple(explorer: Explorer, anchor: Anchor) -> Shown:
    letters, others = anchor.names.tolist(), anchor.neighbours.index
    suggested = anchor.pairs(0, 1)[0] if len(anchor) else others[[-1, 0]]
    pair = []
    for role, case in zip(("intruder", "displaced"), suggested, strict=True):
        options = {"options": letters, "index": None, "placeholder": letters[case], "width": 90}
        pair.append(letters.index(linked(st.selectbox, role.capitalize(), key=role, **options) or letters[case]))
    triple = anchor.triple(*pair)
    roles = dict(zip(pair, ("intruder", "displaced") if triple.is_inversion else ("", ""), strict=True))
    return Shown(triple.sentence, figures.distances_figure(anchor, roles), anchor.neighbours, pair=pair)


def inversion_set(explorer: Explorer, anchor: Anchor) -> Shown:
    found, neighbours = anchor.inversions(), anchor.neighbours
    roles = neighbours["role"].map(ROLE_NAMES).dropna()
    pairs = [f"({row['intruder']}, {row['displaced']})" for row in found.to_dict("records")]
    sentence = f"Case {anchor.names[anchor.case]} has {counted(len(pairs), 'inversion')}"
    sentence += f": {', '.join(pairs)}." if 0 < len(pairs) <= _MOST_TERMS else "."
    # A row for each intruder, and not for each pair, keeps the whole set on a projector.
    displaced = found.groupby("intruder", sort=False)["displaced"]
    table = pd.DataFrame({"Displaces": displaced.agg(", ".join), "Inversions": displaced.size()}).rename_axis(
        "Intruder"
    )
    return Shown(sentence, figures.distances_figure(anchor, roles.to_dict()), neighbours, table if pairs else None)


def gamma_sum(explorer: Explorer, anchor: Anchor) -> Shown:
    terms = " + ".join(map(str, explorer.counts.anchors.gamma))
    return Shown(f"Γ = {terms} = {explorer.counts.gamma:,}.", *_by_case(explorer))


def ties(explorer: Explorer, anchor: Anchor) -> Shown:
    counts = lesson.inversions_by_case(explorer)
    tied, gamma = counts["tied"].sum(), explorer.counts.gamma
    sentence = f"Γ = {gamma:,}, and ties make {tied:,} of that. Without them it would be {gamma - tied:,}."
    return Shown(sentence, figures.ties_figure(counts), counts)


def theorem_1(explorer: Explorer, anchor: Anchor) -> Shown:
    size = len(explorer.cases)
    bound = gamma_max(size)
    sentence = _against(explorer, f"Γmax = {size}² × {size - 1} / 2", bound)
    return Shown(sentence, *_by_case(explorer, (f"at most {bound // size} for each", bound / size)))


def theorem_2(explorer: Explorer, anchor: Anchor) -> Shown:
    size = len(explorer.cases)
    sentence = _against(explorer, f"Γcls = {size}³ / 4", gamma_cls(size))
    if not explorer.base.outcomes.has_classes:
        sentence = f"These outcomes are numbers, not classes, so their Γ of {explorer.counts.gamma:,} may pass Γcls."
    return Shown(sentence, *_by_case(explorer, (f"at most {size**2 / 4:g} for each, with classes", size**2 / 4)))


def unequal_classes(explorer: Explorer, anchor: Anchor) -> Shown:
    chance = lesson.chance_by_split(explorer)
    even, skewed = (chance.iloc[place] for place in (0, -1))
    sentence = f"Labelled blindly, these points average {even['gamma_over_max']:.0%} of Γmax when split {even['split']}"
    if len(chance) > 1:
        sentence += f", but {skewed['gamma_over_max']:.0%} when split {skewed['split']}"
    rates = " and ".join(dict.fromkeys(f"{split['rate']:.2f}" for split in (even, skewed)))
    over = "every labelling" if chance["complete"].all() else "a seeded sample of labellings"
    return Shown(f"{sentence}. The rate averages {rates}, over {over}.", figures.chance_figure(chance), chance)


def rings(explorer: Explorer, anchor: Anchor) -> Shown:
    curve = explorer.breakdown().horizons
    sentence = (
        f"The inversion rate is {explorer.counts.rate:.3f}, where 0.5 is chance. Looking only at each case's two "
        f"nearest neighbours, it is {curve['rate'].iloc[1]:.3f}."
    )
    return Shown(sentence, horizon_figure({"euclidean": curve}), curve)


def prediction(explorer: Explorer, anchor: Anchor) -> Shown:
    everywhere = lesson.added_inversions(explorer.base, np.vstack([new_case(), lesson.grid_places()]))
    deltas, outcome = everywhere.iloc[0], explorer.base.outcomes
    best, rival = np.argsort(deltas.to_numpy(), kind="stable")[:2]
    names = [figures.level_name(level) for level in outcome.levels.tolist()]
    sentence = (
        f"As {names[best]}, the new case adds {counted(deltas.iloc[best], 'inversion')}; as {names[rival]}, "
        f"{deltas.iloc[rival]:,}. CoAT predicts {names[best]}"
    )
    sentence += ", the first of those that tie." if deltas.iloc[best] == deltas.iloc[rival] else "."
    if outcome.has_classes:
        sentence += _rarest_class(lesson.plane_shares(explorer.base, everywhere.iloc[1:]))
    chart = figures.counts_figure(outcome, deltas, x="The new case's outcome", y="ΔΓ", outcomes=deltas.index)
    return Shown(sentence, chart, deltas.rename_axis("outcome").reset_index(name="delta_gamma"))


def _rarest_class(shares: pd.DataFrame) -> str:
    """How much of the plane the rarest class gets, or nothing if several are equally rare."""
    if len(rarest := shares.nsmallest(1, "cases", keep="all")) > 1:
        return ""
    name, (cases, coat, nearest) = rarest.index[0], rarest.iloc[0]
    return (
        f" With {cases:.0f} of the {shares['cases'].sum()} cases, {name} gets {coat:.0%} of the plane; going by the "
        f"nearest case, it would get {nearest:.0%}."
    )


def _by_case(explorer: Explorer, ceiling: tuple[str, float] | None = None) -> tuple[Any, pd.DataFrame]:
    counts = lesson.inversions_by_case(explorer)
    bars, outcome = counts.set_index("case")["inversions"], explorer.base.outcomes
    chart = figures.counts_figure(
        outcome, bars, x="Anchor", y="Inversions", outcomes=counts["outcome"], ceiling=ceiling
    )
    return chart, counts


def _against(explorer: Explorer, formula: str, bound: float) -> str:
    gamma = explorer.counts.gamma
    verdict = "attain it: Γ" if gamma == bound else f"reach {gamma / bound:.1%} of it: Γ"
    return f"{formula} = {bound:,.12g}. These cases {verdict} = {gamma:,}."


STEPS = (
    Step(
        "One triple",
        "Similar cases should have similar outcomes. Take one case, the anchor, and two others. If one of them is at "
        "least as near to the anchor as the other, yet its outcome is less like the anchor's, it is an intruder and "
        "the other is displaced. The three are an inversion.",
        one_triple,
    ),
    Step(
        "One case's inversion set",
        "Keep the anchor, and try every pair. Its inversion set holds each (intruder, displaced) pair. Read the bars "
        "from the top: a case of another class makes one inversion with each of the anchor's class that follows it.",
        inversion_set,
    ),
    Step(
        "Γ is their sum",
        "Let each case be the anchor in turn, and add up the sizes of the sets. That is Γ, the complexity of the case "
        "base. It is 0 when there is no intruder anywhere. Drag a case into the other group, and watch Γ grow.",
        gamma_sum,
    ),
    Step(
        "Why ties count",
        "An intruder need only be as near as the displaced case. If ties were free, a measure that calls all cases "
        "equally similar would score a perfect 0, though it tells nothing apart. Put the cases on one spot to see it. "
        "Our inversion rate counts a tie as half, as a coin toss would.",
        ties,
        lesson.tied_cases,
        ("Put all cases on one spot", lesson.on_one_spot),
    ),
    Step(
        "Theorem 1: the most that Γ can be",
        "For one anchor, two cases make at most one inversion: only one of them can have the less similar outcome. "
        "With n anchors and n(n − 1)/2 pairs, Γ is at most Γmax. To get there, all distances must tie and no two "
        "outcome gaps may: cases on one spot, with the outcomes 1, 2, 4, 8 and so on.",
        theorem_1,
        build=("Build cases that attain Γmax", lambda cases: lesson.theorem_1_cases(len(cases))),
    ),
    Step(
        "Theorem 2: the most for classes",
        "With classes, an inversion takes one case of the anchor's class and one from outside it. There are most such "
        "pairs when the class holds half of the cases: n/2 × n/2. So Γ is at most Γcls = n³/4, and two equal classes "
        "on one spot get there. That takes an even number of cases.",
        theorem_2,
        build=("Build cases that attain Γcls", lambda cases: lesson.theorem_2_cases(len(cases))),
    ),
    Step(
        "Why Γ/Γmax misleads",
        "Hand out two labels blindly, so that there is nothing to learn. The more unequal the classes, the fewer "
        "triples can be inverted at all, so Γ/Γmax falls and noise looks like an easy task. Our inversion rate "
        "divides by the triples that could go wrong, so blind labels average 0.5 at any split.",
        unequal_classes,
    ),
    Step(
        "Why rings fool a global count",
        "On two rings, a case's nearest neighbours share its class. But the far side of its own ring is farther than "
        "much of the other ring, and Γ counts far triples as fully as near ones. Our local rate counts only the "
        "triples that hold one of the anchor's nearest cases; how many is the horizon.",
        rings,
        lesson.ring_cases,
    ),
    Step(
        "Predicting a new case",
        "Give a new case, the star, each outcome in turn, and count the inversions that it adds: ΔΓ. CoAT predicts "
        "the outcome that adds the fewest, and the tint shows its answer everywhere. The rule has a weakness. Between "
        "two large classes, a rare third class has few triples to invert, so it is predicted far from its own cases. "
        "Give it more cases, and it loses ground.",
        prediction,
        lesson.rare_class_cases,
        ("Double the green cases", lesson.with_green_doubled),
        places_new_case=True,
    ),
)
