import json
import os
import signal

import numpy as np
import pandas as pd
import pytest

import coat_core as cc
from benchmarks.serving import free_port
from coat_core import parallel
from coat_core.cli import main

distributed = pytest.importorskip("distributed")
RNG = np.random.default_rng(0)
X, Y = RNG.normal(size=(2500, 4)).round(1), RNG.integers(0, 3, 2500)


@pytest.fixture(scope="module")
def cluster(no_browser):
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_port": free_port()}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **options) as local:
        yield local


def test_the_command_line_gives_the_same_ranking_on_a_cluster(cluster, tmp_path, capsys):
    pd.DataFrame(X).add_prefix("x").assign(label=Y).to_csv(tmp_path / "table.csv", index=False)
    command = ["rank", str(tmp_path / "table.csv"), "--target", "label", "--exact", "--format", "json"]
    command += ["--measures", "gower", "cosine"]
    results = []
    for extra in ([], ["--scheduler", cluster.scheduler_address]):
        assert main(command + extra) == 0
        results.append(json.loads(capsys.readouterr().out))
    assert results[0] == results[1]
    assert cluster.scheduler.n_tasks >= 16


@pytest.mark.parametrize("outcome", ["class", "numeric"])
def test_killing_a_worker_part_way_changes_nothing(cluster, outcome, monkeypatch):
    monkeypatch.setattr(parallel, "_SECONDS_A_REMOTE_RANGE", 0.002 if outcome == "class" else 0.008)
    with distributed.Client(cluster) as client:
        client.wait_for_workers(2)
        workers = list(client.run(os.getpid).values())

    def kill_one(share):
        if share > 0.2 and len(workers) == 2:
            os.kill(workers.pop(), signal.SIGKILL)

    with cc.dask_cluster(cluster.scheduler_address):
        remote = cc.rank_measures(X, Y, ["euclidean"], outcome, exact=True, progress=kill_one)
    assert len(workers) == 1
    local = cc.rank_measures(X, Y, ["euclidean"], outcome, exact=True)
    pd.testing.assert_frame_equal(remote.frame, local.frame, check_exact=True)


def test_losing_every_worker_is_a_refusal(cluster, monkeypatch):
    monkeypatch.setattr(parallel, "_SECONDS_A_REMOTE_RANGE", 0.001)
    with distributed.Client(cluster) as client:
        client.wait_for_workers(2)
        workers = list(client.run(os.getpid).values())

    def kill_all(share):
        while workers:
            os.kill(workers.pop(), signal.SIGKILL)

    with pytest.raises(cc.InputError, match="workers stopped"), cc.dask_cluster(cluster.scheduler_address):
        cc.complexity(X, Y, outcome="numeric", progress=kill_all)


def test_no_scheduler_is_a_refusal(monkeypatch):
    monkeypatch.setattr(parallel, "_CONNECT_SECONDS", 0.3)
    with pytest.raises(cc.InputError, match="No Dask scheduler"), cc.dask_cluster(f"tcp://127.0.0.1:{free_port()}"):
        pass
