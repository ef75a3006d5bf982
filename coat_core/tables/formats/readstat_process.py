"""Run as a script by statistical.py: a Stata, SPSS or SAS file on standard input, and JSON on standard output.

The first line gives the table's size, or a refusal. Each further line is one column.
"""

import io
import json
import re
import sys

import pyreadstat


def main() -> None:
    request, data = json.loads(sys.argv[1]), sys.stdin.buffer.read()
    read = getattr(pyreadstat, request["reader"])
    try:
        columns, about = read(io.BytesIO(data), output_format="dict", **request["options"])
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        if not re.search("encoding|decode|character set", str(error)):
            return  # Printing nothing says that the library rejected the file.
        print(json.dumps("The file's text is not in the expected encoding. Set the encoding option, such as cp1252."))
        return
    print(json.dumps({"rows": max(map(len, columns.values()), default=0), "columns": len(columns)}))
    for name, values in columns.items():
        labels = list(about.variable_value_labels.get(name, {}).items())
        column = {"name": name, "values": values, "labels": labels, "type": about.readstat_variable_types[name]}
        print(json.dumps(column, default=str))


if __name__ == "__main__":
    main()
