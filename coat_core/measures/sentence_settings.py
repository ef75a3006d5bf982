"""How a sentence model wants to be run, as its folder says in the layout of sentence-transformers."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from coat_core.errors import InputError, listed

_MODULES = "modules.json"
_PROMPTS = "config_sentence_transformers.json"
_TRANSFORMER = "sentence_bert_config.json"
_USUAL_TOKENS = 256
# Time grows with the square of a text's length, so a model that could take more is held to this.
_MOST_TOKENS = 512
# Prompts for tasks in which both texts have the same role, as two cases do.
_SYMMETRIC_PROMPTS = ("sts", "sentence_similarity", "similarity", "classification", "clustering")
Vectors = NDArray[np.float32]
# From tokens × coordinates to one vector. A model that names several joins their results.
POOLINGS: dict[str, Callable[[Vectors], Any]] = {
    "cls": lambda tokens: tokens[0],
    "max": lambda tokens: tokens.max(axis=0),
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.sum(axis=0) / np.sqrt(len(tokens)),
    "weightedmean": lambda tokens: np.average(tokens, axis=0, weights=np.arange(1, len(tokens) + 1)),
    "lasttoken": lambda tokens: tokens[-1],
}


class Settings(NamedTuple):
    pooling: tuple[str, ...] = ("mean",)
    prompt: str = ""
    pools_prompt: bool = True
    most_tokens: int = _USUAL_TOKENS
    lower_case: bool = False
    further_layers: tuple[str, ...] = ()
    """Layers after the pooling that change a vector's direction."""
    is_stated: bool = False
    """Whether the model says how to pool. If it does not, the mean is assumed."""


def read_settings(find: Callable[[str], Path | None]) -> Settings:
    """`find` gives the path of one of the model's files, or None if it has no such file."""
    try:
        return _settings(find)
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError, OSError) as error:
        reason = error if isinstance(error, InputError) else f"its settings cannot be read ({error!r})"
        raise InputError(str(reason)) from None


def _settings(find: Callable[[str], Path | None]) -> Settings:
    def read(name: str) -> Any:
        path = find(name)
        return json.loads(path.read_bytes()) if path else {}

    layers = {module["type"].rpartition(".")[2]: module["path"] for module in read(_MODULES)}
    pooling_file = f"{layers.get('Pooling', '1_Pooling')}/config.json"
    pooling = read(pooling_file)
    if "Pooling" in layers and not pooling:
        raise InputError(f"it lacks {pooling_file}, which says how to pool its tokens")
    transformer = read(_TRANSFORMER)
    return Settings(
        pooling=_pooling_modes(pooling) if pooling else ("mean",),
        prompt=_prompt(read(_PROMPTS)),
        pools_prompt=bool(pooling.get("include_prompt", True)),
        most_tokens=min(int(transformer.get("max_seq_length") or _USUAL_TOKENS), _MOST_TOKENS),
        lower_case=bool(transformer.get("do_lower_case")),
        further_layers=tuple(name for name in layers if name not in ("Transformer", "Pooling", "Normalize")),
        is_stated=bool(pooling),
    )


def _pooling_modes(config: dict[str, Any]) -> tuple[str, ...]:
    named = config.get("pooling_mode") or []
    modes = [named] if isinstance(named, str) else list(named)
    for key, is_on in config.items():
        if key.startswith("pooling_mode_") and is_on:
            mode = key.removeprefix("pooling_mode_")
            modes.append(mode if mode in POOLINGS else mode.removesuffix("s").removesuffix("_token"))
    if not modes or set(modes) - set(POOLINGS):
        raise InputError(f"it pools its tokens by {listed(modes) or 'no method'}, and not by one of {listed(POOLINGS)}")
    return tuple(dict.fromkeys(modes))


def _prompt(config: dict[str, Any]) -> str:
    prompts = {name.lower(): str(text) for name, text in (config.get("prompts") or {}).items()}
    if default := config.get("default_prompt_name"):
        return prompts[default.lower()]
    if symmetric := [prompts[name] for name in _SYMMETRIC_PROMPTS if name in prompts]:
        return symmetric[0]
    # A model that has a prompt even for the documents never saw a text without one.
    return prompts.get("query", "") if prompts.get("document") or prompts.get("passage") else ""
