"""Matrices that a visitor adds to a table: vectors, which become a column, and distances between its rows."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import numpy as np

from coat_core.analysis.ranking.representations import is_pairwise, matrix_measure
from coat_core.cases.cases import as_cases
from coat_core.cases.vectors import check_rows, with_vectors
from coat_core.tables import Table, read_vectors
from coat_core.ui.cache import Scope, digest
from coat_core.ui.selection import Source, Upload


@dataclass(frozen=True, eq=False)
class Attachment:
    """A matrix with a row for each of a table's rows. `code` is a Python expression that gives it."""

    name: str
    matrix: np.ndarray = field(repr=False)
    holds_distances: bool
    fingerprint: str
    code: str

    @property
    def scope(self) -> Scope:
        return Scope(digest(self.name, self.fingerprint), private=True)

    def fits(self, table: Table) -> bool:
        """Another reading of the file can have other rows or other column names."""
        return len(self.matrix) == len(table.frame) and self.name not in table.frame


def read_attachments(file: Upload, table: Table, taken: Collection[str]) -> list[Attachment]:
    """The file's matrices, under names that are not `taken`. A matrix that cannot be used is refused here, at once."""
    stems = {name.partition(":")[0] for name in taken}  # Those of a .npz file are called "file:key".
    file = file.renamed_if(lambda name: PurePath(name).stem in stems)
    attachments = []
    for name, matrix in read_vectors(file.content, file.name).items():
        check_rows(name, matrix, len(table.frame))
        holds_distances = is_pairwise(matrix)
        if holds_distances:
            matrix_measure(name, matrix, as_cases(table.frame[[]]))
        code = f"cc.read_vectors({file.name!r})[{name!r}]"
        attachments.append(Attachment(name, matrix, holds_distances, file.fingerprint, code))
    return attachments


def with_attached_vectors(source: Source, attachments: Iterable[Attachment]) -> Source:
    for each in attachments:
        if not each.holds_distances:
            source = replace(
                source,
                table=with_vectors(source.table, {each.name: each.matrix}),
                scope=source.scope.narrowed(each.scope.key, private=True),
                code=f"cc.with_vectors({source.code}, {{{each.name!r}: {each.code}}})",
            )
    return source
