"""Run a compiled reader in a process of its own.

A damaged file can make such a library crash, or ask for all the memory. That must not end the dashboard.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from coat_core.errors import InputError

_SECONDS = 600


def run_isolated(script: str, request: dict[str, Any], data: bytes) -> Iterator[Any]:
    """Run a script of this folder on `data`, and give the JSON value in each line that it prints.

    A script refuses a file by printing a JSON text as its first line, or by printing nothing if its library rejects
    the file. Any exception that escapes from a script is our own fault, and the message says so.
    """
    command = [sys.executable, "-P", str(Path(__file__).with_name(script)), json.dumps(request, default=str)]
    # Each thread of NumPy's would reserve memory, which counts against the cap.
    environment, pipe = os.environ | {"OPENBLAS_NUM_THREADS": "1"}, subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=environment) as process:
        try:
            _cap_memory(process.pid, min(1_000_000_000 + 100 * len(data), 8_000_000_000))
            output, errors = process.communicate(data, _SECONDS)
        except subprocess.TimeoutExpired:
            raise InputError("The file takes too long to read. Save its table as CSV.") from None
        finally:
            process.kill()
    if process.returncode and (b"memory allocation" in errors or b"MemoryError" in errors):
        raise InputError(
            "Reading it takes more memory than the limit, perhaps because of a stray cell far from the table. "
            "Save the table alone, or as CSV."
        )
    if b"ModuleNotFoundError" in errors:
        raise InputError(f"A package that reads this format is not installed ({errors.splitlines()[-1].decode()}).")
    # Python exits with 1 after an exception. A crash or a Rust panic is how a compiled library meets a damaged file.
    if process.returncode == 1 and b"PanicException" not in errors:
        cause = errors.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(
            f"CoAT Explorer's reader for this format failed ({cause}). That is a fault of the program, and your file "
            "may well be fine. Please report it, and meanwhile save the table as CSV."
        )
    if process.returncode or not output:
        raise InputError("The file is damaged or cut short, or holds no table. Download or save it again.")
    if output.startswith(b'"'):
        raise InputError(json.loads(output))
    return map(json.loads, output.splitlines())


def _cap_memory(process: int, size: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError, OSError):  # A lower cap may already be in force.
            resource.prlimit(process, resource.RLIMIT_CORE, (0, 0))
            resource.prlimit(process, resource.RLIMIT_AS, (size, size))
