import numpy as np
import pandas as pd
import pytest
from generated import sorted_table
from scipy.spatial.distance import cdist

import coat_core as cc
from coat_core.cases.outcome import encode_outcome
from coat_core.cases.sampling import Sampler, sample_cases
from coat_core.measures.naming import measure_words


def rank_built_in(name, **options):
    table = cc.load_dataset(name)
    cases = cc.select_cases(table, table.frame.columns[-1])
    return cases, cc.rank_measures(cases.X, cases.y, outcome=cases.outcome, **options)


def test_each_row_is_that_measures_complexity():
    cases, ranking = rank_built_in("penguins")
    assert len(ranking.frame) == 20 and ranking.frame["rate"].is_monotonic_increasing and not ranking.sampled
    for row in ranking.frame.itertuples():
        found = cc.complexity(cases.X, cases.y, row.measure)
        assert (row.gamma, row.share_of_bound) == (found.gamma, found.gamma / found.bound)
        assert (row.rate, row.rate_low, row.rate_high) == pytest.approx((found.rate, *found.interval))
        assert (row.local_rate, row.knn_score) == (found.local_rate, found.knn_score)


def test_the_verdict_names_the_best_its_ties_and_the_choice_for_neighbours():
    _, ranking = rank_built_in("wine")
    frame, verdict = ranking.frame.set_index("measure"), ranking.verdict
    assert f"{measure_words(ranking.best)} has the lowest inversion rate for 'cultivar'" in verdict.headline
    assert measure_words(frame.index[1]) in verdict.details[1] and not frame.loc["euclidean", "tied_with_best"]
    assert frame.loc[verdict.for_neighbours, "knn_score"] == frame["knn_score"].max()
    assert f"choose {measure_words(verdict.for_neighbours)}" in str(verdict)
    assert ":zscore" not in " ".join(verdict.details[1:])


def test_a_rate_near_chance_is_explained():
    assert "structure close up" in str(rank_built_in("rings", measures=["euclidean"])[1].verdict)
    rng = np.random.default_rng(0)
    assert "find little" in str(cc.rank_measures(rng.normal(size=(400, 3)), rng.integers(0, 2, 400)).verdict)
    y = np.arange(800) < 150
    tight_inside_scattered = rng.normal(size=(800, 4)) * np.where(y, 0.3, 1)[:, None]
    assert "balanced rate" in str(cc.rank_measures(tight_inside_scattered, y, ["euclidean"]).verdict)


def test_equivalent_measures_are_marked_and_meaningless_ones_left_out():
    frame = rank_built_in("balance_scale")[1].frame.set_index("measure")
    assert frame.loc["euclidean:zscore", "same_as"] == "euclidean" and frame.loc["manhattan", "same_as"] == ""
    ranking = cc.rank_measures(np.arange(9.0), np.arange(9) % 2)
    assert "two columns" in ranking.left_out["cosine"] and "cosine" not in set(ranking.frame["measure"])


def test_own_measures_compete_under_their_names():
    X, y = sorted_table(60, [0.5, 0.5])
    measures = {"first column": lambda u, v: abs(u[0] - v[0]), "matrix": cdist(X, X), "stock": "euclidean"}
    frame = cc.rank_measures(X, y, measures).frame
    assert frame["measure"].tolist() == ["first column", "matrix", "stock"] and frame["same_as"][2] == "matrix"


def test_a_saved_measure_competes_by_its_path(tmp_path):
    X, y = sorted_table(60, [0.5, 0.5])
    cc.save_measure("gower", tmp_path / "mine.json", X=X)
    frame = cc.rank_measures(X, y, ["gower", tmp_path / "mine.json"]).frame
    assert frame["gamma"].nunique() == 1 and frame["measure"][1].endswith("mine.json")


@pytest.mark.parametrize("outcome", ["class", "numeric"])
def test_a_very_rare_outcome_is_in_every_sample(outcome):
    y = pd.Series(np.r_[np.zeros(50_000), 1, 1, 1])
    sample = Sampler(encode_outcome(y, outcome), seed=0).draw(500, rare_share=0.1)
    assert len(sample.cases) == 500 and y[sample.cases].sum() == 3
    assert sample.weights.sum() == pytest.approx(len(y))


def test_a_pages_sample_keeps_row_numbers_and_is_noted():
    cases = cc.select_cases(cc.load_dataset("digits"), "digit")
    sample = sample_cases(cases, 300)
    assert sample.y.equals(cases.y[sample.X.index]) and "300 of the 1,797" in sample.notes[-1]


def test_progress_can_stop_the_work():
    heard = []

    def give_up(share):
        heard.append(share)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cc.rank_measures(*sorted_table(100_000, [0.5, 0.5]), ["euclidean"], exact=True, progress=give_up)
    assert len(heard) == 1 and heard[0] < 0.01


def test_a_ranking_shows_itself_as_its_headline():
    ranking = cc.rank_measures([[0], [1], [5], [6]], list("aabb"), "euclidean")
    assert repr(ranking).startswith(ranking.verdict.headline)
