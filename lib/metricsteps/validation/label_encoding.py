"""Find the classes of single-label data, and encode each as an integer."""

import math
from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import count
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..core.expressions import Array

Label = int | float | str
MAX_CLASSES = 1_000_000


class EncodedLabels(NamedTuple):
    """Sample i has the label `labels[codes[i]]`. Some labels may go unused."""

    labels: list[Any]
    codes: Array


def convert_to_builtin(value: Any) -> Any:
    """Convert a NumPy value or a tensor to a Python number or list."""
    if hasattr(value, "tolist"):  # unlike np.asarray, it also reads a tensor on a GPU
        return value.tolist()
    return np.asarray(value).tolist() if hasattr(value, "__array__") else value


def normalize_label(value: Any, name: str) -> Label:
    """Convert `value` to an int, bool, integral float or str. Errors call it `name`."""
    value = convert_to_builtin(value)
    if isinstance(value, str | int):
        return value
    is_number = isinstance(value, Real | Decimal)
    if value is None or type(value).__name__ == "NAType" or (is_number and math.isnan(value)):
        raise ValueError(f"{name} is missing ({value}). Give it a label, or drop that sample.")
    if not is_number:
        raise TypeError(f"{name} must be an integer or a string, got {type(value).__name__}.")
    if not float(value).is_integer():
        raise ValueError(
            f"{name} is {value}, which looks like a probability or a score, not a class. "
            "Use model.predict(X), or choose a threshold: (np.asarray(scores) >= 0.5).astype(int)"
        )
    return float(value)


def encode_labels(y_true: Any, y_pred: Any) -> tuple[Sequence[Label], Array, Array]:
    """Return the sorted labels, some perhaps unused, and `y_true` and `y_pred` as indices."""
    if _is_integer_array(y_true) and _is_integer_array(y_pred):
        min_label = min(int(y_true.min()), int(y_pred.min()))
        max_label = max(int(y_true.max()), int(y_pred.max()))
        if max_label - min_label < min(
            2**16 + len(y_true), MAX_CLASSES
        ):  # dense enough to be the codes
            offset = 0 if min_label >= 0 and max_label < 16 else min_label
            true, pred = _subtract_offset(offset, y_true), _subtract_offset(offset, y_pred)
            return range(offset, max_label + 1), true, pred
    encoded_targets = {
        "y_true": _encode_target(y_true, "y_true"),
        "y_pred": _encode_target(y_pred, "y_pred"),
    }
    _check_label_types(encoded_targets)
    labels = sorted({*encoded_targets["y_true"].labels, *encoded_targets["y_pred"].labels})
    _check_class_count(labels, "The union of y_true and y_pred")
    label_types = set(map(type, labels))
    if len(label_types) > 1 and not isinstance(labels[0], str):
        labels = list(map(float if float in label_types else int, labels))
    index_by_label = {label: i for i, label in enumerate(labels)}
    true, pred = (
        np.array([index_by_label[label] for label in encoded.labels], np.int32)[encoded.codes]
        for encoded in encoded_targets.values()
    )
    return labels, true, pred


def _is_integer_array(y: Any) -> bool:
    return isinstance(y, np.ndarray) and y.dtype.kind in "iu"


def _subtract_offset(offset: int, y: Array) -> Array:
    """Return `y - start` as signed integer codes."""
    if not offset and y.dtype.kind == "i":
        return y
    codes = y.astype(np.uint32)  # may wrap around, which preserves small differences
    codes -= offset % 2**32
    return codes.view(np.int32)


def _check_class_count(unique_values: Any, name: str) -> None:
    if len(unique_values) > MAX_CLASSES:
        normalize_label(unique_values[-1], f"A value in {name}")
        raise ValueError(f"{name} has over {MAX_CLASSES:,} classes, the limit. Are these IDs?")


def _encode_target(y: Any, name: str) -> EncodedLabels:
    unique_values, codes = _factorize(y, name)
    _check_class_count(unique_values, name)
    try:
        return EncodedLabels([normalize_label(value, name) for value in unique_values], codes)
    except ValueError, TypeError:
        first_indices = np.sort(np.unique(codes, return_index=True)[1])
        for code, index in zip(codes[first_indices], first_indices, strict=True):
            normalize_label(unique_values[code], f"{name}[{index}]")  # again, to name the position
        raise


def _factorize(y: Any, name: str) -> EncodedLabels:
    dtype_kind = y.dtype.kind if isinstance(y, np.ndarray) else None
    if dtype_kind == "b" and y.any() and not y.all():
        return EncodedLabels([False, True], y.astype(np.int8))
    if dtype_kind in ("b", "i", "u", "f"):
        unique_values = np.sort(y)  # faster than np.unique, which hashes
        unique_values = unique_values[np.append(True, unique_values[1:] != unique_values[:-1])]
        _check_class_count(unique_values, name)
        return EncodedLabels(unique_values.tolist(), unique_values.searchsorted(y).astype(np.int32))
    if dtype_kind == "U":  # sorting text is slow, so look for the labels of a few samples first
        common = np.unique(y[:: len(y) // 500 + 1])
        codes = common[:-1].searchsorted(y)
        is_unmatched = common.take(codes) != y
        rare = _factorize_list(y[is_unmatched].tolist(), name)
        codes[is_unmatched] = len(common) + rare.codes.astype(np.intp)
        return EncodedLabels(common.tolist() + rare.labels, codes)
    if hasattr(y, "factorize"):  # pandas
        codes, unique_values = y.factorize(use_na_sentinel=False)
        return EncodedLabels(unique_values.tolist(), codes)
    if hasattr(y, "replace_strict"):  # polars text
        unique_values = y.unique()
        codes = y.replace_strict(unique_values, np.arange(len(unique_values))).to_numpy()
        return EncodedLabels(unique_values.to_list(), codes)
    return _factorize_list(y.tolist() if dtype_kind else y, name)


def _factorize_list(values: list[Any], name: str) -> EncodedLabels:
    code_by_value: defaultdict[Any, int] = defaultdict(count().__next__)
    codes: Array
    try:
        try:  # bytes are the fastest to collect, while there are at most 256 labels
            codes = np.frombuffer(bytearray(map(code_by_value.__getitem__, values)), np.uint8)
        except ValueError:
            codes = np.fromiter(map(code_by_value.__getitem__, values), np.int32, len(values))
    except TypeError:
        if any(isinstance(value, np.ndarray) for value in values):
            return _factorize_list(list(map(convert_to_builtin, values)), name)
        raise TypeError(
            f"{name} mixes single labels with lists. Pass one label per sample."
        ) from None
    return EncodedLabels(list(code_by_value), codes)


def _check_label_types(encoded_targets: dict[str, EncodedLabels]) -> None:
    first_by_type: dict[bool, tuple[str, int]] = {}
    for name, encoded in encoded_targets.items():
        for code, label in enumerate(encoded.labels):
            first_by_type.setdefault(isinstance(label, str), (name, code))
    if len(first_by_type) > 1:
        examples = (
            f"{name}[{np.argmax(encoded_targets[name].codes == code)}] "
            f"is {encoded_targets[name].labels[code]!r}"
            for name, code in first_by_type.values()
        )
        raise ValueError(
            f"The labels mix text and numbers: {' but '.join(examples)}. "
            "Convert them to one type, as with [str(label) for label in y]."
        )
