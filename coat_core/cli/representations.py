"""What --sentence-model and `coat rank --vectors` do."""

import argparse
from dataclasses import replace
from typing import Any

import numpy as np

from coat_core.analysis.ranking.representations import RepresentationRanking, rank_given, table_representations
from coat_core.cases.cases import Cases
from coat_core.cases.kinds import COMPOUND_KINDS, feature_kind, ordinary_columns
from coat_core.cases.selection import select_cases
from coat_core.cli.choices import choose_cases, split_names
from coat_core.cli.terminal import note, progress_bar
from coat_core.errors import InputError, listed
from coat_core.measures.columns.text import embed_ahead
from coat_core.measures.mixed import takes_sentences
from coat_core.measures.sentences import DEFAULT_MODEL, fetch_sentence_model
from coat_core.tables import Table


def sentence_measure(args: argparse.Namespace, cases: Cases) -> str | None:
    """The name of the sentence measure, if the flag asks for one. The cases' texts are then read by its model."""
    if args.sentence_model is None:
        return None
    if not takes_sentences(cases.X):
        raise InputError("--sentence-model compares texts, and no feature holds any. Name one with --features.")
    name = fetch_sentence_model(args.sentence_model or DEFAULT_MODEL, say=note)
    with progress_bar("Reading the texts") as progress:
        embed_ahead(cases.X, name, progress)
    return name


def rank_vector_files(args: argparse.Namespace, table: Table, **options: Any) -> RepresentationRanking:
    """Rank each file beside the table's own texts and vectors: all of them, or those that --features names."""
    if args.measures:
        raise InputError("--vectors ranks the files themselves, so it does not go with --measures. Give one of them.")
    files = {name: np.stack(table.frame[name].tolist()) for name in args.attached}
    roles = (args.target, args.group, args.time)
    own = [name for name, kind in table.kinds.items() if kind in COMPOUND_KINDS and name not in roles]
    own = split_names(args.features, table.frame.columns) if args.features else own
    own = [name for name in own if name not in files]
    features = [*own, *files]
    frame = select_cases(table, None, features=features).X.drop(columns=list(files))
    if ordinary := ordinary_columns(frame):
        raise InputError(f"--vectors ranks texts and vectors only. Take {listed(ordinary)} off --features.")
    cases = choose_cases(argparse.Namespace(**vars(args) | {"features": features}), table)
    kinds = {name: feature_kind(cells) for name, cells in frame.items()}
    representations = files | table_representations(frame, kinds, sentence_measure(args, cases))
    with progress_bar("Ranking") as progress:
        return rank_given(replace(cases, notes=[]), representations, progress=progress, **options)
