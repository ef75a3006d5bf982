"""Weka's ARFF files, dense and sparse. SciPy's reader takes neither strings nor sparse rows."""

import re
from collections.abc import Iterator

import numpy as np

from coat_core.errors import InputError
from coat_core.tables import limits
from coat_core.tables.grid import Grid, Plan, text_columns
from coat_core.tables.options import Reading

ARFF_START = rb"(?i)(?:\s*+%.*+)*+\s*@(?:relation|attribute)\s"
_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_CELL = re.compile(rf"[ ]*+({_QUOTED}|[^,\t]*+)[ ]*+(?:[,\t]\s*|$|(?=%))")
_SPARSE_CELL = re.compile(rf"(?<!\d)(\d{{1,9}})\s+({_QUOTED}|[^,}}]*)")


def read_arff(text: bytes, reading: Reading) -> Grid:
    limits.check_shape(text.count(b"\n") - limits.MAX_COLUMNS, 1)
    lines = ((number, line.strip()) for number, line in enumerate(text.decode().split("\n"), 1))
    content = ((number, line) for number, line in lines if line and not line.startswith("%"))
    names, declared = _attributes(content)
    limits.check_shape(text.count(b"\n") - len(names), len(names))
    # A sparse row leaves out zeros, and a nominal attribute's zero is its first label.
    zeros = [(declared.get(at, Plan()).labels or ["0"])[0] for at in range(len(names))]
    numbers: list[int] = []
    ragged: dict[int, list[str]] = {}

    def rows() -> Iterator[list[str]]:
        for number, line in content:
            cells = _sparse_cells(line, zeros, number) if line.startswith("{") else _cells(line)
            if len(cells) == len(names) + 1 and re.fullmatch(r"\{[\d. ]+\}", cells[-1]):
                raise InputError(f"Line {number} gives its row a weight, which is not supported. Remove the weights.")
            if len(cells) == 1 < len(names):
                cells = [_unquoted(cell) for cell in re.findall(rf"{_QUOTED}|\S+", line)]
            if len(cells) != len(names):
                ragged[number] = cells
            numbers.append(number)
            yield cells

    columns = text_columns(rows(), len(names))
    return Grid(columns, np.array(numbers, int), ragged=ragged, names=names, declared=declared)


def _attributes(content: Iterator[tuple[int, str]]) -> tuple[list[str], dict[int, Plan]]:
    names: list[str] = []
    declared: dict[int, Plan] = {}
    for number, line in content:
        if line.lower().startswith("@data") and names:
            return names, declared
        if match := _ATTRIBUTE.match(line):
            kind = [match[2]]
            while kind[0].startswith("{") and "}" not in kind[-1]:
                kind.append(next(content, (0, "}"))[1])
            if kind[0].lower().startswith("relational"):
                raise InputError(f"Line {number} declares a table within the table, which is not supported.")
            if kind[0].startswith("{"):
                labels = [cell for cell in _cells(" ".join(kind)[1:].rpartition("}")[0]) if cell]
                declared[len(names)] = Plan("categorical", labels=labels, declared=True)
            names.append(_unquoted(match[1]))
        elif not line.lower().startswith(("@relation", "@input", "@output")):
            raise InputError(f"Line {number} of this ARFF file should be an @attribute, or @data after them.")
    raise InputError("This ARFF file has no @data line.")


def _cells(line: str) -> list[str]:
    if not re.search("['\"\t%]", line):
        return ["" if cell == "?" else cell for cell in map(str.strip, line.split(","))]
    cells, position = [], 0
    while position < len(line) and (match := _CELL.match(line, position)):
        bare = match[1] if match[1].startswith(("'", '"')) else match[1].partition(" %")[0]
        cells.append("" if bare.strip() == "?" else _unquoted(bare))
        position = match.end()
        if bare != match[1] or line.startswith("%", position):
            break
    return cells


def _sparse_cells(line: str, zeros: list[str], number: int) -> list[str]:
    cells = zeros.copy()
    for position, cell in _SPARSE_CELL.findall(line):
        if float(position) >= len(cells):  # `int` refuses thousands of digits.
            raise InputError(f"Line {number} sets attribute {position}, but only {len(cells)} are declared.")
        cells[int(float(position))] = "" if cell.strip() == "?" else _unquoted(cell)
    return cells


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    if len(cell) < 2 or cell[0] not in "'\"" or cell[-1] != cell[0]:
        return cell
    return re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t"}.get(match[1], match[1]), cell[1:-1]).strip()
