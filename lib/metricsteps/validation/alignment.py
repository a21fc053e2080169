"""Align per-class values: by label where they have labels, and otherwise by position."""

from collections.abc import Mapping
from typing import Any

from ..messages import format_list
from .label_encoding import Label, normalize_label
from .label_options import check_unique


def align_by_label(
    arguments: Mapping[str, Any], fill_value: Any = None
) -> tuple[list[Label] | None, list[Any]]:
    """Return the labels of the dicts and Series in `arguments`, and each argument in that order.

    `fill_value` replaces a class that an argument lacks, as `value_counts()` omits a count of 0.
    """
    labelled = {
        name: _convert_to_label_dict(values, name)
        for name, values in arguments.items()
        if hasattr(values, "items")
    }
    aligned = {name: list(values.values()) for name, values in labelled.items()}
    unlabelled_names = {name for name in labelled if _has_default_index(arguments[name])}
    if any(isinstance(label, str) for values in labelled.values() for label in values):
        labelled = {
            name: values for name, values in labelled.items() if name not in unlabelled_names
        }
    labels = list(dict.fromkeys(label for values in labelled.values() for label in values))
    if len({isinstance(label, str) for label in labels}) > 1:
        raise ValueError(
            f"The labels of {' and '.join(labelled)} mix text and numbers: {format_list(labels)}. "
            "Use one type."
        )
    for name, values in labelled.items():
        missing_labels = [label for label in labels if label not in values]
        if missing_labels and (fill_value is None or name in unlabelled_names):
            raise ValueError(
                f"{name} has no value for {format_list(missing_labels)}. "
                f"Give {' and '.join(labelled)} the same classes, "
                "or pass plain lists to pair them by position."
            )
    aligned |= {
        name: [values.get(label, fill_value) for label in labels]
        for name, values in labelled.items()
    }
    return labels or None, [aligned.get(name, values) for name, values in arguments.items()]


def _has_default_index(values: Any) -> bool:
    """Return whether `values` has pandas' default RangeIndex, and so no labels."""
    index = getattr(values, "index", None)
    start, step = getattr(index, "start", None), getattr(index, "step", None)
    return len(values) > 0 and (start, step) == (0, 1)


def _convert_to_label_dict(values: Any, name: str) -> dict[Label, Any]:
    pairs = [(normalize_label(key, f"A label of {name}"), value) for key, value in values.items()]
    check_unique([label for label, _ in pairs], f"The index of {name}")
    return dict(pairs)
