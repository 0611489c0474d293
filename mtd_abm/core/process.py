"""Tuning for the processes that are ours alone: the command line and its workers."""

import atexit
import gc


def collect_less_often() -> None:
    """Collecting garbage among the libraries' objects takes much of a short run."""
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)
