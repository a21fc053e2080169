"""Format class names and lists for notes and error messages."""

from collections.abc import Sequence
from typing import Any

MAX_NAME_LENGTH = 60


def truncate_middle(name: str, max_length: int = MAX_NAME_LENGTH) -> str:
    """Shorten `name` to `max_length`. Keep both ends, as long names often differ at the end."""
    if len(name) <= max_length:
        return name
    return f"{name[: max_length // 2]}…{name[1 - max_length // 2 :]}"


def format_list(items: Sequence[Any], max_items: int = 6) -> str:
    """Format `items` as "'a', 'b' and 'c'", and count those after the first `max_items`."""
    formatted = [truncate_middle(repr(item)) for item in items[:max_items]]
    if len(items) > max_items:
        formatted.append(f"{len(items) - max_items} more")
    return " and ".join(filter(None, [", ".join(formatted[:-1]), *formatted[-1:]]))
