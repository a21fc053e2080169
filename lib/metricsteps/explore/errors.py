"""Tells a learner's invalid input, which an explorer displays, from a bug, which it logs."""

import dis
from collections.abc import Iterator
from contextlib import contextmanager


class InvalidInputError(ValueError):
    """Input that an explorer cannot use. The message is displayed to the learner as it is."""


@contextmanager
def translate_validation_errors() -> Iterator[None]:
    """Re-raise the library's validation errors as InvalidInputError.

    Use it only around a call that passes the learner's own data to the library.
    """
    try:
        yield
    except ValueError as error:
        if not _is_raised_by_library(error):
            raise
        raise InvalidInputError(str(error)) from error


def _is_raised_by_library(error: ValueError) -> bool:
    """Return whether `error` comes from a `raise` statement in this package.

    Validation raises plain ValueError, as do bugs such as a failed unpacking or a NumPy shape
    mismatch, so the type alone does not separate them.
    """
    traceback = error.__traceback__
    assert traceback is not None
    while traceback.tb_next is not None:
        traceback = traceback.tb_next
    frame = traceback.tb_frame
    is_in_package = frame.f_globals.get("__name__", "").startswith("metricsteps.")
    return is_in_package and dis.opname[frame.f_code.co_code[traceback.tb_lasti]] == "RAISE_VARARGS"
