"""Run the same work in this checkout and in an earlier release, so that a benchmark measures both in one run."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.serving import ROOT

RELEASE = "18d47d9"

_TIMED = """
{setup}
{statement}
from benchmarks.timing import best_seconds
print(best_seconds(lambda: {statement}))
"""


class Tree(NamedTuple):
    """A folder of the project's source. Every tree runs with this interpreter and its libraries."""

    name: str
    folder: Path

    @property
    def environment(self) -> dict[str, str]:
        # Some containers forbid Python to keep its bytecode, which would make every start a first one.
        return {"PYTHONPATH": str(self.folder), "PYTHONDONTWRITEBYTECODE": ""}

    def start(self, *arguments: str, **environment: str) -> subprocess.Popen[str]:
        """Start Python with these arguments. Its standard output is a pipe."""
        settings = os.environ | self.environment | environment
        command = [sys.executable, *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=settings, stdout=subprocess.PIPE, text=True)

    def python(self, *arguments: str, **environment: str) -> str:
        """Run Python to its end, and return what it printed."""
        process = self.start(*arguments, **environment)
        output = process.communicate()[0]
        if process.returncode:
            raise RuntimeError(f"Python ended with status {process.returncode} in {self.name}.")
        return output


CHECKOUT = Tree("this checkout", ROOT)


@contextmanager
def release_and_checkout() -> Iterator[tuple[Tree, Tree]]:
    """The release, unpacked from this clone's history into a temporary folder, and the working tree."""
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        yield Tree(RELEASE, Path(folder)), CHECKOUT


def seconds_in_turns(trees: tuple[Tree, Tree], setup: str, statement: str, turns: int = 3) -> list[float]:
    """Each tree's best time for an expression, after a first run that compiles.

    The trees take turns, so that a busy moment of the machine slows them alike.
    """
    code = _TIMED.format(setup=setup, statement=statement)
    times = [[float(tree.python("-c", code)) for tree in trees] for _ in range(turns)]
    return [min(own) for own in zip(*times, strict=True)]


def report(work: str, seconds: float, baseline: float, most_share: float, beside: str = RELEASE) -> bool:
    """Print one comparison, and return whether it meets its target."""
    share = seconds / baseline
    verdict = "met" if share <= most_share else "MISSED"
    print(
        f"{work}: {seconds:.2f} s, and {baseline:.2f} s for {beside}. "
        f"That is {share:.2f} of it (target: {most_share:.2f}, {verdict}).",
        flush=True,
    )
    return share <= most_share
