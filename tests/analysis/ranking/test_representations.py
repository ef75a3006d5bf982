import json

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from scipy.spatial.distance import cdist

import coat_core as cc
from coat_core.cli import main

Y = np.array(["art", "law", "sport"])[np.arange(90) % 3]
CENTRES = np.array([[4, 0, 0, 0], [0, 4, 0, 0], [0, 4, 1, 0]])[np.arange(90) % 3]
GOOD, POOR = (CENTRES + np.random.default_rng(0).normal(0, noise, (90, 4)) for noise in (1, 9))
TEXTS = [f"a note on {topic}" if row % 2 else f"row {row}" for row, topic in enumerate(Y)]


def test_each_kind_counts_as_it_does_by_itself():
    noisy = (cdist(GOOD, GOOD, "cosine") - 1.2e-07 * np.eye(90)).astype(np.float32)
    given = {"poor": POOR.tolist(), "line": (GOOD, "euclidean"), "matrix": noisy, "texts": (TEXTS, "words")}
    y = np.where(np.arange(90) == 7, None, Y)
    ranking = cc.rank_representations(given, y)
    alone = {"poor": (POOR, "cosine"), "line": (GOOD, "euclidean"), "matrix": (GOOD, noisy), "texts": (TEXTS, "words")}
    expected = {name: cc.complexity(X, y, measure).gamma for name, (X, measure) in alone.items()}
    assert ranking.frame.set_index("measure")["gamma"].to_dict() == expected and ranking.rows == 89
    assert ranking.gaps.loc["poor", "gap_low"] > 0 and list(ranking.class_rates) == ["art", "law", "sport"]


def test_sparse_vectors_count_as_dense_ones():
    counts = np.maximum(POOR - 5, 0).round()
    frame = cc.rank_representations({"sparse": csr_matrix(counts), "dense": counts}, Y).frame
    assert not counts.any(axis=1).all() and frame["gamma"].nunique() == 1


def test_a_pair_s_rate_is_that_of_its_two_classes_alone():
    worst = cc.rank_representations({"good": GOOD}, Y).confusions.iloc[0]
    assert (worst["class"], worst["confused_with"]) == ("law", "sport")
    assert worst["rate"] == pytest.approx(cc.complexity(GOOD[Y != "art"], Y[Y != "art"], "cosine").rate)


def test_copies_never_vouch_for_each_other():
    vectors, y, groups = np.repeat(POOR, 6, axis=0), np.repeat(Y, 6), np.repeat(np.arange(90), 6)
    scores = [cc.rank_representations({"v": vectors}, y, groups=g).frame["knn_score"][0] for g in (None, groups)]
    assert max(scores) < 0.6 and cc.complexity(vectors, y).knn_score == 1


def test_a_numeric_outcome_has_no_confusions():
    ranking = cc.rank_representations({"square": np.random.default_rng(0).random((90, 90)), "good": GOOD}, GOOD[:, 0])
    assert ranking.best == "good" and ranking.confusions.empty and ranking.breakdown().shape == (2, 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GOOD[1:], "has 89 rows, and the table has 90"),
        (np.where(np.arange(90)[:, None] == 4, np.nan, GOOD), "row 5"),
        (csr_matrix(np.where(np.arange(90)[:, None] == 4, np.nan, GOOD)), "row 5"),
        ([[1, 2]] * 89 + [[1]], "one length"),
        (GOOD[:, 0], "must hold texts"),
        (1 - cdist(GOOD, GOOD, "cosine") / 2, "similarities"),
        (-cdist(GOOD, GOOD), "0 or more"),
        ((GOOD, "words"), "no comparison 'words'"),
        ("vectors.npy", "for each row"),
    ],
)
def test_faults_are_refused_by_name(content, message):
    with pytest.raises(cc.InputError, match=message) as refusal:
        cc.rank_representations({"mine": content}, Y)
    assert "'mine'" in str(refusal.value)


def test_the_command_ranks_files_beside_a_table(tmp_path, capsys):
    pd.DataFrame({"topic": Y}).to_csv(tmp_path / "labels.csv", index=False)
    np.save(tmp_path / "poor.npy", POOR)
    np.savez(tmp_path / "more.npz", good=GOOD, distances=cdist(POOR, POOR))
    command = ["rank", str(tmp_path / "labels.csv"), "--target", "topic", "--vectors", str(tmp_path / "poor.npy")]
    assert main([*command, str(tmp_path / "more.npz"), "--format", "json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["measures"][0]["measure"] == "more:good" and set(found["gaps"]) == {
        "poor",
        "more:good",
        "more:distances",
    }
    assert found["confusions"][0]["confused_with"] == "sport" and len(found["class_rates"]["poor"]) == 3
    pd.DataFrame(GOOD).add_prefix("e").assign(topic=Y).to_csv(tmp_path / "labels.csv", index=False)
    assert main([*command, "--features", "e0"]) == 2 and "Take 'e0' off" in capsys.readouterr().err
    assert main([*command, "--features", "e*", "--format", "csv"]) == 0 and "\ne*," in capsys.readouterr().out
    assert main(command) == 0 and "most confused pairs" in capsys.readouterr().out
