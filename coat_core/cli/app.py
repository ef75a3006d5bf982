"""`coat app`: start the dashboard from any folder."""

import argparse
from pathlib import Path

from streamlit.web import cli

from coat_core.cli.terminal import note
from coat_core.errors import InputError

_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")


def run(args: argparse.Namespace) -> None:
    flags = []
    if args.port is not None:
        if not 0 < args.port < 65536:
            raise InputError(f"--port must be from 1 to 65535, not {args.port}.")
        flags.append(f"--server.port={args.port}")
    if args.host:
        flags += [
            f"--{option}={args.host}" for option in ("server.address", "server.allowedHosts", "browser.serverAddress")
        ]
        if args.host not in _THIS_MACHINE:
            note(f"Serving on {args.host} with no password and no encryption: use it on a network that you trust.")
    if args.no_browser:
        flags.append("--server.headless=true")
    cli.main(["run", str(_script()), *flags], prog_name="streamlit")


def _script() -> Path:
    """A wheel holds the dashboard inside the package; a checkout has it beside the package."""
    package = Path(__file__).parents[1]
    packaged = package / "_app" / "app.py"
    return packaged if packaged.exists() else package.parent / "app.py"
