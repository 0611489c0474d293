"""Stopping long work from another thread."""

from contextvars import ContextVar
from threading import Event

stop_signal: ContextVar[Event | None] = ContextVar("stop_signal", default=None)
"""Set it in the thread that does the work."""


class CancelledError(BaseException):
    """Like Ctrl-C, it passes through the handlers that record a run's failure."""


def check_for_stop() -> None:
    if (signal := stop_signal.get()) and signal.is_set():
        raise CancelledError
