"""The interface between a Report and the source of its numbers."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from ..core.row_kinds import RowKind
from ..messages import format_list
from ..validation.label_encoding import Label
from ..validation.options import ReportOptions
from .evaluator import CellEvaluator
from .working import CellKey, Working

if TYPE_CHECKING:
    from .report import Report

METRIC_COLUMNS = ("precision", "recall", "f1")
COLUMNS = (*METRIC_COLUMNS, "support")


def check_metric_name(score: str) -> None:
    if score not in METRIC_COLUMNS:
        raise ValueError(f"score must be one of {format_list(METRIC_COLUMNS)}, got {score!r}.")


class ReportBackend(Protocol):
    """Exact counts (count_backend.py), or printed values (readers/printed_report)."""

    names: Sequence[str]
    labels: Sequence[Label]
    options: ReportOptions
    summary_names: Mapping[RowKind, str]  # the printed name of each row under the classes
    is_weighted: bool  # the supports are sums of weights
    reason: str  # why the counts are not known; empty if they are

    @property
    def evaluator(self) -> CellEvaluator:
        """The counts and their expressions. Raises NotAvailableError if they are unknown."""

    def require_row(self, row: RowKind) -> None:
        """Raise NotAvailableError, with the reason, if the report has no such `row`."""

    def get_value(self, row: RowKind, column: str) -> Any:
        """Return the float in the table. For RowKind.CLASS, return an array of them."""

    def build_working(self, report: Report, cell: CellKey, index: int) -> Working:
        """Build the Working of `cell`. `index` is that of its class or sample."""

    def build_notes(self) -> list[str]: ...
