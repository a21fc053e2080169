"""Validate `labels` and `target_names`: which classes get a row, and under what name."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import Any

from ..messages import format_list
from .label_encoding import Label, normalize_label


def require_ordered_list(values: Any, name: str) -> list[Any]:
    """Convert `values` to a list. Raise TypeError for a set, mapping, string or scalar."""
    is_set = isinstance(values, Set) and not hasattr(values, "mapping")  # dict keys keep order
    if is_set or isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be a list, got {type(values).__name__}.")
    return list(values)


def resolve_labels(data_labels: Sequence[Label], labels: Any) -> list[Label]:
    """Return the classes that get a row, in order: `labels`, or else all `data_labels`."""
    if labels is None:
        return list(data_labels)
    selected_labels = [
        normalize_label(label, f"labels[{i}]")
        for i, label in enumerate(require_ordered_list(labels, "labels"))
    ]
    if not selected_labels:
        raise ValueError("labels is empty. Name at least one class, or leave labels out.")
    check_unique(selected_labels, "labels")
    if unknown_labels := [
        label
        for label in selected_labels
        if isinstance(label, str) != isinstance(data_labels[0], str)
    ]:
        raise ValueError(
            f"labels contains {format_list(unknown_labels)}, "
            f"but the classes are {format_list(data_labels)}. "
            "Write labels as they appear in the data; to show other names, use target_names."
        )
    return selected_labels


def resolve_target_names(labels: Sequence[Label], target_names: Any) -> list[str]:
    """Return the display name of each of `labels`."""
    if target_names is None:
        return [str(label) for label in labels]
    if isinstance(target_names, Mapping):
        by_label = _map_labels_to_names(labels, target_names)
        names = [str(by_label[label]) for label in labels]
    else:
        names = [str(name) for name in require_ordered_list(target_names, "target_names")]
        if len(names) != len(labels):
            raise ValueError(
                f"target_names has {len(names)} name(s), but the report has {len(labels)} "
                f"class(es): {format_list(labels, 12)}. Give one name for each, in that order."
            )
        _check_names_not_swapped(labels, names)
    check_unique(names, "target_names")
    return names


def _map_labels_to_names(labels: Sequence[Label], names: Mapping[Any, Any]) -> Mapping[Any, Any]:
    """Return `names` by label. Invert it if it maps names to labels, as Keras's does."""
    inverted = {label: name for name, label in names.items() if isinstance(label, Hashable)}
    unnamed = [label for label in labels if label not in names]
    unnamed_if_inverted = [label for label in labels if label not in inverted]
    if not unnamed:
        return names
    if not unnamed_if_inverted:
        check_unique(list(names.values()), "target_names")
        return inverted
    raise ValueError(
        f"target_names has no name for {format_list(min(unnamed, unnamed_if_inverted, key=len))}."
    )


def check_unique(values: Sequence[Label], name: str) -> None:
    if len(set(values)) < len(values):
        repeated = [value for value, count in Counter(values).items() if count > 1]
        raise ValueError(f"{name} repeats {format_list(repeated)}. List each only once.")


def _check_names_not_swapped(labels: Sequence[Label], names: Sequence[str]) -> None:
    """Raise ValueError if a class would be displayed under the label of another class."""
    label_keys = [str(label).casefold() for label in labels]
    known_keys = set(label_keys)
    if not isinstance(labels[0], str) and known_keys != {name.casefold() for name in names}:
        return  # numbering classes from 1 instead of 0 is no swap
    for label, label_key, name in zip(labels, label_keys, names, strict=True):
        if name.casefold() != label_key and name.casefold() in known_keys:
            raise ValueError(
                f"target_names would show class {label!r} under the name {name!r}. Names pair "
                f"with the sorted labels (or with labels=, if given): {format_list(labels, 12)}. "
                "To change the order of the rows, use labels= instead."
            )
