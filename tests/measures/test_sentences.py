import os
from pathlib import Path

import huggingface_hub
import numpy as np
import pandas as pd
import pytest

import coat_core as cc
from coat_core.errors import InputError
from coat_core.measures import sentences
from coat_core.measures.sentences import DEFAULT_MODEL, fetch_sentence_model, is_ready, sentence_model


@pytest.fixture(scope="module")
def model():
    """The real model. Offline these tests skip, unless COAT_REQUIRE_MODEL is set, as it is in CI."""
    try:
        fetch_sentence_model()
    except InputError as reason:
        (pytest.fail if os.environ.get("COAT_REQUIRE_MODEL") else pytest.skip)(str(reason))
    return sentence_model(DEFAULT_MODEL)


@pytest.fixture
def offline(monkeypatch):
    """A hub with nothing cached and no connection. It lists the downloads that were tried."""
    tried = []

    def download(model, name, local_files_only):
        tried.extend([] if local_files_only else [name])
        raise huggingface_hub.errors.LocalEntryNotFoundError("no connection")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    sentence_model.cache_clear()
    return tried


def test_meaning_counts_more_than_shared_words(model):
    shares = []
    vectors = model.embed(["My parcel is late", "Still waiting for the delivery", "My soup is cold"], shares.append)
    directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    assert vectors.shape == (3, 384) and shares == [1]
    assert directions[0] @ directions[1] > directions[0] @ directions[2] + 0.1


def test_a_local_folder_gives_the_same_vectors_in_any_company(model, tmp_path):
    tokenizer, network = sentences._files(DEFAULT_MODEL, download=False)
    (tmp_path / "tokenizer.json").symlink_to(tokenizer)
    (tmp_path / "model.onnx").symlink_to(network)
    assert fetch_sentence_model(str(tmp_path), say=pytest.fail) == f"sentences({tmp_path})"
    among_others = sentence_model(str(tmp_path)).embed(["word " * 2000, "a lamp", ""])
    assert (among_others[1] == model.embed(["a lamp"])[0]).all()


def test_an_incomplete_or_damaged_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"The folder .* needs"):
        fetch_sentence_model(str(tmp_path), say=pytest.fail)
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="does not work as a sentence model"):
        fetch_sentence_model(str(tmp_path))


def test_only_fetching_downloads_and_it_says_so_first(offline):
    with pytest.raises(InputError, match="not on this machine: fetch it"):
        sentence_model(DEFAULT_MODEL)
    assert not is_ready() and not offline
    with pytest.raises(InputError, match="check the connection"):
        fetch_sentence_model(say=offline.append)
    assert "23 MB" in offline[0] and offline[1:] == ["tokenizer.json"]


def test_without_the_extra_one_sentence_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(sentences, "find_spec", lambda name: None)
    assert not is_ready()
    with pytest.raises(InputError, match=r'pip install "\.\[text\]"'):
        fetch_sentence_model()


def test_the_model_beats_spelling_on_the_help_desk_messages(model, tmp_path):
    cases = cc.select_cases(cc.load_dataset("help_desk"), "topic")
    cc.save_measure("sentences", tmp_path / "meaning.json", X=cases.X)
    ranking = cc.rank_measures(cases.X, cases.y, {"meaning": tmp_path / "meaning.json", "spelling": "characters"})
    assert ranking.best == "meaning" and ranking.frame["rate"].diff().iloc[1] > 0.1


def test_a_loaded_measure_never_downloads(offline):
    measure = cc.load_measure(Path(__file__).parent / "version_2/sentences.json")
    with pytest.raises(InputError, match="not on this machine"):
        measure.space(pd.DataFrame({"message": ["late"]}))
    assert not offline
