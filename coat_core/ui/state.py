"""The visitor's data: what was uploaded, how it is read, and the cases chosen from it."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

import streamlit as st

from coat_core.cases.cases import Cases
from coat_core.cases.sampling import sample_cases
from coat_core.errors import InputError
from coat_core.tables import Table, read_table
from coat_core.tables.datasets import load_dataset
from coat_core.ui.cache import Scope, forget_private_results, remember


@dataclass(frozen=True, eq=False)
class Upload:
    """A visitor's bytes, and the options of `read_table` that they chose."""

    name: str
    content: bytes = field(repr=False)
    options: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Source:
    """A table, and the Python expression that gives it."""

    table: Table
    scope: Scope
    code: str


@dataclass(frozen=True, eq=False)
class Data:
    """The sidebar's choice. `scope` covers the table and the choice. `code` is Python that defines `cases`."""

    table: Table
    cases: Cases
    target: str
    scope: Scope
    code: str

    @property
    def notes(self) -> list[str]:
        return [*self.table.notes, *self.cases.notes]

    @cached_property
    def classes(self) -> list[Any]:
        """All of the table's classes, to give each the same colour everywhere. Empty for a numeric outcome."""
        return [] if self.cases.outcome in ("numeric", "relative") else self.cases.y.unique().tolist()

    def sample(self, most: int) -> Cases:
        """At most this many cases; the last note says so if they are a sample."""
        return remember(self.scope, ("sample", most), lambda _: sample_cases(self.cases, most), "Drawing a sample")


def current_data() -> Data:
    """The last choice that was good."""
    if "_data" not in st.session_state:
        raise InputError("Choose another outcome or other features in the sidebar.")
    data: Data = st.session_state["_data"]
    return data


def current_source() -> Source:
    """The table that the sidebar shows, even if its outcome or features were refused."""
    source: Source = st.session_state["_source"]
    return source


def current_upload() -> Upload | None:
    """The latest upload, even if it was refused; None while a built-in data set is chosen."""
    return st.session_state.get("_upload")


def upload_refusal() -> str | None:
    return st.session_state.get("_upload_refusal")


def uploaded_source() -> Source | None:
    """The last upload that could be read."""
    return st.session_state.get("_uploaded_source")


def set_upload(upload: Upload | None) -> None:
    """Take a new upload, which the sidebar reads on the next run; or, with None, go back to built-in data."""
    st.session_state.update(_upload=upload, _upload_unread=upload is not None, _upload_refusal=None)
    if upload is None:
        st.session_state["_uploaded_source"] = None
        forget_private_results()


def set_reading_options(options: dict[str, Any]) -> None:
    """Read the upload again with these options. Call it from a widget's callback, or follow it with `st.rerun`."""
    if upload := current_upload():
        set_upload(replace(upload, options=options))


def read_new_upload() -> None:
    """Read an upload that is waiting. If it is refused, the last good table stays."""
    if not (upload := current_upload()) or not st.session_state["_upload_unread"]:
        return
    try:
        with st.spinner("Reading your table…"):
            table = read_table(upload.content, name=upload.name, **upload.options)
    except InputError as refusal:
        st.session_state["_upload_refusal"] = str(refusal)
    else:
        arguments = ", ".join([repr(upload.name), *(f"{name}={value!r}" for name, value in upload.options.items())])
        scope = Scope(digest(hashlib.sha256(upload.content).digest(), arguments), private=True)
        st.session_state["_uploaded_source"] = Source(table, scope, f"cc.read_table({arguments})")
        forget_private_results()
    st.session_state["_upload_unread"] = False


@cache
def built_in_source(name: str) -> Source:
    return Source(load_dataset(name), Scope(name, private=False), f"cc.load_dataset({name!r})")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
