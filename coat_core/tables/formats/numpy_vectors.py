"""NumPy's .npy and .npz files. They hold no table, but the vectors of a table's rows."""

import io
import zipfile
from pathlib import PurePath
from tokenize import TokenError

import numpy as np

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.source import DAMAGE, Source, read_bytes, source_name
from coat_core.tables.vectors import as_floats

# NumPy parses a file's header as Python text, and reserves whatever size the header states.
_FAULTS: tuple[type[Exception], ...] = (*DAMAGE, SyntaxError, TokenError, MemoryError)


def read_vectors(source: Source, name: str | None = None) -> dict[str, np.ndarray]:
    """Read a .npy or .npz file of vectors, with one row a case. Pickles are never loaded.

    Parameters
    ----------
    source : path, bytes or open file
    name : str, optional
        What messages and the result call the file.

    Returns
    -------
    dict
        Each matrix of numbers, under the file's name without its ending. If a .npz file has several, their names are
        "file:key". Its other arrays, such as labels, are passed over.

    Examples
    --------
    >>> np.save("glove.npy", np.eye(3, 2))
    >>> cc.read_vectors("glove.npy")["glove"].shape
    (3, 2)
    """
    name = name or source_name(source)
    try:
        matrices = _matrices(read_bytes(source)[0])
    except InputError as error:
        raise InputError(f"Cannot read {name!r}. {error}") from None
    stem = PurePath(name).stem
    return {stem if len(matrices) == 1 else f"{stem}:{key}": matrix for key, matrix in matrices.items()}


def _matrices(data: bytes) -> dict[str, np.ndarray]:
    if not data.startswith((b"\x93NUMPY", b"PK")):
        raise InputError("This is no .npy or .npz file. Save the vectors with numpy.save.")
    try:
        if data.startswith(b"PK"):
            entries = zipfile.ZipFile(io.BytesIO(data)).infolist()
            limits.check_bytes(sum(entry.file_size for entry in entries), unpacked=True)
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
    except InputError:
        raise
    except _FAULTS as error:
        if "pickle" in str(error):
            raise InputError(
                "It holds Python objects, which are never loaded because they can run code. Save a matrix of "
                "numbers, as in numpy.save(path, numpy.stack(vectors).astype('float32'))."
            ) from None
        raise InputError("The file is damaged or cut short. Save it again.") from None
    matrices = {
        key: as_floats(array)
        for key, array in arrays.items()
        if np.ndim(array) == 2 and array.size and array.dtype.kind in "fiub"
    }
    if not matrices:
        shapes = ", ".join(str(np.shape(array)) for array in list(arrays.values())[:5])
        raise InputError(f"It should hold a matrix of numbers with one row a case, but holds the shape {shapes or ()}.")
    for matrix in matrices.values():
        if len(faulty := np.flatnonzero(~np.isfinite(matrix).all(axis=1))):
            raise InputError(f"Row {faulty[0] + 1} has a missing or infinite number. Compute that vector again.")
    return matrices
