import doctest
import inspect

import numpy as np
import pandas as pd
import pytest

import coat_core as cc


@pytest.mark.parametrize("name", cc.__all__)
def test_a_public_name_documents_its_parameters_and_its_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = getattr(cc, name)
    text = inspect.getdoc(public)
    if not inspect.isclass(public):
        described = " ".join(line for line in text.partition("Parameters\n")[2].splitlines() if line[:1].strip())
        words = described.replace(",", " ").replace("*", " ").split()
        assert [argument for argument in inspect.signature(public).parameters if argument not in words] == []
    example = doctest.DocTestParser().get_doctest(text, {"cc": cc, "np": np, "pd": pd}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE).run(example)
    assert attempted and not failed
