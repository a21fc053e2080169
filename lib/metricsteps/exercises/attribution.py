"""Attribute a score to the programs that compute it. Each must give that value for this data."""

import numpy as np

from ..core.expressions import Array
from ..core.row_kinds import RowKind
from ..reports.report import Report, get_source_report
from ..reports.working import Working, format_class_name

TORCHMETRICS_NAMES = {"precision": "Precision", "recall": "Recall", "f1": "F1Score"}


def attribute_average(average: Working) -> str:
    """Return sentences that name the programs that compute the summary cell `average`."""
    row, column, _ = average.cell
    if row == RowKind.ACCURACY:
        return "scikit-learn's accuracy_score computes it."
    sentences = [f"scikit-learn computes it with average='{row}'."]
    report = average.source
    if not (isinstance(report, Report) and _has_default_settings(report, column)):
        return sentences[0]
    is_never_true, is_never_predicted = _find_empty_classes(report)
    task = "multilabel" if report.is_multilabel else "multiclass"
    # For two classes, TorchMetrics' users choose task='binary', which scores the positive class.
    if row == RowKind.MICRO and len(report.names) > 2 and _counts_undefined_as_zero(average):
        name = TORCHMETRICS_NAMES[column]
        sentences.append(f"It is the default of TorchMetrics' {name}(task='{task}').")
    has_absent_class = not report.is_multilabel and (is_never_true & is_never_predicted).any()
    if row == RowKind.MACRO and not has_absent_class and _counts_undefined_as_zero(average):
        sentences.append(_attribute_macro_to_torchmetrics(average))
    if row == RowKind.WEIGHTED and not report.is_multilabel:
        if not (is_never_true | is_never_predicted).any():
            sentences.append("Weka prints it as Weighted Avg.")
        is_missed = is_never_predicted & ~is_never_true
        if column != "recall" and is_missed.any() and not report.approximate:
            sentences.append("Weka 3.8 prints ? here, since a class is never predicted.")
    return " ".join(sentences)


def attribute_macro_without_absent_classes(macro: Working) -> str:
    """Name the programs that compute `macro` without the classes neither true nor predicted."""
    report, column = get_source_report(macro), macro.cell.column
    sentence = "scikit-learn computes it if labels= leaves out such a class."
    if _has_default_settings(report, column) and not report.is_multilabel:
        is_absent = np.logical_and(*_find_empty_classes(report))
        is_undefined = report.evaluator.get_score(RowKind.CLASS, column).undefined_mask
        if report.options.zero_division == 0 or not (is_undefined & ~is_absent).any():
            return f"{sentence} {_attribute_macro_to_torchmetrics(macro)}"
    return sentence


def attribute_class_score(report: Report, column: str, index: int) -> str:
    """Name the programs that compute the cell in `column` of the class at `index`."""
    sentences = "The report prints it in that class's row."
    if column != "support" and len(report.names) == 2 and report.shows_accuracy:
        label = report.labels[index]
        metric_name = report.options.get_metric_name(column)
        class_name = format_class_name(report.names[index])
        sentences = (
            f"It is binary {metric_name} with {class_name} as the positive class: "
            f"scikit-learn computes it with pos_label={label!r}."
        )
        is_default = _has_default_settings(report, column)
        is_undefined_zero = _counts_undefined_as_zero(getattr(report.get_row(index), column))
        if is_default and is_undefined_zero and label == 1 and set(report.labels) == {0, 1}:
            sentences += f" So does TorchMetrics' {TORCHMETRICS_NAMES[column]}(task='binary')."
    is_dice = column == "f1" and report.options.beta == 1
    return f"{sentences} In image segmentation it is called Dice." if is_dice else sentences


def _attribute_macro_to_torchmetrics(macro: Working) -> str:
    prefix = "Multilabel" if get_source_report(macro).is_multilabel else "Multiclass"
    names = prefix + TORCHMETRICS_NAMES[macro.cell.column]
    if names == "MulticlassRecall":
        names += " and MulticlassAccuracy"
    return f"It is the default of TorchMetrics' {names}."


def _has_default_settings(report: Report, column: str) -> bool:
    """Return whether `report` covers all the data, unweighted, and `column` is not F-beta."""
    if column == "f1" and report.options.beta != 1:
        return False
    if report.backend.is_weighted:
        return False
    return report.shows_accuracy or (report.is_multilabel and not report.selection.excluded_labels)


def _find_empty_classes(report: Report) -> tuple[Array, Array]:
    """Return masks of the classes that have no true samples, and that have no predictions.

    An approximate report does not determine the second, so every class with recall 0 is in it.
    """
    is_never_true = report.backend.get_value(RowKind.CLASS, "support") == 0
    if report.approximate:
        return is_never_true, ~(report.backend.get_value(RowKind.CLASS, "recall") > 0)
    tp, fp, _ = report.counts.arrays
    return is_never_true, tp + fp == 0


def _counts_undefined_as_zero(working: Working) -> bool:
    """Return whether every 0/0 in `working` counts as 0, as it does in TorchMetrics."""
    report = get_source_report(working)
    if report.approximate:
        return not np.logical_or(*_find_empty_classes(report)).any()
    return bool(report.options.zero_division == 0 or not working.has_undefined_term)
