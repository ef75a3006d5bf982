"""What pages work on: a table, and the rows and columns that the visitor's choices select from it."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import count
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from coat_core.cases.cases import Cases
from coat_core.cases.noticed_meanings import fitting_meanings
from coat_core.cases.outcome import is_numeric
from coat_core.cases.sampling import sample_cases
from coat_core.cases.selection import select_cases
from coat_core.errors import InputError, listed
from coat_core.noticing import settle
from coat_core.tables import Table, read_table
from coat_core.tables.datasets import load_dataset
from coat_core.tables.display import cell_text, identifier_of
from coat_core.ui.cache import Scope, computed, digest
from coat_core.ui.choices import ROW_ORDER, Choices

_OPTIONS_OF_CELLS = {"kinds", "missing", "missing_in", "not_missing", "decimal", "day_first", "merge_labels"}
_OPTIONS_BY_COLUMN = ("kinds", "missing_in")
_OPTIONS_OF_PARTS = ("member", "sheet")


@dataclass(frozen=True, eq=False)
class Upload:
    """A visitor's bytes, and the options of `read_table` that they chose."""

    name: str
    content: bytes = field(repr=False)
    options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def scope(self) -> Scope:
        return Scope(digest(self.name, self.fingerprint, self.options), private=True)

    @property
    def part(self) -> dict[str, Any]:
        """Those of the options that name a file in an archive, or a sheet."""
        return {name: self.options[name] for name in _OPTIONS_OF_PARTS if name in self.options}

    def renamed_if(self, is_taken: Callable[[str], bool]) -> "Upload":
        """The file under its own name, or else numbered as a browser would: 'sales (2).csv'."""
        path, name, numbers = PurePath(self.name), self.name, count(2)
        while is_taken(name):
            name = f"{path.stem} ({next(numbers)}){path.suffix}"
        return replace(self, name=name)


@dataclass(frozen=True, eq=False)
class Source:
    """A table, and the Python expression that gives it.

    `scope` covers every cell. `rows_key` changes only if the row numbers may mean other rows.
    """

    table: Table
    scope: Scope
    code: str
    rows_key: str
    upload: Upload | None = None

    @property
    def identity(self) -> Scope:
        """The scope of a control that should outlast every change but that to another table."""
        return Scope(digest(self.table.name, self.part, self.scope.private), self.scope.private)

    @property
    def part(self) -> dict[str, Any]:
        """Which file of an archive and which sheet this is, whether chosen or guessed."""
        return {name: self.table.read_as[name] for name in _OPTIONS_OF_PARTS if name in self.table.read_as}

    @property
    def rows_scope(self) -> Scope:
        """The scope of a control that holds a row's number."""
        return Scope(self.rows_key, self.scope.private)

    @property
    def fingerprint(self) -> str:
        """The same for every reading of one file."""
        return self.upload.fingerprint if self.upload else self.rows_key

    @property
    def bytes_held(self) -> int:
        """An upload is held as bytes and as written cells, and its frame as it was typed and as it was selected."""
        if self.upload is None:
            return 0
        return 2 * len(self.upload.content) + 2 * int(self.table.frame.memory_usage().sum())

    def with_kinds_of(self, other: "Source") -> "Source":
        """This upload read again, with the kinds and missing marks that were set for like-named columns of another."""
        if self.upload is None or other.upload is None:
            return self
        options = {}
        for option in _OPTIONS_BY_COLUMN:
            given = other.upload.options.get(option, {})
            if shared := {name: value for name, value in given.items() if name in self.table.frame}:
                options[option] = shared
        if not options:
            return self
        try:
            return read_upload(replace(self.upload, options=options | self.upload.options))
        except InputError as refusal:
            note = f"The kinds that you set for the earlier table do not fit this one, so they are guessed. {refusal}"
            return replace(self, table=replace(self.table, notes=[note, *self.table.notes]))


@cache
def built_in_source(name: str) -> Source:
    return Source(load_dataset(name), Scope(name, private=False), f"cc.load_dataset({name!r})", name)


def read_upload(upload: Upload) -> Source:
    table = read_table(upload.content, name=upload.name, **upload.options)
    arguments = ", ".join([repr(upload.name), *(f"{name}={value!r}" for name, value in upload.options.items())])
    layout = {name: value for name, value in upload.options.items() if name not in _OPTIONS_OF_CELLS}
    layout |= {name: table.read_as.get(name) for name in _OPTIONS_OF_PARTS}  # The same, whether chosen or guessed.
    scope = Scope(digest(upload.fingerprint, arguments), private=True)
    rows_key = digest(upload.fingerprint, sorted(layout.items()), len(table.frame))
    return Source(table, scope, f"cc.read_table({arguments})", rows_key, upload)


@dataclass(frozen=True, eq=False)
class Selection:
    """The cases of a table, which need no outcome. `code` is Python that defines `cases`.

    The cases are settled. `group` and `time` name the columns that give those, whether chosen or noticed, and
    `is_refused` says that the visitor wants one of them not to be noticed.
    """

    source: Source
    cases: Cases
    group: str | None
    time: str | None
    is_refused: bool
    scope: Scope
    code: str

    @property
    def table(self) -> Table:
        return self.source.table

    @property
    def X(self) -> pd.DataFrame:
        return self.cases.X

    @property
    def notes(self) -> list[str]:
        return self.for_a_page([*self.table.notes, *self.cases.notes])

    def for_a_page(self, notes: Iterable[str]) -> list[str]:
        """The library's notes, in which a noticed meaning is undone on Data and not by an argument or a flag."""
        meanings = self.cases.meanings
        plain = [f"{meanings[name].describe(name)} You can undo this on the Data page." for name in meanings.noticed]
        reworded = dict(zip(meanings.notes, plain, strict=True))
        return [reworded.get(note, note) for note in notes]

    def captions(self, index: pd.Index) -> dict[str, list[str]]:
        """By column, what tells a person which rows these are: the table's identifier, and a text that is a feature."""
        text = next((name for name in self.X if name in self.table.texts), None)
        names = dict.fromkeys(name for name in (identifier_of(self.table), text) if name is not None)
        return {name: [cell_text(cell) for cell in self.table.frame[name].loc[index]] for name in names}

    def identified(self, figures: pd.DataFrame) -> pd.DataFrame:
        """Figures under the table's index, with its identifier, if it has one, after their first column."""
        if (name := identifier_of(self.table)) is None:
            return figures
        listed = figures.copy(deep=False)
        title = f"{name} (table)" if name in figures else name
        listed.insert(1, title, self.table.written[name].loc[figures.index])
        return listed

    def file_name(self, ending: str) -> str:
        """The name of a download that is made from the table."""
        return f"{PurePath(self.table.name).stem}-{ending}"

    def structure_code(self, cases: str = "cases") -> str:
        """The last arguments of a Python call on X and y: the groups, the time and the meanings, if there are any."""
        parts = {"groups": self.cases.groups, "time": self.cases.time}
        code = ""
        if self.is_refused or any(part is not None for part in parts.values()):
            code = "".join(f", {name}={False if part is None else f'{cases}.{name}'}" for name, part in parts.items())
        if self.cases.meanings or "meanings=" in self.code:
            code += f", meanings={cases}.meanings"
        return code

    def sample(self, most: int) -> Cases:
        """At most this many cases; the last note says so if they are a sample."""
        if len(self.cases) <= most:
            return self.cases
        return computed(lambda whole, most: sample_cases(whole.cases, most), self, most, doing="Drawing a sample")

    def sample_note(self, most: int) -> str:
        return self.sample(most).notes[-1] if len(self.cases) > most else ""

    def sample_code(self, most: int) -> str:
        """A Python expression for the sample."""
        return f"cc.sample_cases(cases, {most})" if len(self.cases) > most else "cases"


@dataclass(frozen=True, eq=False)
class Data(Selection):
    """A selection with an outcome."""

    target: str

    @cached_property
    def classes(self) -> list[Any]:
        """All of the table's classes, to give each the same colour everywhere. Empty for a numeric outcome."""
        return [] if is_numeric(self.cases.outcome) else self.cases.y.unique().tolist()


def select(source: Source, choices: Choices) -> Selection:
    """Apply the choices. With an outcome, the result is a `Data`."""
    table, target = source.table, choices.target
    if choices.left_out and not choices.features(table):
        raise InputError("No column is left to compare rows by. Choose at least one under Features, in the sidebar.")
    given: dict[str, Any] = {
        "features": choices.unusual_features(table),
        "outcome": None if target is None else choices.comparison.outcome(table.frame[target]),
        "groups": choices.group,
        "time": np.arange(len(table.frame)) if choices.time == ROW_ORDER else choices.time,
    }
    given = {name: value for name, value in given.items() if value is not None}
    waiting = []
    if choices.meanings:  # A meaning waits while its column is no feature, or is read in a way that does not suit it.
        fitting = fitting_meanings(select_cases(table, target, **given, meanings=False).X, choices.meanings)
        waiting = [name for name, meaning in choices.meanings.items() if meaning and name not in fitting]
        given |= {"meanings": fitting} if fitting else {}
    arguments = ", ".join([repr(target), *(f"{name}={in_python(value)}" for name, value in given.items())])
    imports = "import coat_core as cc\n" + "import pandas as pd\n" * isinstance(given.get("outcome"), pd.DataFrame)
    code = f"{imports}\ntable = {source.code}\ncases = cc.select_cases(table, {arguments})"
    cases = settle(select_cases(table, target, **given))
    if waiting:
        cases.notes.append(f"The meaning that you gave {listed(waiting, 4)} does not fit now, so it is not used.")
    if cases.hints or cases.copies is not None:
        code += "\ncases = cc.settle(cases)"
    group, time = choices.group or None, choices.time or None
    for hint in cases.hints:
        if hint.kind == "groups":
            group = hint.column
        elif cases.time is not None:
            time = ROW_ORDER if hint.column is None else hint.column
    parts = source, cases, group, time, False in (choices.group, choices.time), source.scope.narrowed(code), code
    return Selection(*parts) if target is None else Data(*parts, target)


def in_python(value: Any) -> str:
    if isinstance(value, dict):
        entries = (f"{name!r}: {'None' if meaning is None else f'cc.{meaning!r}'}" for name, meaning in value.items())
        return f"{{{', '.join(entries)}}}"
    if isinstance(value, pd.DataFrame):
        return f"pd.DataFrame({value.to_numpy().tolist()!r}, index={list(value)!r}, columns={list(value)!r})"
    return f"range({len(value)})" if isinstance(value, np.ndarray) else repr(value)
