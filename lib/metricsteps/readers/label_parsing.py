"""Convert the label texts of a file to class labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from ..messages import format_list
from ..validation.errors import AmbiguousInputError
from ..validation.label_encoding import MAX_CLASSES, Label
from .cell_parsing import MISSING_VALUE_PATTERN, TRUTH_VALUES, normalize_label_key, parse_integer
from .read_options import ReadOptions

MAX_LABEL_LENGTH = 1_000
_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\n-\x1f\x7f-\x9f\u2028\u2029]")
_MISSING_VALUE_WORDS = {"na", "n/a", "nan", "<na>", "null", "?"}


def parse_labels(
    texts: Sequence[str], describe_location: Callable[[str], str], options: ReadOptions
) -> dict[str, Label]:
    """Map each normalized text to its class label.

    `describe_location` formats the first occurrence of a text for an error message.
    """
    if len(texts) > MAX_CLASSES:
        raise ValueError(
            f"The file has {len(texts):,} classes, over the limit of {MAX_CLASSES:,}. Check that "
            "the columns contain labels, not IDs."
        )
    for text in texts:
        if MISSING_VALUE_PATTERN.fullmatch(text):
            raise ValueError(
                f"{text} ({describe_location(text)}) is not a label. "
                "Replace it with the correct one."
            )
        if len(text) > MAX_LABEL_LENGTH or _CONTROL_CHARACTER_PATTERN.search(text):
            raise ValueError(
                f"The label {text[:40]!r} ({describe_location(text)}) is not one line of at most "
                f"{MAX_LABEL_LENGTH:,} printable characters. Check for a quote left open, or a "
                "wrong encoding."
            )
    if boolean_labels := _parse_boolean_labels(texts, options):
        return boolean_labels
    integers = {text: parse_integer(text) for text in texts}
    if None not in integers.values():
        return {text: integer or 0 for text, integer in integers.items()}
    name_by_text = {
        text: text if integer is None else str(integer) for text, integer in integers.items()
    }
    resolved_names = _resolve_lookalike_labels(name_by_text, describe_location, options)
    missing_value_texts = [text for text in resolved_names if text.lower() in _MISSING_VALUE_WORDS]
    if missing_value_texts:
        options.notes.append(
            f"Counted as a class, not as a missing label: {format_list(missing_value_texts)}."
        )
    are_all_integers = all(parse_integer(text) is not None for text in resolved_names.values())
    return {
        text: int(resolved_names[name]) if are_all_integers else resolved_names[name]
        for text, name in name_by_text.items()
    }


def _parse_boolean_labels(texts: Sequence[str], options: ReadOptions) -> dict[str, Label]:
    """Map `texts` to booleans, or to 0 and 1 if any is a number. Return {} for other labels."""
    values = {text: TRUTH_VALUES.get(text.lower(), parse_integer(text)) for text in texts}
    if not texts or not {*values.values()} <= {0, 1}:
        return {}
    if is_mixed := len(set(map(type, values.values()))) > 1:
        options.notes.append("True is counted as 1, and False as 0.")
    label_type = int if is_mixed or parse_integer(texts[0]) is not None else bool
    return {text: label_type(value == 1) for text, value in values.items()}


def _resolve_lookalike_labels(
    name_by_text: dict[str, str], describe_location: Callable[[str], str], options: ReadOptions
) -> dict[str, str]:
    """Map each name to the name of its class, as `options.lookalikes` specifies."""
    groups: defaultdict[object, dict[str, str]] = defaultdict(dict)
    for text, name in name_by_text.items():
        groups[normalize_label_key(name)].setdefault(name, text)
    if lookalike_groups := sorted((group for group in groups.values() if len(group) > 1), key=min):
        difference = "differ only in letter case, spacing, a full stop or zeros"
        if options.lookalikes is None:
            first, second, *_ = lookalike_groups[0].values()
            raise AmbiguousInputError(
                f"The labels {first!r} ({describe_location(first)}) and {second!r} "
                f"({describe_location(second)}) {difference}. Should such labels be merged "
                "into one class, or kept apart?",
                {"lookalikes": ["merge", "keep"]},
            )
        outcome = "merged" if options.lookalikes == "merge" else "kept apart"
        example = format_list(sorted(lookalike_groups[0]))
        options.notes.append(f"Labels that {difference} are {outcome}, such as {example}.")
    resolved_names: dict[str, str] = {}
    for group in groups.values():
        # The shortest name, and of those the one in lower case.
        canonical_name = min(group, key=lambda name: (len(name), name.swapcase()))
        resolved_names |= {
            name: canonical_name if options.lookalikes == "merge" else name for name in group
        }
    return resolved_names
