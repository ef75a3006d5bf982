"""`coat paper`: reproduce the CoAT paper's four figures."""

import argparse
from pathlib import Path

from coat_core.cases.splits import checked_seed
from coat_core.cli.terminal import literal, progress_bar
from coat_core.errors import InputError
from coat_core.experiments.paper import reproduce_paper
from coat_core.figures.paper import paper_html
from coat_core.files import check_writable, write_file
from coat_core.tables.export import to_csv


def run(args: argparse.Namespace) -> None:
    checked_seed(args.seed)
    folder = Path(args.folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write in the folder {str(folder)!r}: {error.strerror}.") from None
    check_writable(folder / "paper.html")
    with progress_bar("Running the experiments") as progress:
        results = reproduce_paper(seed=args.seed, progress=progress)
    tables = {f"{name}.csv": to_csv(frame) for name, frame in results.tables().items()}
    for name, text in {"paper.html": paper_html(results), **tables}.items():
        write_file(folder / name, text)
    for number, finding in results.findings().items():
        print(f"Figure {number}. {finding}")
    print(literal(f"Open {folder / 'paper.html'}. The numbers are beside it, in {', '.join(tables)}."))
