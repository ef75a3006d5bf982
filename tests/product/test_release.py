"""Programs and links written against a release keep working. Each file in releases/ lists what one release added.

Those files are never edited: a later release may add to what they list, and may take nothing away.
"""

import inspect
import json
import pkgutil
import re
from pathlib import Path

import pytest
from dashboard import open_page, words

import coat_core as cc
from coat_core.cli import build_parser, main

RELEASES = [json.loads(path.read_text("utf-8")) for path in sorted((Path(__file__).parent / "releases").glob("*.json"))]
# The defaults that were changed on purpose since a release, by call. Each has an upgrade step in CHANGELOG.md.
CHANGED_DEFAULTS = {
    "coat_core:rank_measures": {"time_budget"},
    "coat_core:advise": {"k"},
    "coat_core:write_report": {"k"},
}
# What was taken away on purpose, by result or address. CHANGELOG.md says what to do instead.
WITHDRAWN = {
    "trial.measure": {"rows", "seen", "target"},
    "design?data=Iris&way=Learn": {"learn", "seed"},
}


def offered(section):
    return [pytest.param(name, item, id=name) for release in RELEASES for name, item in release[section].items()]


def arguments(function):
    """Each parameter's name, whether it can be given by position, and its default."""
    return [
        [name, each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD), spelled(each.default)]
        for name, each in inspect.signature(function).parameters.items()
    ]


def spelled(default):
    if default is inspect.Parameter.empty:
        return "required"
    return repr(default) if isinstance(default, str | int | float | None) else "an object"


def flags_of(command):
    (commands,) = build_parser()._subparsers._group_actions
    return {
        flag: sorted(map(str, action.choices or []))
        for action in commands.choices[command]._actions
        for flag in action.option_strings or [action.dest]
    }


def fields_of(result):
    """A data frame's columns, or any other object's attributes."""
    return set(result.columns if hasattr(result, "iloc") else dir(result))


def keys_of(value, path=""):
    if isinstance(value, list):
        return {key for item in value for key in keys_of(item, path)}
    items = value.items() if isinstance(value, dict) else ()
    return {found for key, item in items for found in {path + key, *keys_of(item, f"{path}{key}.")}}


def refused_parameters(address, parameters):
    """Give each parameter a wrong value. A page that reads it says so."""
    name, _, query = address.partition("?")
    view = dict(pair.split("=") for pair in query.split("&") if pair)
    app = open_page(name, **dict.fromkeys(parameters, "wrong!") | view)
    return set(re.findall(r"(\w+)=", " ".join(re.findall(r"not valid here.*", words(app)))))


def example_results():
    table = cc.load_dataset("iris")
    cases = cc.select_cases(table, "species")
    X, y = cases.X, cases.y
    ranking, trial = cc.rank_measures(X, y, ["gower", "euclidean"]), cc.learn_measure(X, y)
    effects, explorer = cc.column_effects(X, y), cc.explore_inversions(X, y)
    classifier, hcbr = cc.CoATClassifier("gower").fit(X, y), cc.HCBRClassifier().fit(X, y)
    advice, finder = cc.advise(X[::3], y[::3]), cc.CaseFinder("gower").fit(X, y)
    profile = cc.complexity_profile(X, y)
    return {
        "advice": advice,
        "finder": finder,
        "finder.nearest": finder.nearest(rows=[0]),
        "finder.retrieve": finder.retrieve(rows=[0]),
        "finder.retrieve.frame": finder.retrieve(rows=[0]).frame,
        "finder.spacing": finder.spacing(),
        "pruning": cc.prune_cases(X[::3], y[::3], "gower"),
        "profile": profile,
        "profile.per_case": profile.per_case,
        "comparison": cc.compare_profiles({"iris": table}),
        "representations": cc.rank_representations({"sepals": X.iloc[:, :2], "petals": X.iloc[:, 2:]}, y),
        "table": table,
        "cases": cases,
        "columns": cc.describe_columns(table),
        "complexity": cc.complexity(X, y),
        "ranking": ranking,
        "ranking.frame": ranking.frame,
        "ranking.verdict": ranking.verdict,
        "trial": trial,
        "trial.measure": trial.measure,
        "effects": effects,
        "effects.frame": effects.frame,
        "suspects": cc.suspect_cases(X, y),
        "explorer": explorer,
        "explorer.cases": explorer.cases,
        "explorer.anchor": explorer.anchor(0),
        "explorer.breakdown": explorer.breakdown(),
        "cleaning": cc.Cleaning(),
        "learner": cc.MeasureLearner().fit(X, y),
        "classifier": classifier,
        "classifier.explain": classifier.explain(X[:1]),
        "regressor": cc.CoATRegressor("gower").fit(X.iloc[:, 1:], X.iloc[:, 0]),
        "hcbr": hcbr,
        "hcbr.explain": hcbr.explain(X[:1]),
    }


@pytest.fixture(scope="module")
def results():
    return example_results()


@pytest.mark.parametrize(("name", "released"), offered("calls"))
def test_a_call_keeps_its_arguments(name, released):
    now = arguments(pkgutil.resolve_name(name))
    by_position = [argument for argument, positional, _ in released if positional]
    assert [argument for argument, positional, _ in now if positional][: len(by_position)] == by_position
    defaults = {argument: default for argument, _, default in now}
    changed = {argument for argument, _, default in released if defaults[argument] != default}
    assert changed <= CHANGED_DEFAULTS.get(name, set())
    assert [argument for argument, _, default in now if default == "required"] == [
        argument for argument, _, default in released if default == "required"
    ]


@pytest.mark.parametrize(("name", "released"), offered("fields"))
def test_a_result_keeps_its_fields(name, released, results):
    assert set(released) - WITHDRAWN.get(name, set()) <= fields_of(results[name])


@pytest.mark.parametrize(("command", "released"), offered("flags"))
def test_a_command_keeps_its_flags(command, released):
    now = flags_of(command)
    assert set(released) <= set(now)
    assert [flag for flag, choices in released.items() if now[flag] and set(choices) - set(now[flag])] == []


@pytest.mark.parametrize(("command", "released"), offered("json"))
def test_a_command_keeps_its_json_keys(command, released, tmp_path, capsys):
    cc.load_dataset("iris").frame.to_csv(tmp_path / "iris.csv", index=False)
    assert main([command, str(tmp_path / "iris.csv"), "--target", "species", "--format", "json"]) == 0
    assert set(released) <= keys_of(json.loads(capsys.readouterr().out))


@pytest.mark.parametrize(("address", "released"), offered("links"))
def test_a_page_keeps_its_address_and_its_link_parameters(address, released, less_work):
    kept = set(released) - WITHDRAWN.get(address, set())
    assert refused_parameters(address, kept) == kept
