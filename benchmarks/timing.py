"""Timing helpers, and Markdown tables for their results."""

from batchsig._core import get_backend
from batchsig.experiments.timing import get_processor_name, measure_best_seconds

__all__ = ["measure_best_seconds", "print_row", "print_table"]


def print_table(*headings):
    """Print a line that names the CPU and the back end, and then the table's header."""
    print(f"\n{get_processor_name()}, back end {get_backend()}\n")
    print_row(*headings)
    print("|---" * len(headings) + "|")


def print_row(*cells):
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)
