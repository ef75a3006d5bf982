"""`coat app`: start the dashboard from any folder."""

import argparse
import socket
from pathlib import Path

from streamlit.web import cli

from coat_core.cli.terminal import note
from coat_core.errors import InputError

_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
_EVERY_ADDRESS = ("0.0.0.0", "::")
# Long enough for a phone that locks during a lesson. Other people's uploads should not stay for days.
_SECONDS_TO_KEEP_A_GUEST = 30 * 60


def run(args: argparse.Namespace) -> None:
    flags = []
    if args.port is not None:
        if not 0 < args.port < 65536:
            raise InputError(f"--port must be from 1 to 65535, not {args.port}.")
        flags.append(f"--server.port={args.port}")
    if args.host:
        flags += _host_flags(args.host)
    if args.no_browser:
        flags.append("--server.headless=true")
    cli.main(["run", str(_script()), *flags], prog_name="streamlit")


def _host_flags(host: str) -> list[str]:
    # With every address, visitors may know this machine by any name, such as that of a container's host.
    allowed, own_name = ("*", "localhost") if host in _EVERY_ADDRESS else (host, host)
    flags = [f"--server.address={host}", f"--server.allowedHosts={allowed}", f"--browser.serverAddress={own_name}"]
    if host in _THIS_MACHINE:
        return flags
    where = f"every address of this machine, {socket.gethostname()}," if host in _EVERY_ADDRESS else host
    note(f"Serving on {where} with no password and no encryption: use it on a network that you trust.")
    return [*flags, f"--server.disconnectedSessionTTL={_SECONDS_TO_KEEP_A_GUEST}"]


def _script() -> Path:
    """A wheel holds the dashboard inside the package; a checkout has it beside the package."""
    package = Path(__file__).parents[1]
    packaged = package / "_app" / "app.py"
    return packaged if packaged.exists() else package.parent / "app.py"
