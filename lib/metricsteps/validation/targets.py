"""Validate `y_true`, `y_pred` and `sample_weight`, as single-label or multilabel data."""

import re
from collections.abc import Iterable, Mapping, Set
from itertools import chain
from typing import Any

import numpy as np

from ..core.expressions import Array
from .label_encoding import convert_to_builtin
from .numbers import check_non_negative_array

MODEL_INPUT_HINT = "Pass the true labels and its predictions: ms.explain(y, model.predict(X))."
NESTED_LISTS_HINT = (
    "If these are batches, with one label per sample, join them: np.concatenate(y_true) and "
    "np.concatenate(y_pred). If each list contains the labels of one sample, convert them to rows "
    "of 0 and 1 with sklearn.preprocessing: b = MultiLabelBinarizer().fit([*y_true, *y_pred]), "
    "then b.transform(y_true) and b.transform(y_pred)."
)
ENTITY_TAG = re.compile(r"[BIESLU]-\S+|O")
SEQEVAL_NOTE = (
    "These labels look like B-/I- entity tags. seqeval scores whole entities and leaves O out, so "
    "its numbers differ from those of a report of the tags, in which each token is one sample."
)


def are_entity_tags(labels: Iterable[Any]) -> bool:
    """Return whether every label is a sequence-labelling tag, such as B-PER, I-PER or O."""
    prefixes = set()
    for label in labels:
        if not (isinstance(label, str) and ENTITY_TAG.fullmatch(label)):
            return False
        prefixes.add(label[0])
    return bool(prefixes & {"B", "I"})


def _describe_label_lists(rows: Any, name: str, detail: str = "") -> str:
    lists = (row for row in rows if isinstance(row, list | tuple | np.ndarray))
    if are_entity_tags(chain.from_iterable(lists)):
        return (
            f"{name} has a list of tags for each sentence. {SEQEVAL_NOTE} For that report, join "
            "the lists: np.concatenate(y_true) and np.concatenate(y_pred)."
        )
    return f"{name} looks like lists of labels{detail}. {NESTED_LISTS_HINT}"


def check_targets(y_true: Any, y_pred: Any) -> tuple[Any, Any]:
    """Return both targets as flat sequences of labels, or both as boolean matrices."""
    check_index_alignment(y_true, y_pred, "y_pred")
    true, pred = _convert_target(y_true, "y_true"), _convert_target(y_pred, "y_pred")
    if count_samples(true) != count_samples(pred):
        raise ValueError(
            f"y_true has {count_samples(true)} samples but y_pred has {count_samples(pred)}. "
            "They must have the same length: one prediction for each sample."
        )
    if is_two_dimensional(true) != is_two_dimensional(pred):
        matrix_name, flat_name = (
            ("y_true", "y_pred") if is_two_dimensional(true) else ("y_pred", "y_true")
        )
        raise ValueError(
            f"{matrix_name} looks like one-hot or multilabel rows, "
            f"but {flat_name} has one label per sample. "
            f"For one-hot rows, use np.argmax({matrix_name}, axis=1)."
        )
    if is_two_dimensional(true):
        if true.shape != pred.shape:
            raise ValueError(
                f"y_true has {true.shape[1]} label columns but y_pred has {pred.shape[1]}. "
                "Both need one column for each label."
            )
        if _is_sparse(true) != _is_sparse(pred):
            sparse_type = type(true if _is_sparse(true) else pred)
            return sparse_type(true), sparse_type(pred)
    return true, pred


def check_sample_weight(sample_weight: Any, y_true: Any, true: Any) -> Array | None:
    """Return `sample_weight` as an array. `true` is `y_true` after `check_targets`."""
    if sample_weight is None:
        return None
    check_index_alignment(y_true, sample_weight, "sample_weight")
    multiplicity = true.shape[1] if is_two_dimensional(true) else 1
    values = check_non_negative_array(sample_weight, "sample_weight", multiplicity)
    if values.shape != (count_samples(true),):
        raise ValueError(
            f"sample_weight has shape {values.shape}. Give one weight for each of the "
            f"{count_samples(true)} samples."
        )
    if not values.any():
        raise ValueError("Every sample_weight is 0, so nothing is counted. Make one positive.")
    return values


def is_two_dimensional(y: Any) -> bool:
    return getattr(y, "ndim", 1) == 2


def count_samples(y: Any) -> int:
    return int(y.shape[0]) if is_two_dimensional(y) else len(y)


def _is_sparse(y: Any) -> bool:
    return hasattr(y, "tocsr")


def _convert_target(y: Any, name: str) -> Any:
    """Convert `y` to a flat sequence of labels, or to a boolean indicator matrix."""
    if type(y) is np.ndarray and y.ndim == 1 and y.size and y.dtype.kind != "O":
        return y
    if hasattr(y, "predict") and hasattr(y, "fit") and not hasattr(y, "__array__"):
        raise TypeError(f"{name} is a model. {MODEL_INPUT_HINT}")
    if isinstance(y, str | bytes | Set | Mapping) or not hasattr(y, "__iter__"):
        raise TypeError(
            f"{name} must be a list or array with one entry per sample, got {type(y).__name__}."
        )
    if _is_sparse(y):
        y = y.tocsr() if is_two_dimensional(y) and y.shape[1] > 1 else y.toarray()
    elif hasattr(y, "factorize") and not _has_numpy_dtype(y):
        y = y if np.isscalar(next(iter(y), None)) else list(y)
    elif hasattr(y, "replace_strict") and y.null_count():
        y = y.to_list()  # as an array, polars' integers with nulls would become floats
    elif hasattr(y, "replace_strict") and y.dtype.to_python() is str:
        y = y.cast(str)
    elif hasattr(y, "__array__"):
        if np.ma.is_masked(y):
            raise ValueError(f"{name} has masked entries. Give them a label, or drop them.")
        y = np.asarray(y)
    elif not isinstance(y, list):
        y = list(y)
    if getattr(y, "ndim", 1) not in (1, 2):
        raise ValueError(f"{name} has {y.ndim} dimensions. Flatten it first: {name}.ravel()")
    if not count_samples(y):
        raise ValueError(f"{name} is empty. A report needs at least one sample.")
    if isinstance(y, list) and _needs_unwrapping(y[0]):
        y = list(map(convert_to_builtin, y))
    if not is_two_dimensional(y) and isinstance(next(iter(y)), list | tuple | Set | np.ndarray):
        y = _stack_rows(y, name)
    if not is_two_dimensional(y):
        return y
    return _convert_target(y[:, 0], name) if y.shape[1] == 1 else _convert_to_indicators(y, name)


def _needs_unwrapping(value: Any) -> bool:
    """Return whether `value` is a tensor or 0-d array, unlike a NumPy scalar or row."""
    if isinstance(value, np.ndarray):
        return value.ndim == 0
    return hasattr(value, "__array__") and not isinstance(value, np.generic)


def _has_numpy_dtype(series: Any) -> bool:
    return isinstance(series.dtype, np.dtype) and series.dtype.kind != "O"


def _stack_rows(rows: Any, name: str) -> Any:
    are_sequences = all(isinstance(row, list | tuple | np.ndarray) for row in rows)
    if not are_sequences or len(set(map(len, rows))) > 1:
        raise ValueError(_describe_label_lists(rows, name, " of unequal length"))
    if len(rows[0]) == 1:
        return [row[0] for row in rows]
    matrix = np.array(list(rows))
    if matrix.ndim > 2:
        raise ValueError(f"{name} has {matrix.ndim} dimensions. Flatten it first: np.ravel({name})")
    return matrix


def _convert_to_indicators(matrix: Any, name: str) -> Any:
    """Convert a matrix of 0 and 1 to booleans. Raise ValueError for any other value."""
    if not matrix.shape[1] or matrix.dtype.kind not in "biufO":
        raise ValueError(_describe_label_lists(matrix, name))
    if _is_sparse(matrix):
        matrix = matrix.copy()
        matrix.sum_duplicates()
    elif matrix.dtype.kind == "O":
        matrix = check_non_negative_array(matrix, name)
    indicators = matrix != 0
    values, expected = (
        (matrix.data, matrix.data != 0) if _is_sparse(matrix) else (matrix, indicators)
    )
    if (is_invalid := values != expected).any():
        value = values[is_invalid][0]
        location = f"{name} has {value} in row {(matrix != indicators).nonzero()[0][0]}"
        if np.isnan(value):
            raise ValueError(f"{location}: a missing value. Every entry must be 0 or 1.")
        if not float(value).is_integer():
            raise ValueError(
                f"{location}, which looks like a probability. For one label per sample use "
                f"np.argmax({name}, axis=1); for multilabel use (np.asarray({name}) >= 0.5)."
            )
        raise ValueError(
            f"{location}, but multilabel rows contain only 0 and 1. {NESTED_LISTS_HINT}"
        )
    return indicators


def check_index_alignment(y_true: Any, other: Any, name: str) -> None:
    """Raise ValueError if `other` has the index or columns of `y_true` in another order."""
    true_index, other_index = getattr(y_true, "index", None), getattr(other, "index", None)
    if hasattr(true_index, "isin") and hasattr(other_index, "isin"):
        assert true_index is not None and other_index is not None
        if (
            not true_index.equals(other_index)
            and true_index.isin(other_index).all()
            and other_index.isin(true_index).all()
        ):
            raise ValueError(
                f"y_true and {name} have the same index in another order. To pair them by "
                f"index, use {name}.loc[y_true.index]; to pair by position, {name}.to_numpy()."
            )
    columns = [list(getattr(y, "columns", [])) for y in (y_true, other)]
    if columns[0] != columns[1] and set(columns[0]) == set(columns[1]):
        raise ValueError(
            f"y_true and {name} have the same columns in another order. To pair them by name, "
            f"use {name}[y_true.columns]; to pair by position, {name}.to_numpy()."
        )
