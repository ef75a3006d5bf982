"""The neighbourhood measures of a table with classes. N4 needs new rows, and is in `interpolation`."""

import numpy as np

from coat_core.analysis.as_new import Strangers
from coat_core.analysis.hardness.features import fisher_overlap
from coat_core.analysis.hardness.survey import Nearby, Survey, survey
from coat_core.arrays import Flags, Floats, Integers
from coat_core.measures import Space
from coat_core.measures.keys import order_keys


def cloud_measures(space: Space, points: Floats, codes: Integers) -> dict[str, float]:
    """N1, N3 and F1 of rows × columns of numbers, without the checks and the other measures of a whole profile."""
    found = survey(space, codes.astype(float))
    return {
        "N1": float(on_border(found, codes).mean()),
        "N3": float(found.nearby.nearest_error.mean()),
        "F1": fisher_overlap(points, codes),
    }


def on_border(found: Survey, codes: Integers) -> Flags:
    """N1 for each row: whether it touches an edge of the spanning tree that joins two classes."""
    flags = np.zeros(len(codes), bool)
    flags[found.tree[:, codes[found.tree[0]] != codes[found.tree[1]]]] = True
    return flags


def distance_ratio(nearby: Nearby) -> float:
    """N2, over the rows that see a classmate and an enemy. If all those distances are 0, the two are equally near."""
    paired = np.isfinite(nearby.classmate_distance) & np.isfinite(nearby.enemy_distance)
    within, between = nearby.classmate_distance[paired].sum(), nearby.enemy_distance[paired].sum()
    return float(within / (within + between)) if within + between else 0.5


def covering_share(space: Space, nearby: Nearby, strangers: Strangers | None = None) -> float:
    """T1: take the balls in turn, the fullest first, and drop each whose centre lies inside one that was kept."""
    radii = order_keys(ball_radii(nearby))

    def contents(centres: Integers) -> Flags:
        inside = order_keys(space.distances(centres)) < radii[centres, None]
        return inside & strangers.are(centres[:, None]) if strangers else inside

    # A ball that reaches no other row drops none, so its distances are not needed.
    reaching = np.flatnonzero(radii > order_keys(nearby.classmate_distance))
    sizes = np.zeros(len(reaching), np.int64)
    for block in space.blocks(0, len(reaching)):
        sizes[block] = np.count_nonzero(contents(reaching[block]), axis=1)
    reaching = reaching[np.lexsort((-radii[reaching], -sizes))]
    covered, kept = np.zeros((2, len(radii)), bool)
    for block in space.blocks(0, len(reaching)):
        if len(centres := reaching[block][~covered[reaching[block]]]):
            for centre, inside in zip(centres, contents(centres), strict=True):
                if not covered[centre]:
                    kept[centre] = True
                    covered |= inside
    return float((kept | ~covered).mean())


def ball_radii(nearby: Nearby) -> Floats:
    """Two rows that are each other's enemy meet halfway. Any other row's ball ends where its enemy's begins."""
    enemy = nearby.enemy
    distance = np.nan_to_num(nearby.enemy_distance, posinf=0.0)  # A row that sees no enemy gets no ball.
    radii, known = distance / 2, enemy[enemy] == np.arange(len(enemy))
    while (ready := ~known & known[enemy]).any():
        radii[ready] = np.maximum(distance[ready] - radii[enemy[ready]], 0.0)
        known |= ready
    return radii
