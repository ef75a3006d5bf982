"""A pretrained sentence model, run on this machine by ONNX Runtime. Only `fetch_sentence_model` uses the network."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from coat_core.errors import InputError, listed
from coat_core.parallel import Progress, cores

SENTENCES = "sentences"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_MODEL_SIZE = "23 MB"
MOST_TOKENS = 256
MOST_REMEMBERED = 50_000
HOW_TO_INSTALL = 'The sentence model needs an extra: in the project\'s folder, run pip install ".[text]".'
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TEXTS_A_STEP = 64


def fetch_sentence_model(model: str = DEFAULT_MODEL, *, say: Callable[[str], object] | None = None) -> str:
    """Make a sentence model ready, and return the name of the measure that compares texts by it.

    A model that is not on this machine yet is downloaded from Hugging Face into its usual cache. No text is sent.

    Parameters
    ----------
    model : str
        A Hugging Face repository or a local folder, with `tokenizer.json` and an ONNX file.
    say : callable, optional
        Hears the notice that comes before a download. By default it goes to standard error.

    Returns
    -------
    str
        A measure's name: "sentences" for the default model, and else "sentences(MODEL)".

    Examples
    --------
    >>> import coat_core as cc
    >>> cc.fetch_sentence_model()  # doctest: +SKIP
    'sentences'
    """
    _require_extra()
    if not is_ready(model):
        if _is_folder(model):
            raise InputError(f"The folder {model!r} needs {_TOKENIZER} and one of {listed(_NETWORKS)}. Add them.")
        notice = download_notice(model)
        say(notice) if say else print(notice, file=sys.stderr)
        if not _files(model, download=True):
            raise InputError(
                f"The sentence model {model!r} could not be downloaded: check the connection and the name, or name a "
                f"local folder that holds {_TOKENIZER} and model.onnx."
            )
    sentence_model(model)
    return sentence_measure_name(model)


def download_notice(model: str) -> str:
    size = f" ({DEFAULT_MODEL_SIZE})" * (model == DEFAULT_MODEL)
    return f"The sentence model {model!r}{size} will be downloaded from Hugging Face. Your texts stay on this machine."


def sentence_measure_name(model: str) -> str:
    return SENTENCES if model == DEFAULT_MODEL else f"{SENTENCES}({model})"


def model_named_in(measure: str) -> str | None:
    """The reverse of `sentence_measure_name`, or None for any other measure."""
    found = re.fullmatch(rf"{SENTENCES}(?:\((.+)\))?", measure)
    return (found[1] or DEFAULT_MODEL) if found else None


def is_installed() -> bool:
    return all(map(find_spec, ("huggingface_hub", "onnxruntime", "tokenizers")))


def is_ready(model: str = DEFAULT_MODEL) -> bool:
    """Whether the model can be used with no download."""
    return is_installed() and _files(model, download=False) is not None


@lru_cache(maxsize=2)
def sentence_model(model: str) -> "SentenceModel":
    """A model that is already on this machine."""
    _require_extra()
    if not (files := _files(model, download=False)):
        raise InputError(
            f"The sentence model {model!r} is not on this machine: fetch it with the button on the Rank page, with "
            "`coat rank --sentence-model`, or with `coat_core.fetch_sentence_model`."
        )
    return SentenceModel(model, *files)


class SentenceModel:
    """A text's vector is the mean of its tokens' vectors. The latest texts' vectors are remembered."""

    def __init__(self, name: str, tokenizer: Path, network: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise ONNX Runtime reports its use to its makers.
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The cores share the texts instead.
        self._truncation = tokenizers.Truncation(MOST_TOKENS)
        self._vector = lru_cache(MOST_REMEMBERED)(self._run)
        try:
            self._tokenizer = tokenizers.Tokenizer.from_file(tokenizer).compile()
            self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            self.width = len(self._vector(""))
        except Exception as error:  # ONNX Runtime's errors have no narrower base class.
            raise InputError(f"{name!r} does not work as a sentence model, so choose another: {error}") from None

    def embed(self, texts: Sequence[str], progress: Progress | None = None) -> NDArray[np.float32]:
        """Texts × coordinates."""
        vectors = np.empty((len(texts), self.width), np.float32)
        with ThreadPoolExecutor(cores()) as pool:
            for start in range(0, len(texts), _TEXTS_A_STEP):
                stop = min(start + _TEXTS_A_STEP, len(texts))
                vectors[start:stop] = list(pool.map(self._vector, texts[start:stop]))
                if progress:
                    progress(stop / len(texts))
        return vectors

    def _run(self, text: str) -> NDArray[np.float32]:
        # One text a run: a quantised model scales by the whole batch, so a text's vector would depend on its company.
        ids = np.array([self._tokenizer.encode(text, padding=None, truncation=self._truncation).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        token_vectors = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        return token_vectors.reshape(-1, token_vectors.shape[-1]).mean(axis=0)


def _require_extra() -> None:
    if not is_installed():
        raise InputError(HOW_TO_INSTALL)


def _is_folder(model: str) -> bool:
    # Path.is_dir raises for a name that is too long.
    return os.path.isdir(model)  # noqa: PTH112


def _files(model: str, download: bool) -> tuple[Path, Path] | None:
    """The model's tokenizer and its network, or None if either cannot be had."""
    if not (tokenizer := _file(model, _TOKENIZER, download)):
        return None
    return next(((tokenizer, network) for name in _NETWORKS if (network := _file(model, name, download))), None)


def _file(model: str, name: str, download: bool) -> Path | None:
    from huggingface_hub import hf_hub_download

    if _is_folder(model):
        return path if (path := Path(model, name)).is_file() else None
    try:
        return Path(hf_hub_download(model, name, local_files_only=not download))
    except (OSError, ValueError):
        return None
