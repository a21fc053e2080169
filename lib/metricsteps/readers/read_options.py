"""The options of `ms.read`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..counting.datasets import Dataset
from ..messages import format_list
from ..reports.constructors import build_report
from ..reports.report import Report
from ..validation.errors import format_option
from ..validation.label_encoding import Label
from ..validation.label_options import require_ordered_list, resolve_labels
from ..validation.options import ReportOptions
from .cell_parsing import coerce_label_type


@dataclass(frozen=True)
class ReadOptions:
    """The options of `ms.read`, and the notes that are collected while the file is read."""

    true: str | None = None
    pred: str | None = None
    weight: str | None = None
    label_separator: str | None = None
    lookalikes: str | None = None
    rows: str | None = None
    totals: str | None = None
    labels: Iterable[Label] | None = None
    target_names: Iterable[str] | None = None
    # The arguments of ReportOptions that the user passed.
    report_options: Mapping[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def check_options_unset(self, content_description: str, *option_names: str) -> None:
        """Raise ValueError if one of `option_names`, which do not apply to this content, is set."""
        for name in option_names:
            if name in self.report_options or getattr(self, name) is not None:
                raise ValueError(
                    f"This is {content_description}, so {format_option(name)} does not apply. "
                    "Leave it out."
                )

    def build_report(self, data: Dataset, is_weighted: bool = False) -> Report:
        labels = self.labels
        if labels is not None:
            labels = [
                coerce_label_type(label, data.labels)
                for label in require_ordered_list(labels, "labels")
            ]
        selected_labels = resolve_labels(data.labels, labels)
        if data.is_multilabel and (unknown_labels := sorted({*selected_labels} - {*data.labels})):
            raise ValueError(
                f"labels contains {format_list(unknown_labels)}, which no row of the file has. "
                "List only labels that occur in the file."
            )
        options = ReportOptions.from_arguments(**self.report_options)
        report = build_report(data, selected_labels, self.target_names, options, is_weighted)
        report.source_notes += self.notes
        return report
