"""The options of `ms.read`, for the commands that take a file."""

import argparse
import csv
import inspect
from typing import Any

from ..readers.dispatch import read


def add_read_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument_group("reading the file").add_argument
    add_argument("--true", metavar="COLUMN", help="the column of true classes")
    add_argument("--pred", metavar="COLUMN", help="the column of predictions")
    add_argument("--weight", metavar="COLUMN", help="the column of sample weights")
    add_argument(
        "--label-separator", metavar="SEPARATOR", help="splits multilabel cells such as a|b"
    )
    add_argument(
        "--lookalikes", choices=["merge", "keep"], help="what to do with labels like Cat and cat"
    )
    add_argument(
        "--rows", choices=["true", "predicted"], help="what the rows of a confusion matrix are"
    )
    add_argument(
        "--totals", choices=["drop", "keep"], help="for a last row or column that may be totals"
    )
    add_argument("--sheet", help="the sheet of a workbook")
    add_argument("--encoding", help="such as gbk, big5 or cp1252 (default: detected)")

    add_argument = parser.add_argument_group("as in scikit-learn").add_argument
    add_argument(
        "--labels",
        type=_parse_name_list,
        metavar="A,B",
        help="the classes that get a row, in order",
    )
    add_argument(
        "--target-names", type=_parse_name_list, metavar="A,B", help="the names to show for them"
    )
    add_argument(
        "--zero-division", type=float, metavar="{0,1,nan}", help="what 0/0 counts as (default: 0)"
    )
    add_argument("--digits", type=int, help="decimal places (default: 2)")
    add_argument("--beta", type=float, help="show F-beta instead of F1")


def _parse_name_list(text: str) -> list[str]:
    return next(csv.reader(text.splitlines(), skipinitialspace=True), [])


def get_read_arguments(options: argparse.Namespace) -> dict[str, Any]:
    """Return the file and the options that were set, as keyword arguments for `read`."""
    arguments = {name: getattr(options, name) for name in inspect.signature(read).parameters}
    return {name: value for name, value in arguments.items() if value is not None}
