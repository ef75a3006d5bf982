"""The playground's script must give what Python gives. Deno runs it here, with no browser."""

import json
import math
import os
import subprocess
from itertools import product

import deno
import numpy as np
import pytest
from drawings import ANSWERS

from coat_core.experiments import lesson
from coat_core.experiments.playground import CHALLENGES, PRESETS, Drawing, lowest_gamma, read_link, write_link
from coat_core.ui.lesson.plane import as_drawing
from coat_core.ui.playground import assets

COUNTED = """(drawing) => {
    const counts = new Counts(drawing), places = given.places.map(([x, y]) => ({x, y}));
    const {gamma, bound, gammaCls, gammaMax, rate, perCase} = counts;
    return {gamma, bound, gammaCls, gammaMax, rate, perCase, ...counts.rolesAround(0), nearest: counts.nearestScore(),
        added: places.map((place) => counts.addedInversions(place)),
        distances: places.map((place) => counts.nearestDistances(place))};
}"""
PLACES = [(0, 0), (4, 4), (5, 5), (6, 2), (3.21, 7.65), (10.5, -0.5)]


def in_script(function, items):
    """Map a function of the script over drawings, which it gets from their links, or over plain values."""
    modules = {"Counts": "counts", "search": "descent", "goalsMet": "goals", "readLink, writeLink": "link"}
    imports = "".join(
        f'import {{{names}}} from "{(assets.WEB / name).as_uri()}.js";' for names, name in modules.items()
    )
    program = f"""{imports}
        const given = await new Response(Deno.stdin.readable).json(), {{settings}} = given;
        const items = given.items.map((item) => item.link ? readLink(item.link, settings) : item);
        console.log(JSON.stringify(items.map({function})));"""
    items = [{"link": write_link(item)} if isinstance(item, Drawing) else item for item in items]
    given = json.dumps({"settings": assets.settings(), "places": PLACES, "items": items})
    environment = os.environ | {"DENO_NO_UPDATE_CHECK": "1"}
    command = [deno.find_deno_bin(), "eval", "--no-remote", program]
    return json.loads(subprocess.check_output(command, input=given, env=environment, encoding="utf-8"))


def seeded_drawings():
    """On a coarse grid, cases repeat and distances tie. On tenths, ties differ in their last bits."""
    random = np.random.default_rng(0)
    bends = [(1, 0), (2, 90), (3, 45), (6.73, 117)]
    for p, (stretch, angle), (step, size) in product([1, 1.25, 2, 3.33, 20, math.inf], bends, [(2, 30), (0.1, 24)]):
        places = 4 + step * random.integers(-2, 4, (size, 2))
        codes = random.choice(random.permutation(4)[: random.integers(2, 5)], size)
        yield Drawing(list(zip(*places.T, codes, strict=True)), stretch, angle, p, anchor=0)
    yield Drawing(list(zip(*random.uniform(0, 10, (2, 300)), np.arange(300) % 4, strict=True)), 2, 20, anchor=0)
    yield Drawing([(5, 5, 0), (5, 5, 0), (5, 5, 2)], anchor=0)


def roles_of(anchor):
    neighbours = anchor.neighbours
    return [sorted(neighbours.index[neighbours[column] > 0]) for column in ("displaces", "intruders")]


def test_the_counts_are_pythons_with_ties_and_duplicates_under_each_metric():
    drawings = list(seeded_drawings())
    assert sum(len({case[:2] for case in each.cases}) < len(each.cases) for each in drawings) > 40
    for drawing, script in zip(drawings, in_script(COUNTED, drawings), strict=True):
        python = drawing.complexity()
        assert script["perCase"] == python.per_case.tolist(), write_link(drawing)
        totals = [python.gamma, python.bound, python.gamma_cls, python.gamma_max]
        assert [script[name] for name in ("gamma", "bound", "gammaCls", "gammaMax")] == totals
        assert [script["rate"], script["nearest"]] == pytest.approx([python.rate, drawing.nearest_score()], abs=1e-12)
        assert [sorted(script["intruders"]), sorted(script["displaced"])] == roles_of(drawing.anchor_view())
        assert script["added"] == drawing.added_inversions(PLACES).to_numpy().tolist(), write_link(drawing)
        distances = np.array(script["distances"])
        is_nearest = np.isclose(distances, distances.min(axis=1, keepdims=True), rtol=1e-12, atol=0)
        assert (drawing.nearest_votes(PLACES).to_numpy()[is_nearest] > 0).all()


def test_the_lessons_counts_are_pythons_for_numbers_too():
    numbers = lesson.cases_from_text("1*1*0.1~2*9*-1~4*4*0.3~4*4*0.2~0*10*7~5*5*0.2~6*6*10")
    bases = [numbers, lesson.theorem_1_cases(26), lesson.tied_cases(), lesson.rare_class_cases()]
    for cases, script in zip(bases, in_script(COUNTED, map(as_drawing, bases)), strict=True):
        explorer = lesson.explore_lesson(cases)
        assert script["perCase"] == explorer.counts.anchors.gamma.tolist()
        assert (script["bound"], script["rate"]) == (explorer.counts.bound, pytest.approx(explorer.counts.rate))
        assert [sorted(script["intruders"]), sorted(script["displaced"])] == roles_of(explorer.anchor(0))
        assert script["added"] == lesson.added_inversions(explorer.base, np.array(PLACES, float)).to_numpy().tolist()


def test_the_descent_ends_where_pythons_does():
    drawing = PRESETS["slanted"].changed(cases=PRESETS["slanted"].cases[::3])
    lowest = """(drawing) => writeLink({...drawing, ...[...search(drawing, settings)]
        .reduce((best, next) => next.gamma < best.gamma ? next : best).measure}, settings)"""
    found = lowest_gamma(drawing)
    assert read_link(in_script(lowest, [drawing])[0]) == found
    assert found.complexity().gamma < drawing.complexity().gamma / 3 and abs(found.angle - 38) < 10


def test_the_goals_are_checked_as_in_python():
    answers = [*ANSWERS.values(), *(each.start for each in CHALLENGES.values()), Drawing(())]
    drawings = [answer.changed(challenge=name) for answer in answers for name in CHALLENGES]
    met = """(drawing) => {
        const challenge = settings.challenges[drawing.challenge];
        return goalsMet({...challenge, start: readLink(challenge.link, settings)}, drawing, new Counts(drawing));
    }"""
    assert in_script(met, drawings) == [list(CHALLENGES[each.challenge].check(each).values()) for each in drawings]


def test_links_are_read_and_written_as_in_python():
    names = {"classes": ("<b>a</b> & b", "50% #1?", "é=ü+*", " "), "axes": ("x", "a~b")}
    full = Drawing([(0, 10, 3), (9.99, 0.01, 0)], 2.5, 170, math.inf, anchor=1, regions=("nearest",), **names)
    drawings = [full, full.changed(private=True, challenge="halve"), *PRESETS.values()]
    assert list(map(read_link, in_script("(drawing) => writeLink(drawing, settings)", drawings))) == drawings
    wrong = ["1.3.GQyA", "1.301." + "AAAA" * 301, "1.1.____", "1.0.&p=0", "1.0.&anchor=1", "1.0.&challenge=toString"]
    assert in_script("(drawing) => drawing", [{"link": f"drawing={text}"} for text in wrong]) == [None] * len(wrong)
