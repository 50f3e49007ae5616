"""A progress bar that is drawn only on a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .._engine.workers import Progress


@contextmanager
def show_progress(
    estimate_total: Callable[[], int | None], *, is_quiet: bool = False
) -> Iterator[Progress | None]:
    """Draw a progress bar on standard error.

    Args:
        estimate_total: A function that returns the expected total row count, or None.
        is_quiet: Whether to draw nothing even on a terminal.

    Yields:
        The `progress` argument for `batch_verify`, which is None without a terminal.
    """
    if is_quiet or not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(unit=" rows", unit_scale=True, leave=False, delay=0.3) as bar:

        def advance_bar(row_count: int) -> None:
            total = estimate_total()
            bar.total = total and max(total, bar.n + row_count)
            bar.update(row_count)

        yield advance_bar
