"""`make run`, `make test` and CI install the versions in requirements.lock. `make lock` renews it."""

import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks.serving import ROOT

LINES = (ROOT / "requirements.lock").read_text("utf-8").splitlines()
PINS = [Requirement(line) for line in LINES if not line.startswith("#")]


def test_the_lock_holds_exact_versions_and_no_addresses():
    assert {specifier.operator for pin in PINS for specifier in pin.specifier} == {"=="}
    assert not [line for line in LINES if "/" in line]


def test_the_lock_pins_each_dependency_within_its_range():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    project, extras = settings["project"], settings["project"]["optional-dependencies"]
    wanted = settings["build-system"]["requires"] + project["dependencies"]
    wanted += extras["dev"] + extras["dask"] + extras["text"]
    for requirement in map(Requirement, wanted):
        if requirement.name != project["name"]:
            pins = [pin for pin in PINS if pin.name == canonicalize_name(requirement.name)]
            versions = [specifier.version for pin in pins for specifier in pin.specifier]
            assert versions, f"{requirement} is not in the lock: run `make lock`."
            assert all(version in requirement.specifier for version in versions), f"{requirement}: run `make lock`."
