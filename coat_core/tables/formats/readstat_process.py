"""Run as a script by statistical.py: a Stata, SPSS or SAS file on standard input, and JSON on standard output.

The first line gives the table's size, or a refusal. Each further line is one column.
"""

import io
import json
import re
import sys
from functools import partial
from typing import Any

import pyreadstat


def main() -> None:
    request, data = json.loads(sys.argv[1]), sys.stdin.buffer.read()
    read = partial(getattr(pyreadstat, request["reader"]), output_format="dict", **request["options"])
    missing = {}
    try:
        columns, about = read(io.BytesIO(data), disable_datetime_conversion=True)
        if request["reader"] == "read_sav":  # Only this second reading lists the codes that are declared missing.
            missing = read(io.BytesIO(data), metadataonly=True, user_missing=True)[1].missing_ranges
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if not re.search("encoding|decode|character set", str(error)):
            return  # Printing nothing says that the library rejected the file.
        print(json.dumps("The file's text is not in the expected encoding. Set the encoding option, such as cp1252."))
        return
    print(json.dumps({"rows": max(map(len, columns.values()), default=0), "columns": len(columns)}))
    for name, values in columns.items():
        labels = about.variable_value_labels.get(name, {})
        column = {
            "name": name,
            "values": values,
            "labels": [(code, label) for code, label in labels.items() if not _is_in(code, missing.get(name, []))],
            "type": about.readstat_variable_types[name],
            "format": about.original_variable_types.get(name) or "",
            "is_ordinal": about.variable_measure.get(name) == "ordinal",
        }
        print(json.dumps(column, default=str))


def _is_in(code: Any, ranges: list[dict[str, Any]]) -> bool:
    return any(type(code) is type(span["lo"]) and span["lo"] <= code <= span["hi"] for span in ranges)


if __name__ == "__main__":
    main()
