"""`coat paper`: reproduce the CoAT paper's four figures."""

import argparse
from pathlib import Path
from typing import Any

from coat_core.cli.terminal import literal, progress_bar
from coat_core.errors import InputError
from coat_core.files import check_writable, write_file


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "paper",
        help="reproduce the CoAT paper's figures",
        description="Run the three experiments of Badra, Lesot, Barakat and Marsala (2022). Write their four figures "
        "to paper.html, which opens offline, and each figure's numbers to a CSV file.",
        epilog="Example: coat paper results",
    )
    parser.add_argument("folder", metavar="FOLDER", help="where to write; it is made if it does not exist")
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="the seed of the samples; default: 0")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from coat_core.experiments.paper import reproduce_paper
    from coat_core.figures.paper import paper_html
    from coat_core.tables.export import to_csv

    if args.seed < 0:
        raise InputError(f"The seed must be 0 or more, not {args.seed}.")
    folder = Path(args.folder)
    _make_folder(folder)
    check_writable(folder / "paper.html")
    with progress_bar("Running the experiments") as progress:
        results = reproduce_paper(seed=args.seed, progress=progress)
    tables = {f"{name}.csv": to_csv(frame) for name, frame in results.tables().items()}
    for name, text in {"paper.html": paper_html(results), **tables}.items():
        write_file(folder / name, text)
    for number, finding in results.findings().items():
        print(f"Figure {number}. {finding}")
    print(literal(f"Open {folder / 'paper.html'}. The numbers are beside it, in {', '.join(tables)}."))


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write in the folder {str(folder)!r}: {error.strerror}.") from None
