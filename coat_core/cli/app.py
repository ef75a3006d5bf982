"""`coat app`: start the dashboard from any folder."""

import argparse
from pathlib import Path
from typing import Any

from coat_core.cli.terminal import note
from coat_core.errors import InputError

_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "app",
        help="open the dashboard",
        description="Start the dashboard. It answers only on this machine unless you give --host.",
    )
    parser.add_argument("--port", type=int, metavar="N", help="default: 8501, or the next one that is free")
    parser.add_argument(
        "--host",
        metavar="NAME",
        help="serve a class: this machine's name or address on the network. Anyone who can reach it can use it",
    )
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from streamlit.web import cli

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
