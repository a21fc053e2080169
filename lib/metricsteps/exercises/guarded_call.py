"""Call a learner's function, capturing its output and stopping an infinite loop.

Pyodide has neither threads nor signals, so the timeout is checked at each jump in the bytecode.
"""

import inspect
import io
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from inspect import BoundArguments
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

TIMEOUT_SECONDS = 2.0
# One slow statement, such as the first import of scikit-learn, counts for no more than this.
MAX_SECONDS_PER_JUMP = 0.25
LIBRARY_PATH_PREFIXES = (
    "<frozen ",
    str(Path(inspect.__file__).parent),
    str(Path(np.__file__).parents[1]),
)


class LoopTimeoutError(BaseException):
    """A BaseException, so that `except Exception` in the learner's loop does not catch it."""


class CallResult(NamedTuple):
    value: Any  # the return value, or the exception
    output: str  # standard output and standard error


def is_library_file(filename: str) -> bool:
    return filename.startswith(LIBRARY_PATH_PREFIXES)


class GuardedCaller:
    """Calls functions with captured output and a timeout. Create one with `guard_calls`."""

    def __init__(self) -> None:
        self._thread_id: int | None = None  # set while a call is running
        self._elapsed_seconds = self._last_jump_time = 0.0

    def call_function(self, function: Callable[..., Any], arguments: BoundArguments) -> CallResult:
        args, kwargs, output = arguments.args, arguments.kwargs, io.StringIO()
        self._elapsed_seconds, self._last_jump_time = 0.0, time.monotonic()
        with redirect_stdout(output), redirect_stderr(output):
            self._thread_id = threading.get_ident()
            try:
                try:
                    value = function(*args, **kwargs)
                finally:
                    self._thread_id = None
            except (Exception, SystemExit, LoopTimeoutError) as error:
                value = error
        return CallResult(value, output.getvalue())

    def check_timeout(self, code: CodeType, *_offsets: int) -> Any:
        if is_library_file(code.co_filename):
            return sys.monitoring.DISABLE
        if threading.get_ident() == self._thread_id:
            now = time.monotonic()
            self._elapsed_seconds += min(now - self._last_jump_time, MAX_SECONDS_PER_JUMP)
            self._last_jump_time = now
            if self._elapsed_seconds > TIMEOUT_SECONDS:
                raise LoopTimeoutError
        return None


@contextmanager
def guard_calls() -> Iterator[GuardedCaller]:
    """Yield a caller whose timeout is active inside the `with` block."""
    monitoring, caller = sys.monitoring, GuardedCaller()
    # Debuggers, coverage tools and profilers reserve the IDs 0 to 2, so try those last.
    tool_id = next(
        candidate for candidate in (4, 3, 5, 2, 1, 0) if monitoring.get_tool(candidate) is None
    )
    monitoring.use_tool_id(tool_id, "metricsteps")
    try:
        monitoring.register_callback(tool_id, monitoring.events.JUMP, caller.check_timeout)
        monitoring.set_events(tool_id, monitoring.events.JUMP)
        yield caller
    finally:
        monitoring.free_tool_id(tool_id)
