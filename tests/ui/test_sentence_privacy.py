"""The sentence model serves every visitor, and keeps nothing of an upload that was closed."""

import gc

import dashboard
import pytest
from dashboard import labelled, open_page, upload

from coat_core.measures.sentences import DEFAULT_MODEL, is_ready, sentence_model
from coat_core.ui.cache import Store


def test_close_forgets_the_vectors_of_uploaded_texts(monkeypatch):
    if not is_ready():
        pytest.skip("The sentence model is not on this machine.")
    monkeypatch.setattr(dashboard, "_RESULTS", Store(40))
    troubles = ["came late and wet", "was billed twice over"]
    rows = "".join(f"my private parcel number {n} {troubles[n % 2]},{'ab'[n % 2]}\n" for n in range(30))
    known = sentence_model(DEFAULT_MODEL)._known
    before = set(known)
    app = upload(open_page(), "messages.csv", f"message,topic\n{rows}")
    labelled(app.button, "Use the model").click().run()
    assert len(set(known) - before) == 30
    labelled(app.button, "Close").click().run()
    gc.collect()
    assert set(known) <= before
