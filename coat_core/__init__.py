"""CoAT Explorer: which notion of "similar" fits your data, how hard is it, and where does it break?

The names in `__all__` and those in docs/python.md are the public interface. They load on first use, so that
`coat --help` does not wait for NumPy.
"""

from importlib import import_module
from typing import Any

from coat_core.errors import InputError

__version__ = "0.1.0"

_HOMES = {
    "Reading": "tables",
    "Table": "tables",
    "read_table": "tables",
    "load_dataset": "tables.datasets",
    "select_cases": "cases.selection",
    "Order": "cases.meanings",
    "Cycle": "cases.meanings",
    "Place": "cases.meanings",
    "dask_cluster": "parallel",
    "sample_cases": "cases.sampling",
    "describe_columns": "analysis.data_checks",
    "data_warnings": "analysis.data_checks",
    "Measure": "measures",
    "load_measure": "measures.file.storage",
    "save_measure": "measures.registry",
    "Complexity": "inversions",
    "complexity": "inversions",
    "gamma": "inversions",
    "inversion_set": "inversions",
    "explore_inversions": "analysis.explorer",
    "CoATClassifier": "model.estimators",
    "CoATRegressor": "model.estimators",
    "Answers": "model.answers",
    "save_model": "model.file",
    "load_model": "model.file",
    "HCBRClassifier": "hcbr",
    "Advice": "analysis.advice.result",
    "advise": "analysis.advice.advice",
    "advise_cases": "analysis.advice.advice",
    "map_advice": "analysis.advice.maps",
    "settle": "noticing",
    "Ranking": "analysis.ranking.ranking",
    "rank_measures": "analysis.ranking.ranking",
    "MeasureLearner": "learning.estimator",
    "rank_representations": "analysis.ranking.representations",
    "read_vectors": "tables",
    "with_vectors": "cases.vectors",
    "fetch_sentence_model": "measures.sentences",
    "learn_measure": "analysis.ranking.trial",
    "build_measure": "measures.kinds.hand_built",
    "ColumnRule": "measures.kinds.hand_built",
    "MeasureTransformer": "measures.transformers",
    "MeasureDistances": "measures.transformers",
    "suspect_cases": "analysis.diagnosis.suspects",
    "column_effects": "analysis.diagnosis.column_effects",
    "weak_spots": "analysis.diagnosis.weak_spots",
    "Cleaning": "analysis.diagnosis.cleaning",
    "CaseFinder": "analysis.similar.finder",
    "cases_around": "analysis.places",
    "kilometres": "analysis.places",
    "describe_measure": "analysis.description",
    "prune_cases": "analysis.similar.pruning",
    "write_answer": "figures.answer_sheet",
    "write_report": "figures.report",
    "complexity_profile": "analysis.hardness.profile",
    "compare_profiles": "analysis.hardness.comparison",
}
__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
