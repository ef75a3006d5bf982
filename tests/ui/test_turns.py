import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from dashboard import open_page, upload, words

from benchmarks.timing import customers
from coat_core.ui import turns


@pytest.fixture(autouse=True)
def one_place(monkeypatch):
    monkeypatch.setattr(turns, "_places", threading.BoundedSemaphore(1))
    monkeypatch.setattr(turns, "_SECONDS_A_LOOK", 0.01)


def is_free():
    return turns._places._value == 1


def test_a_job_starts_when_the_one_before_it_ends(monkeypatch):
    looks, events = threading.Semaphore(0), []
    monkeypatch.setattr(turns, "stop_if_abandoned", looks.release)

    def second():
        with turns.own_turn():
            events.append(("second starts", is_free()))

    with ThreadPoolExecutor(1) as pool, turns.own_turn():
        pool.submit(second)
        assert all(looks.acquire(timeout=30) for _ in range(3))
        events.append(("first ends", is_free()))
    assert events == [("first ends", False), ("second starts", False)] and is_free()


def test_a_visitor_who_leaves_while_waiting_or_working_holds_no_place(monkeypatch):
    def leave():
        raise KeyboardInterrupt

    monkeypatch.setattr(turns, "stop_if_abandoned", leave)
    with pytest.raises(KeyboardInterrupt), turns.own_turn():
        with pytest.raises(KeyboardInterrupt), turns.own_turn():
            pytest.fail("It started out of turn.")
        assert not is_free()
        leave()
    assert is_free()


@pytest.mark.parametrize(("rows", "waits"), [(200, False), (1_000, True)])
def test_behind_a_long_job_a_small_table_goes_at_once_and_a_large_one_after_a_while(rows, waits, monkeypatch):
    looks = []
    monkeypatch.setattr(turns, "stop_if_abandoned", lambda: looks.append(1))
    monkeypatch.setattr(turns, "_LONGEST_WAIT", 0.5)
    with turns.own_turn():
        app = upload(open_page(), "mine.csv", customers(rows, seed=7).iloc[:, -4:].to_csv(index=False))
        assert not is_free()
    assert "'left'" in words(app, "finding") and bool(looks) == waits
