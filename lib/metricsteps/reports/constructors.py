"""Construct a Report from labels, a confusion matrix or per-class counts."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Never

from numpy.typing import ArrayLike

from ..counting.class_selection import ClassSelection
from ..counting.datasets import Dataset, MultilabelData, PerClassCountData, SingleLabelData
from ..counting.weights import Weights
from ..messages import format_list
from ..validation import matrices, targets
from ..validation.alignment import align_by_label
from ..validation.label_encoding import MAX_CLASSES, Label, encode_labels
from ..validation.label_options import resolve_labels, resolve_target_names
from ..validation.numbers import NumberLike
from ..validation.options import ReportOptions, ZeroDivision
from .count_backend import CountBackend
from .evaluator import CellEvaluator
from .report import Report

type Targets = ArrayLike | Iterable[Any]  # a sparse matrix is only iterable
type TargetNames = Iterable[str] | Mapping[Any, str] | Mapping[str, Label]
type ClassCounts = ArrayLike | Mapping[Any, float]


def explain(
    y_true: Targets,
    y_pred: Targets,
    *extra_args: Never,
    labels: Iterable[Label] | None = None,
    target_names: TargetNames | None = None,
    sample_weight: ArrayLike | None = None,
    zero_division: ZeroDivision = 0,
    digits: int = 2,
    beta: NumberLike = 1,
    output_dict: Literal[False] = False,
) -> Report:
    """Build scikit-learn's `classification_report`, with the working of every number.

    Parameters
    ----------
    y_true : array-like of shape (n_samples,) or (n_samples, n_labels)
        The true labels. With one label per sample: a sequence, a NumPy array, a pandas or
        polars Series, or a table of one column. A label is an integer, a boolean, an integral
        float or a string, and may be wrapped in a 0-d array or a scalar tensor. For multilabel
        data: rows of 0 and 1 as nested lists, an array, a DataFrame or a SciPy sparse matrix,
        whose labels are the column indices.
    y_pred : array-like of shape (n_samples,) or (n_samples, n_labels)
        The predicted labels, in any form that `y_true` accepts.
    labels : array-like, default=None
        The classes that get a row, in order. By default, all of them, sorted. Omitting a class
        drops its row, not its samples.
    target_names : array-like of str or dict, default=None
        One display name per row, or a dict from label to name or from name to label. By
        default, the labels.
    sample_weight : array-like of shape (n_samples,), default=None
        One non-negative weight per sample.
    zero_division : {0, 1, nan, "warn"}, default=0
        The value of a score that is 0/0. "warn" is 0, and nan excludes it from the averages.
    digits : int, default=2
        The number of decimal places displayed, from 0 to 30.
    beta : float, default=1
        Makes the F column F-beta. 0 gives precision, and `math.inf` gives recall.
    output_dict : False, default=False
        True raises TypeError. Use `Report.as_dict` instead.

    Returns
    -------
    Report
        Prints as scikit-learn's table. Each of its numbers is a `Working`.

    Examples
    --------
    >>> import metricsteps as ms
    >>> r = ms.explain(["cat", "cat", "cat", "dog"], ["cat", "dog", "dog", "dog"])
    >>> print(r["cat"].recall)
    1/(1+2) = 1/3 ≈ 0.33
    """
    if extra_args:
        raise TypeError(
            f"explain takes 2 positional arguments, got {2 + len(extra_args)}. "
            f"{targets.MODEL_INPUT_HINT} Pass each option by keyword, as in labels=."
        )
    if output_dict:
        raise TypeError(
            f"output_dict must be False, got {output_dict!r}. "
            "Use ms.explain(y_true, y_pred).as_dict()."
        )
    options = ReportOptions.from_arguments(zero_division, digits, beta)
    true, pred = targets.check_targets(y_true, y_pred)
    weight_values = targets.check_sample_weight(sample_weight, y_true, true)
    weights = None if weight_values is None else Weights(weight_values)
    data: Dataset
    if not targets.is_two_dimensional(true):
        data = SingleLabelData.from_samples(*encode_labels(true, pred), weights)
    elif true.shape[1] > MAX_CLASSES:
        raise ValueError(
            f"y_true has {true.shape[1]:,} label columns, past the limit of {MAX_CLASSES:,}."
        )
    else:
        data = MultilabelData(list(range(true.shape[1])), true, pred, weights)
    return build_report(data, labels, target_names, options, weighted=weights is not None)


def from_matrix(
    matrix: ArrayLike,
    *,
    rows: Literal["true", "predicted"] = "true",
    totals: Literal["drop", "keep"] | None = None,
    weighted: bool = False,
    labels: Iterable[Label] | None = None,
    target_names: TargetNames | None = None,
    zero_division: ZeroDivision = 0,
    digits: int = 2,
    beta: NumberLike = 1,
) -> Report:
    """Build the report of a confusion matrix.

    Parameters
    ----------
    matrix : array-like of shape (n_classes, n_classes)
        The counts. Its labels are 0, 1, 2 and so on, or those of a pandas DataFrame, whose
        rows and columns are aligned by label. The output of `pd.crosstab` works as it is.
    rows : {"true", "predicted"}, default="true"
        Which classes the rows are. scikit-learn uses "true", and most textbooks "predicted".
    totals : {"drop", "keep"}, default=None
        Whether the last row and column of a DataFrame are totals to drop, or a class to keep.
        By default their sums decide, and a ValueError asks for this if they are ambiguous.
    weighted : bool, default=False
        Whether the cells are sums of sample weights. Otherwise a matrix that could be
        normalised raises ValueError.
    labels : array-like, default=None
        The classes that get a row, in order. By default, all of them. Omitting a class drops
        its row, not its samples.
    target_names : array-like of str or dict, default=None
        One display name per row, or a dict from label to name or from name to label. By
        default, the labels.
    zero_division : {0, 1, nan, "warn"}, default=0
        The value of a score that is 0/0. "warn" is 0, and nan excludes it from the averages.
    digits : int, default=2
        The number of decimal places displayed, from 0 to 30.
    beta : float, default=1
        Makes the F column F-beta. 0 gives precision, and `math.inf` gives recall.

    Returns
    -------
    Report
        Prints as scikit-learn's table. Each of its numbers is a `Working`.

    Examples
    --------
    >>> import metricsteps as ms
    >>> print(ms.from_matrix([[4, 1, 1], [6, 2, 2], [3, 0, 6]]).accuracy)
    (4+2+6)/(6+10+9) = 12/25 = 0.48
    """
    options = ReportOptions.from_arguments(zero_division, digits, beta)
    notes: list[str] = []
    data_labels, cells = matrices.check_confusion_matrix(matrix, rows, totals, weighted, notes)
    data = SingleLabelData.from_matrix(data_labels, cells)
    report = build_report(data, labels, target_names, options, weighted)
    report.source_notes += notes
    return report


def from_counts(
    tp: ClassCounts,
    fp: ClassCounts,
    fn: ClassCounts,
    *,
    labels: Iterable[Label] | None = None,
    target_names: TargetNames | None = None,
    zero_division: ZeroDivision = 0,
    digits: int = 2,
    beta: NumberLike = 1,
) -> Report:
    """Build the report of each class's TP, FP and FN. It has a micro average, and no accuracy.

    Parameters
    ----------
    tp, fp, fn : array-like of shape (n_classes,), dict or pandas Series
        The true positives, false positives and false negatives. Lists are aligned by position.
        Dicts and Series are aligned by label, and a class that one of them lacks counts 0
        there, so the output of `value_counts()` works as it is.
    labels : array-like, default=None
        The classes that get a row, in order. By default, all of them. Omitting a class drops
        its row, not its samples.
    target_names : array-like of str or dict, default=None
        One display name per row, or a dict from label to name or from name to label. By
        default, the labels.
    zero_division : {0, 1, nan, "warn"}, default=0
        The value of a score that is 0/0. "warn" is 0, and nan excludes it from the averages.
    digits : int, default=2
        The number of decimal places displayed, from 0 to 30.
    beta : float, default=1
        Makes the F column F-beta. 0 gives precision, and `math.inf` gives recall.

    Returns
    -------
    Report
        Prints as scikit-learn's table. Each of its numbers is a `Working`.

    Examples
    --------
    >>> import metricsteps as ms
    >>> print(ms.from_counts(tp=[10, 90], fp=[10, 10], fn=[10, 10]).micro.precision)
    (10+90)/(20+100) = 100/120 = 5/6 ≈ 0.83
    """
    options = ReportOptions.from_arguments(zero_division, digits, beta)
    data_labels, columns = align_by_label({"tp": tp, "fp": fp, "fn": fn}, fill_value=0)
    counts = matrices.check_per_class_counts(*columns)
    data = PerClassCountData(data_labels or list(range(counts.shape[1])), Weights(counts.ravel()))
    return build_report(data, labels, target_names, options)


def build_report(
    data: Dataset,
    labels: Iterable[Label] | None,
    target_names: TargetNames | None,
    options: ReportOptions,
    weighted: bool = False,
) -> Report:
    """Build the Report of `data`, after validating `labels` and `target_names`."""
    selected_labels = resolve_labels(data.labels, labels)
    if labels is not None and not data.has_matrix:
        known_labels = set(data.labels)
        if unknown_labels := [label for label in selected_labels if label not in known_labels]:
            is_numbered = known_labels == set(range(len(known_labels)))
            valid_labels = (
                f"column numbers, from 0 to {len(known_labels) - 1}"
                if is_numbered
                else format_list(data.labels)
            )
            raise ValueError(
                f"labels contains {format_list(unknown_labels)}, "
                f"but the valid labels are {valid_labels}."
            )
    names = resolve_target_names(selected_labels, target_names)
    selection = ClassSelection(data, selected_labels, names, weighted)
    return Report(CountBackend(CellEvaluator(selection, options)))
