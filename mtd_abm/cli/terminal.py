"""Tables and progress for people. Names that users typed are never read as markup."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

_LONGEST_WHOLE_WORD = 24
_QUIET_SECONDS = 1.0
_LOG_EVERY_SECONDS = 10.0


def say(text: object = "") -> None:
    _console().print(text, soft_wrap=isinstance(text, str), crop=False)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1) -> None:
    """The first `words` columns are text, and the rest figures."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    rows = list(rows)
    for number, column in enumerate(zip(headings, *rows, strict=True)):
        longest = max(map(len, " ".join(column).split()), default=0)
        grid.add_column(
            column[0],
            justify="left" if number < words else "right",
            overflow="fold",
            min_width=min(longest, _LONGEST_WHOLE_WORD),
        )
    for row in rows:
        grid.add_row(*row)
    say()
    say(grid)


def _console(stderr: bool = False) -> Console:
    return Console(markup=False, highlight=False, emoji=False, stderr=stderr)


@contextlib.contextmanager
def working(task: str) -> Iterator[Callable[[int, int], None]]:
    """Show progress on standard error once the work proves long: a bar, or lines for a log.

    What plug-ins print goes there too, so that standard output holds only the result.
    """
    console = _console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=console, transient=True)
    job = bar.add_task(task)
    due = time.monotonic() + (_QUIET_SECONDS if console.is_terminal else _LOG_EVERY_SECONDS)

    def report(done: int, total: int) -> None:
        nonlocal due
        if (now := time.monotonic()) < due:
            return
        if console.is_terminal:
            bar.update(job, completed=done, total=total or None)
            bar.start()
            due = now + 0.1
        else:
            console.print(f"{task}: {done:,}" + f" of {total:,}" * bool(total))
            due = now + _LOG_EVERY_SECONDS

    with contextlib.redirect_stdout(sys.stderr):
        try:
            yield report
        finally:
            if bar.live.is_started:
                bar.stop()
