"""`coat app --host`."""

import sys
from urllib.parse import urlparse

from websockets.sync.client import connect

from benchmarks.serving import serve

# The command as it is, except that it listens on the loopback address alone: the last flag holds.
ON_LOOPBACK = """
import sys
from streamlit.web import cli
from coat_core.cli import main

run = cli.main
cli.main = lambda arguments, **options: run([*arguments, "--server.address=127.0.0.1"], **options)
main(sys.argv[1:])
"""


def test_every_address_lets_visitors_in():
    with serve([sys.executable, "-c", ON_LOOPBACK, "app", "--host", "0.0.0.0", "--no-browser", "--port"]) as server:
        stream = f"ws://{urlparse(server.address).netloc}/_stcore/stream"
        with connect(stream, origin=server.address, proxy=None, open_timeout=90) as visitor:
            assert visitor.ping().wait(90)
