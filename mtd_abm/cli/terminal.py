"""Tables and progress for people. Names that users typed are never read as markup."""

import contextlib
import operator
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from rich import box
from rich.console import Console, JustifyMethod
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table

_QUIET_SECONDS = 1.0
_LOG_EVERY_SECONDS = 10.0


def say(text: object = "") -> None:
    _console().print(text, soft_wrap=isinstance(text, str))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1) -> None:
    """The first `words` columns are text, and the rest figures."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    rows = list(rows)
    columns = list(zip(headings, *rows, strict=True))
    for number, width in enumerate(_widths(columns, _console().width - 3 * (len(columns) - 1))):
        justify: JustifyMethod = "left" if number < words else "right"
        grid.add_column(headings[number], justify=justify, overflow="fold", width=width)
    for row in rows:
        grid.add_row(*row)
    say()
    say(grid)


def _widths(columns: list[tuple[str, ...]], room: int) -> list[int]:
    """Rich would narrow all alike. Here headings wrap first, then cells, and words break last."""
    widths = [min(_longest(column), max(room, 1)) for column in columns]
    words = [_longest(" ".join(column).split()) for column in columns]
    cells = [max(word, _longest(column[1:])) for word, column in zip(words, columns, strict=True)]
    for floors in (cells, words, [1] * len(columns)):
        while sum(widths) > room and max(spare := list(map(operator.sub, widths, floors))) > 0:
            widths[spare.index(max(spare))] -= 1
    return widths


def _longest(texts: Iterable[str]) -> int:
    return max(map(len, texts), default=0)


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
