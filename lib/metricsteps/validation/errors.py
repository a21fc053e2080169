"""Errors about options: ambiguous input, and a value that is not one of the choices."""

from collections.abc import Mapping, Sequence

from ..messages import format_list


def format_option(name: str) -> str:
    """Format the keyword parameter `name` for a message, as in `rows=`."""
    return f"{name}="


class AmbiguousInputError(ValueError):
    """The input has several interpretations. `choices` maps each option to its valid values."""

    def __init__(self, description: str, choices: Mapping[str, Sequence[str]]) -> None:
        super().__init__(description, choices)
        self.description = description
        self.choices = choices

    def __str__(self) -> str:
        options = " and ".join(map(format_option, self.choices))
        values = format_list(next(iter(self.choices.values())), 30)
        return f"{self.description} Set {options} from: {values}."


def check_choice(name: str, value: str | None, *choices: str | None) -> None:
    """Raise ValueError unless `value`, of the parameter `name`, is one of `choices`."""
    if value not in choices:
        expected = " or ".join(map(repr, filter(None, choices)))
        raise ValueError(f"{name} must be {expected}, got {value!r}.")
