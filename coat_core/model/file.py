"""The model file: a zip archive of `model.json` and `cases.parquet`. Loading it runs no code from the file.

docs/model.md describes its fields.
"""

import io
import json
import logging
import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

from coat_core.errors import InputError, counted
from coat_core.fields import Field
from coat_core.files import Source, read_limited, write_file
from coat_core.model.base import CoATModel
from coat_core.model.estimators import CoATClassifier, CoATRegressor
from coat_core.model.record import model_from_record, model_record
from coat_core.model.stored_cases import cases_bytes

FORMAT = "coat-model"
VERSION = 1
SUFFIX = ".coat"
_RECORD, _CASES = "model.json", "cases.parquet"
_ZIP_START = b"PK\x03\x04"
_MOST_BYTES = {_RECORD: 200_000_000, _CASES: 1_000_000_000}
_FIXED_DATE = (1980, 1, 1, 0, 0, 0)  # So that the same model gives the same bytes.


def save_model(model: Any, path: str | os.PathLike[str]) -> None:
    """Save a fitted model as one file, which every later release reads. The file holds the training rows.

    Parameters
    ----------
    model : CoATClassifier, CoATRegressor or Advice
    path : path
        By custom it ends in .coat.

    Examples
    --------
    >>> cc.save_model(cc.CoATClassifier("gower").fit([[1], [2], [8], [9]], list("aabb")), "sizes.coat")
    >>> cc.load_model("sizes.coat").predict([[7]]).tolist()
    ['b']
    """
    model = getattr(model, "model", model)
    write_file(path, model_bytes(model))
    logging.getLogger("coat_core").warning("%s %s", os.fspath(path), holds_rows(model))


def holds_rows(model: CoATModel) -> str:
    """Words that follow the file's name."""
    rows = counted(len(model.predictor_.cases), "row")
    return f"holds the table's {rows}, since they are the model's cases. Share it as you would share the table."


def model_bytes(model: Any) -> bytes:
    if not isinstance(model, CoATModel):
        raise InputError(f"A model file holds a CoATClassifier or a CoATRegressor, not a {type(model).__name__}.")
    if not hasattr(model, "predictor_"):
        raise InputError(f"Fit the {type(model).__name__} before saving it.")
    record = {"format": FORMAT, "version": VERSION} | model_record(model)
    members = {
        _RECORD: json.dumps(record, allow_nan=False).encode(),
        _CASES: cases_bytes(model.predictor_.cases),
    }
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            if len(member) > _MOST_BYTES[name]:
                raise InputError(f"The model is too large to save: {_too_large(name)} Train it on a sample.")
            compression = zipfile.ZIP_DEFLATED if name == _RECORD else zipfile.ZIP_STORED  # Parquet is compressed.
            archive.writestr(zipfile.ZipInfo(name, _FIXED_DATE), member, compression)
    return content.getvalue()


def is_model_file(path: str) -> bool:
    """Whether a command should take this file for a model, by its name or by its first member."""
    try:
        with Path(path).open("rb") as file:
            start = file.read(30 + len(_RECORD)) if Path(path).is_file() else b""
    except (OSError, ValueError):
        start = b""
    return path.lower().endswith(SUFFIX) or (start.startswith(_ZIP_START) and start.endswith(_RECORD.encode()))


def load_model(source: Source) -> CoATClassifier | CoATRegressor:
    """Load a saved model. It needs nothing else, and answers exactly as it did when it was saved.

    Parameters
    ----------
    source : path, bytes or open file
        A file from `save_model`, of this release or an earlier one.

    Returns
    -------
    CoATClassifier or CoATRegressor

    Examples
    --------
    >>> cc.save_model(cc.CoATRegressor("gower", k=1).fit([[1], [2], [8]], [10, 20, 80]), "sizes.coat")
    >>> cc.load_model("sizes.coat").predict([[7]]).tolist()
    [80.0]
    """
    name, content = read_limited(source, sum(_MOST_BYTES.values()), "model file")
    if not (isinstance(content, bytes | bytearray) and content.startswith(_ZIP_START)):
        raise InputError(f"{name} is not a model file. Make one with `coat advise --save-model`, or `save_model`.")
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        record = json.loads(_member(archive, _RECORD, name))
        _check_format(record, name)
        cases = _member(archive, _CASES, name)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, OSError, RuntimeError):  # RecursionError is one too.
        raise InputError(f"{name} is damaged or incomplete. Copy it again, or save the model again.") from None
    try:
        return model_from_record(Field(record), cases)
    except InputError as error:
        raise InputError(f"{name} is damaged: {error} Save the model again.") from None


def _member(archive: zipfile.ZipFile, member: str, name: str) -> bytes:
    if member not in archive.namelist():
        raise InputError(f"{name} is not a model file: it lacks {member}.")
    info = archive.getinfo(member)
    if info.file_size > _MOST_BYTES[member]:
        raise InputError(f"{name} is too large to be a model: {_too_large(member)}")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(info) as file:
        return file.read(info.file_size + 1)  # With a size, no more than that is ever unpacked.


def _too_large(member: str) -> str:
    return f"its {member} is over the limit of {_MOST_BYTES[member] // 10**6:,} MB."


def _check_format(record: Any, name: str) -> None:
    if not isinstance(record, dict) or record.get("format") != FORMAT:
        raise InputError(f"{name} is not a model file. Make one with `coat advise --save-model`, or `save_model`.")
    version = record.get("version")
    if type(version) is not int or version < 1:
        raise InputError(f"{name} is damaged: it has no version. Save the model again.")
    if version > VERSION:
        raise InputError(
            f"{name} is in version {version} of the model format, and this release reads up to version {VERSION}. "
            "Upgrade CoAT Explorer."
        )
