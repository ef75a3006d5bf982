"""A pretrained sentence model, run on this machine by ONNX Runtime. Only `fetch_sentence_model` uses the network."""

import hashlib
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np

from coat_core.errors import InputError, listed
from coat_core.measures.sentence_settings import POOLINGS, Settings, Vectors, read_settings
from coat_core.parallel import Progress, cores

SENTENCES = "sentences"
DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
DEFAULT_MODEL_SIZE = "23 MB"
MOST_REMEMBERED = 50_000
HOW_TO_INSTALL = 'The sentence model needs an extra: in the project\'s folder, run pip install ".[text]".'
_TOKENIZER = "tokenizer.json"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_POOLED_OUTPUT = "sentence_embedding"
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
    # A release that ignored a model's settings may have left it in the cache without them.
    with suppress(InputError):  # Loading the model gives the refusal.
        _settings(model, download=True)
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


def keep_no_vectors_unasked() -> None:
    """For a server: from now on a text's vector is remembered only while a caller holds the result of `read_ahead`."""
    SentenceModel.keeps_latest = False


class SentenceModel:
    """Turns texts into vectors, with the model's own pooling and prompt.

    It stores no text. It finds a vector again by the digest of its text, for as long as anything holds that vector.
    """

    keeps_latest: ClassVar[bool] = True
    """Whether the model itself holds the latest vectors, so that each fold of a table does not run it again."""

    def __init__(self, name: str, tokenizer: Path, network: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise ONNX Runtime reports its use to its makers.
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # The cores share the texts instead.
        self._known: WeakValueDictionary[bytes, Vectors] = WeakValueDictionary()
        self._latest: deque[Vectors] = deque(maxlen=MOST_REMEMBERED)
        try:
            self.settings = _settings(name, download=False)
            self._truncation = tokenizers.Truncation(self.settings.most_tokens)
            self._longer_truncation = tokenizers.Truncation(self.settings.most_tokens + 1)
            self._tokenizer = tokenizers.Tokenizer.from_file(tokenizer).compile()
            self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            self._output = self._chosen_output()
            # The prompt's tokens, without the mark that ends a text.
            prompt_tokens = len(self._token_ids("", self._truncation)) - 1
            self._first_pooled = 0 if self.settings.pools_prompt or not self.settings.prompt else prompt_tokens
            self.width = len(self._run(""))
        except Exception as error:  # ONNX Runtime's errors have no narrower base class.
            raise InputError(f"{name!r} does not work as a sentence model, so choose another: {error}") from None
        self.revision = _revision(tokenizer, network, self.settings)

    @property
    def assumes_mean(self) -> bool:
        """Whether the model leaves it open how its tokens are pooled."""
        return not self.settings.is_stated and self._output != _POOLED_OUTPUT

    def embed(self, texts: Sequence[str], progress: Progress | None = None) -> Vectors:
        """Texts × coordinates."""
        return np.array(self.read_ahead(texts, progress), np.float32).reshape(len(texts), self.width)

    def read_ahead(self, texts: Sequence[str], progress: Progress | None = None) -> list[Vectors]:
        """Each text's vector. While the caller holds them, the model is not run on those texts again."""
        vectors: list[Vectors] = []
        with ThreadPoolExecutor(cores()) as pool:
            for start in range(0, len(texts), _TEXTS_A_STEP):
                vectors += pool.map(self._vector, texts[start : start + _TEXTS_A_STEP])
                if progress:
                    progress(len(vectors) / len(texts))
        return vectors

    def count_cut_short(self, texts: Sequence[str]) -> int:
        """How many of the texts have more tokens than the model reads."""
        most = self.settings.most_tokens
        # No token is shorter than a byte, so most texts need not be split. The margin is for the marks around a text.
        room = most - len(self.settings.prompt.encode()) - 8
        long = [text for text in texts if len(text.encode()) > room]
        return sum(len(self._token_ids(text, self._longer_truncation)) > most for text in long)

    def _chosen_output(self) -> str:
        outputs = [output.name for output in self._session.get_outputs()]
        if _POOLED_OUTPUT in outputs and self.settings.pools_prompt:
            return _POOLED_OUTPUT
        if self.settings.further_layers:
            raise InputError(f"its ONNX file lacks the layers {listed(self.settings.further_layers)} that it ends with")
        return str(outputs[0])

    def _vector(self, text: str) -> Vectors:
        digest = hashlib.sha256(text.encode()).digest()
        if (vector := self._known.get(digest)) is None:
            vector = self._known[digest] = self._run(text)
            if self.keeps_latest:
                self._latest.append(vector)
        return vector

    def _token_ids(self, text: str, truncation: Any) -> Any:
        text = self.settings.prompt + text
        text = text.lower() if self.settings.lower_case else text
        return self._tokenizer.encode(text, padding=None, truncation=truncation).ids

    def _run(self, text: str) -> Vectors:
        # One text a run: a quantised model scales by the whole batch, so a text's vector would depend on its company.
        ids = np.array([self._token_ids(text, self._truncation)], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        (result,) = self._session.run([self._output], {name: inputs[name] for name in self._inputs})
        if result.ndim < 3:  # The network has pooled the tokens itself.
            return np.array(result.ravel(), np.float32)
        tokens = result[0]
        pooled = [
            POOLINGS[mode](tokens if mode == "cls" else tokens[self._first_pooled :]) for mode in self.settings.pooling
        ]
        return np.concatenate(pooled).astype(np.float32)


def _revision(tokenizer: Path, network: Path, settings: Settings) -> str:
    """A digest of all that decides a text's vector. A hub's commit would not serve: a folder has none."""
    parts = [repr(settings._replace(is_stated=False)).encode()]
    for path in (tokenizer, network):
        with path.open("rb") as file:
            parts.append(hashlib.file_digest(file, "sha256").digest())
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def _settings(model: str, download: bool) -> Settings:
    if model == DEFAULT_MODEL:  # This copy lacks the files, and its original has the usual settings.
        return Settings(is_stated=True)
    return read_settings(partial(_file, model, download=download))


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
