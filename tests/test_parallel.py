import sys
from types import SimpleNamespace

import numpy as np
import pytest

from coat_core import parallel


def estimates(times, shares):
    countdown = parallel.Countdown(iter(times).__next__)
    return [countdown.words(share) for share in shares]


def test_preparation_does_not_count_in_the_time_left():
    said = estimates(np.linspace(7, 77, 1000), np.linspace(0.001, 1, 1000))  # Seven seconds before the first report.
    assert said[0] == "estimating the time left" and said[500] == "about 35 seconds left"
    assert not any("minute" in words for words in said)


def test_a_slow_first_stage_is_forgotten_and_never_promises_hours():
    times = np.arange(71.0)
    said = estimates(times, np.interp(times, [0, 10, 70], [0, 0.001, 1]))
    assert said[9] == "estimating the time left" and said[40] == "about 30 seconds left"


def test_a_long_wait_is_announced():
    assert estimates([0, 200], [0, 1 / 30])[-1] == "about 97 minutes left"


@pytest.mark.parametrize("shell", [None, SimpleNamespace()], ids=["plain Python", "IPython in a terminal"])
def test_only_a_notebook_gets_a_bar(monkeypatch, shell):
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    assert parallel.notebook_progress("Counting") is None


def test_a_notebooks_bar_goes_when_the_call_ends(monkeypatch):
    shown = []

    def display(bar, **options):
        shown.append(bar["text/plain"])
        return SimpleNamespace(update=display)

    notebook = SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=1), display=SimpleNamespace(display=display))
    monkeypatch.setitem(sys.modules, "IPython", notebook)
    parallel.notebook_progress("Quick")(0.5)
    monkeypatch.setattr(parallel, "_QUIET_SECONDS", 0)
    parallel.notebook_progress("Counting")(0.25)
    assert shown == ["Counting: 25%, estimating the time left", ""]
