import json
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


def folder_with(tmp_path, files):
    """The default model in a folder, with these settings."""
    for name, path in zip(("tokenizer.json", "model.onnx"), sentences._files(DEFAULT_MODEL, False), strict=True):
        (tmp_path / name).symlink_to(path)
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    return str(tmp_path)


def token_vectors(model, text):
    ids = np.array([model._tokenizer.encode(text, padding=None).ids], np.int64)
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    return model._session.run(None, inputs)[0][0]


PROMPTED = {"config_sentence_transformers.json": {"prompts": {"query": "query: ", "passage": "passage: "}}}


@pytest.mark.parametrize(
    ("pooling", "others", "text", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, {}, "a lamp", lambda found: found[0]),
        ({"pooling_mode": "lasttoken"}, {}, "a lamp", lambda found: found[-1]),
        ({"pooling_mode_max_tokens": True}, PROMPTED, "query: a lamp", lambda found: found.max(axis=0)),
        ({"pooling_mode": "mean", "include_prompt": False}, PROMPTED, "query: a lamp", lambda found: found[3:].mean(0)),
    ],
)
def test_a_models_own_pooling_and_prompt_are_followed(model, tmp_path, pooling, others, text, pool):
    own = sentence_model(folder_with(tmp_path, {"1_Pooling/config.json": pooling, **others}))
    np.testing.assert_allclose(own.embed(["a lamp"])[0], pool(token_vectors(model, text)), atol=1e-6)
    assert own.revision != model.revision


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"modules.json": [{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]}, "layers 'Dense'"),
        ({"modules.json": [{"type": "sentence_transformers.models.Pooling", "path": "p"}]}, "lacks p/config.json"),
        ({"1_Pooling/config.json": {"pooling_mode": "attention"}}, "pools its tokens by 'attention'"),
        ({"modules.json": 3}, "settings cannot be read"),
    ],
)
def test_a_model_whose_settings_cannot_be_followed_is_refused(model, tmp_path, files, reason):
    with pytest.raises(InputError, match=reason):
        fetch_sentence_model(folder_with(tmp_path, files))


def test_texts_that_are_cut_are_counted_by_their_tokens(model):
    texts = ["привет " * 57, "你好世界" * 100, "information " * 200, "a " * 254, "a " * 255]
    assert [model.count_cut_short([text]) for text in texts] == [1, 1, 0, 0, 1]
    ranking = cc.rank_measures(pd.DataFrame({"message": texts}), list("ababa"), ["sentences"])
    assert "cuts 3 texts" in " ".join(ranking.notes)


def test_a_saved_measure_notices_another_revision(model, tmp_path):
    texts = pd.DataFrame({"message": [f"parcel {n} came late and was wet all over" for n in range(6)]})
    cc.save_measure("sentences", tmp_path / "now.json", X=texts)
    saved = json.loads((tmp_path / "now.json").read_text())
    assert saved["version"] == 3 and saved["columns"][0]["revision"] == model.revision
    for path, noticed in [(tmp_path / "now.json", False), (Path(__file__).parent / "version_3/sentences.json", True)]:
        ranking = cc.rank_measures(texts, list("ababab"), {"saved": path})
        assert ("was made with revision" in " ".join(ranking.notes)) == noticed


def test_on_a_server_vectors_last_only_while_their_visitor_holds_them(model, monkeypatch):
    monkeypatch.setattr(sentences.SentenceModel, "keeps_latest", False)
    before = len(model._known)
    held = model.read_ahead(["a private remark"])
    assert model.read_ahead(["a private remark"])[0] is held[0] and len(model._known) == before + 1
    del held
    assert len(model._known) == before
