"""The content of a complete report, independent of its output format."""

from collections.abc import Sequence
from typing import NamedTuple

from ..core.steps import Steps

TITLE = "Classification report"


class ReportDocument(NamedTuple):
    header: Sequence[str]
    blocks: Sequence[Sequence[Sequence[str]]]  # the class rows, then the summary rows
    digits: int
    sections: Sequence[tuple[str, Sequence[Steps]]]  # a heading, and the workings under it
    notes: Sequence[str]
