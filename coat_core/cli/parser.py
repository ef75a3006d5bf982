"""Each command's help and flags. Nothing heavy is imported here, so help is instant."""

import argparse
from argparse import ArgumentParser
from typing import Any

from coat_core import __version__
from coat_core.cli import flags


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="coat",
        description="Which notion of 'similar' fits your data, how hard is it, and where does it break?",
        epilog="Start with `coat app`, or `coat advise FILE --target COLUMN`. `coat COMMAND --help` explains each.",
    )
    parser.add_argument("--version", action="version", version=f"coat {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for add_command in (
        _app,
        _advise,
        _rank,
        _inspect,
        _profile,
        _predict,
        _similar,
        _prune,
        _suspects,
        _learn,
        _report,
        _paper,
    ):
        add_command(commands)
    for name, command in commands.choices.items():
        if name not in ("app", "paper"):
            flags.add_reading_options(command)
        if name not in ("app", "paper", "rank"):  # A ranking compares the files with each other.
            flags.add_vectors(command, has_new_rows=name in ("predict", "similar"))
    return parser


def _app(commands: Any) -> None:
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


def _advise(commands: Any) -> None:
    parser = commands.add_parser(
        "advise",
        help="find the measure to use on a table",
        description="Find the measure whose nearest neighbours best predict new rows, among stock and learned ones, "
        "and say how well it does on rows that neither fitted nor chose it.",
        epilog="Example: coat advise visits.csv --target diagnosis --save-model visits.coat",
        usage="coat advise FILE --target COLUMN [options]",
    )
    flags.add_file(parser)
    parser.add_argument("--output", metavar="MEASURE.json", help="save the advised measure, for `--measure` elsewhere")
    about = "save the model, for `coat predict`; the file holds the table's rows"
    parser.add_argument("--save-model", metavar="MODEL.coat", help=about)
    parser.add_argument("--format", choices=["table", "json"], default="table", help="default: table")
    flags.add_case_options(parser)
    flags.add_seed(parser, "the folds and the learning")
    flags.add_advice_options(parser)
    flags.add_representation_options(parser, vectors=False)


def _rank(commands: Any) -> None:
    parser = commands.add_parser(
        "rank",
        help="rank similarity measures on a table",
        description="Rank measures by their inversion rate: how often the nearer of two rows has the less similar "
        "outcome. 0 is perfect and 0.5 is chance.",
        epilog="Example: coat rank customers.csv --target churn --measures gower euclidean:zscore",
        usage="coat rank FILE --target COLUMN [options]",
    )
    flags.add_file(parser)
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table", help="default: table")
    flags.add_case_options(parser)
    add = parser.add_argument_group("ranking").add_argument
    add(
        "--measures",
        nargs="+",
        metavar="NAME",
        help="METRIC, METRIC:SCALING or a saved measure's .json file; default: twenty stock measures. Metrics: "
        "euclidean manhattan chebyshev minkowski cosine correlation canberra mahalanobis hamming gower. "
        "Scalings: none zscore minmax robust rank. Texts: characters words word-pairs sentences. "
        "Vectors: cosine euclidean cosine:centred cosine:whitened",
    )
    add("--horizon", type=int, default=10, metavar="N", help="the nearest rows that the local rate uses; default: 10")
    add("--exact", action="store_true", help="count every row for every measure, however long it takes")
    add("--time-budget", type=float, metavar="SECONDS", help="about how long to race on a large table; default: 1.5")
    add("--sizes", nargs="+", type=int, metavar="N", help="the rows of each round, to repeat a race on any machine")
    flags.add_seed(parser, "the samples")
    add("--scheduler", metavar="ADDRESS", help="count on the Dask cluster at this address")
    flags.add_representation_options(parser)


def _inspect(commands: Any) -> None:
    parser = commands.add_parser(
        "inspect",
        help="show how a file is read",
        description="Show how a file is read: each column's kind, gaps and values, and everything that was assumed.",
        epilog="Example: coat inspect sensors.csv --missing=-999 --kind station=categorical --target failure",
    )
    parser.add_argument("file", metavar="FILE", help="the table, in any format that --file-format names; - for stdin")
    parser.add_argument("--target", metavar="COLUMN", help="also check this outcome for giveaways and rare classes")
    parser.add_argument(
        "--format",
        choices=["table", "json", "csv"],
        default="table",
        help="a summary to read (default), the same as JSON, or the cleaned table itself as CSV",
    )


def _profile(commands: Any) -> None:
    parser = commands.add_parser(
        "profile",
        help="measure how hard one table is, or compare several",
        description="The classic measures of complexity beside Γ's rate, with a diagnosis. Higher is harder. With four "
        "files or more, it also says which measure best tracks held-out accuracy. A file that cannot be used is named, "
        "the others are still shown, and the exit status is 2.",
        epilog="Example: coat profile a.csv b.csv --target churn --format latex",
        usage="coat profile FILE [FILE ...] [options]",
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="the tables; - is standard input")
    add(
        "--target",
        action="append",
        metavar="COLUMN",
        help="the outcome; repeat it if the files differ; default: a guess",
    )
    add("--outcome", choices=flags.OUTCOMES, default="auto", help="default: a guess")
    flags.add_structure_options(add)
    flags.add_meaning_options(parser)
    flags.add_measure(parser)
    add("--format", choices=["table", "csv", "json", "latex"], default="table", help="default: table")
    add("--per-row", action="store_true", help="print each row's hardness as CSV instead; for one file")
    add("--sample", type=int, metavar="N", help="the most rows to measure in each table; default: up to 10,000")
    flags.add_seed(parser, "the samples")


def _predict(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="predict the outcome of new rows",
        description="Write new rows as CSV, each with its predicted outcome, how sure that is, and any warning. The "
        "model is a saved one, or the one that `coat advise` gives for a table. Columns are matched by name.",
        epilog="Example: coat predict customers.coat prospects.csv > predicted.csv",
        usage="coat predict MODEL NEW [options]\n       coat predict TRAIN NEW --target COLUMN [options]",
    )
    parser.add_argument("train", metavar="MODEL or TRAIN", help="a saved model, or a table with known outcomes")
    parser.add_argument("new", metavar="NEW", help="the rows to predict, or - for standard input")
    parser.add_argument("--output", metavar="FILE", help="the CSV file to write; default: standard output")
    about = "how often a range, or the plausible classes, should hold the truth; default: 0.9"
    parser.add_argument("--level", type=float, default=0.9, metavar="SHARE", help=about)
    flags.add_case_options(parser, needs_outcome=False)
    add = parser.add_argument_group("the model").add_argument
    add("--model", choices=["coat", "hcbr"], default="coat", help="default: coat")
    add("--rule", choices=["calibrated", "paper"], help="CoAT's rule; default: calibrated, our vote")
    add("--measure", metavar="NAME", help="CoAT's measure, as in `coat rank`; default: auto, the advised one")
    flags.add_voters(add)
    flags.add_decision_options(add)
    add("--exact", action="store_true", help="give the paper's rule every row of a large table, and not a sample")
    flags.add_seed(parser, "CoAT's folds and HCBR's shuffle")


def _similar(commands: Any) -> None:
    parser = commands.add_parser(
        "similar",
        help="find the cases most like each row",
        description="List the nearest cases of each new row, or of the table's own rows. No outcome is needed; with "
        "--target, they also give the answer of `coat predict`. Rows are numbered from 1.",
        epilog="Example: coat similar customers.csv --row 17 --only region North",
        usage="coat similar FILE [NEW] [options]",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="the table of cases or a saved model, or - for standard input")
    add("new", metavar="NEW", nargs="?", help="new rows with the same column names; default: the table's own rows")
    about = "a name as in `coat rank`, or a saved .json file; default: the advised one, or gower without --target"
    add("--measure", metavar="NAME_OR_FILE", help=about)
    add("--k", type=int, default=5, metavar="N", help="the number of cases listed for each row; default: 5")
    add("--voters", type=int, metavar="N", help="a plain vote of this many cases; default: the model's weighted vote")
    add("--level", type=float, default=0.9, metavar="SHARE", help="how often a range should hold; default: 0.9")
    add("--answer-sheet", metavar="FILE.html", help="also write one row's answer as a page to print")
    add("--row", action="append", metavar="ROW", help="search only for this row, by number or identifier; repeatable")
    add("--only", action="append", nargs=2, metavar=("COLUMN", "VALUE"), help="find only such cases; repeatable")
    add("--other-outcome", action="store_true", help="find only cases with another outcome")
    add("--why", action="store_true", help="name the columns behind each distance; short tables have this anyway")
    add("--format", choices=["table", "csv"], help="default: table, or csv with --output")
    add("--output", metavar="FILE", help="the CSV file to write; default: standard output")
    flags.add_case_options(parser, needs_outcome=False)


def _prune(commands: Any) -> None:
    parser = commands.add_parser(
        "prune",
        help="keep only the cases that matter",
        description="Choose the rows that the vote needs most, and write them as they were written. "
        "Print how well each number of cases does on held-out rows, beside as many random ones.",
        epilog="Example: coat prune customers.csv --target churn --output kept.csv",
        usage="coat prune FILE --target COLUMN --output FILE [options]",
    )
    add = parser.add_argument
    flags.add_file(parser)
    add("--output", metavar="FILE", required=True, help="the CSV file for the kept rows")
    add("--keep", type=_share, default="auto", metavar="SHARE", help="such as 0.1 or 10%%; default: as few as do well")
    add("--save-model", metavar="MODEL.coat", help="also save the kept rows' model, for `coat predict`")
    add("--measure", metavar="NAME_OR_FILE", help="a name as in `coat rank`, or a saved .json file; default: advised")
    flags.add_seed(parser, "the held-out parts and of ties")
    flags.add_case_options(parser)


def _suspects(commands: Any) -> None:
    parser = commands.add_parser(
        "suspects",
        help="list the rows that look wrong",
        description="List the rows whose outcome the other rows contradict, and those that lie far from all others, "
        "most suspect first. A flag is a reason to look, not proof. Rows are numbered from 1.",
        epilog="Example: coat suspects patients.csv --target diagnosis --output check.csv",
        usage="coat suspects FILE --target COLUMN [options]",
    )
    add = parser.add_argument
    flags.add_file(parser)
    about = "a name as in `coat rank`, or a saved .json file; default: auto, the advised one"
    add("--measure", metavar="NAME_OR_FILE", default="auto", help=about)
    add("--all", action="store_true", help="list every row, and not only the flagged ones")
    add("--format", choices=["table", "csv", "json"], help="default: table, or csv with --output")
    add("--output", metavar="FILE", help="the CSV file to write; default: standard output")
    flags.add_seed(parser, "the folds and the trees")
    flags.add_case_options(parser)


def _learn(commands: Any) -> None:
    parser = commands.add_parser(
        "learn",
        help="learn a measure from a table, and save it",
        description="Learn a measure from two thirds of the rows, rank it with the stock measures on the other third, "
        "and save it. `coat rank --measures` and `coat predict --measure` take the saved file.",
        epilog="Example: coat learn customers.csv --target churn --output measure.json",
        usage="coat learn FILE --target COLUMN --output MEASURE.json [options]",
    )
    flags.add_file(parser)
    parser.add_argument("--output", required=True, metavar="MEASURE.json", help="the file to write, or to replace")
    flags.add_case_options(parser)
    add = parser.add_argument_group("learning").add_mutually_exclusive_group().add_argument
    add(
        "--kind-of-measure",
        choices=["auto", "weights", "map"],
        default="auto",
        help="a weight for each numeric column and category, or a linear map too; default: whichever validates best",
    )
    add("--stock", metavar="NAME", help="learn nothing: save this stock measure, with its scaling fitted on all rows")
    flags.add_seed(parser, "the split and descent")


def _report(commands: Any) -> None:
    parser = commands.add_parser(
        "report",
        help="write an HTML report on a table",
        description="Write one HTML file that opens offline: how the table was read, which measure to use, which "
        "columns help and which rows look wrong. Prints the report's path.",
        epilog="Example: coat report customers.csv --target churn --output churn.html",
        usage="coat report FILE --target COLUMN [options]",
    )
    flags.add_file(parser)
    about = "where to write, or - for standard output; default: NAME-report.html in this folder"
    parser.add_argument("--output", metavar="PATH", help=about)
    flags.add_case_options(parser)
    flags.add_advice_options(parser)
    parser.add_argument(
        "--measures", nargs="+", metavar="NAME", help="as in `coat rank`; default: twenty stock measures"
    )
    flags.add_seed(parser, "the samples")


def _paper(commands: Any) -> None:
    parser = commands.add_parser(
        "paper",
        help="reproduce the CoAT paper's figures",
        description="Run the three experiments of Badra, Lesot, Barakat and Marsala (2022). Write their four figures "
        "to paper.html, which opens offline, and each figure's numbers to a CSV file.",
        epilog="Example: coat paper results",
    )
    parser.add_argument("folder", metavar="FOLDER", help="where to write; it is made if it does not exist")
    flags.add_seed(parser, "the samples")


def _share(word: str) -> float | str:
    try:
        return word if word == "auto" else float(word[:-1]) / 100 if word.endswith("%") else float(word)
    except ValueError:
        raise argparse.ArgumentTypeError(f"give a share such as 0.1 or 10%, or auto; not {word!r}") from None
