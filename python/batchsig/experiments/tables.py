"""An experiment's results, written as CSV, Markdown and plots."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .._util.extras import import_extra
from ..files.writing import open_table_writer

#: The cells by column heading. A cell is None if the paper has no value for it.
TableRow = dict[str, Any]
_MAX_PANEL_COLUMNS = 3
_PNG_DOTS_PER_INCH = 120
_PAPER_STYLE = {"linestyle": "--", "linewidth": 1, "marker": "o", "fillstyle": "none"}


class Plot(NamedTuple):
    """How to plot a table. Columns are named by their headings.

    Attributes:
        x: The column of the independent variable. Text gives a bar chart, and numbers give lines.
        y: The column of the measured values.
        paper: The column of the paper's values, if there is one.
        lines: The column whose distinct values each get a line.
        panels: The columns whose distinct combinations of values each get a panel.
        only: A filter that gives the values to plot for some columns.
        logarithmic: If True, both axes are logarithmic.
        vertical_lines: The x-coordinates to mark, by their labels.
        horizontal_lines: The y-coordinates to mark, by their labels.
    """

    x: str
    y: str
    paper: str | None = None
    lines: str | None = None
    panels: Sequence[str] = ()
    only: Mapping[str, Sequence[object]] = {}
    logarithmic: bool = False
    vertical_lines: Mapping[str, float] = {}
    horizontal_lines: Mapping[str, float] = {}


class Table(NamedTuple):
    """One table of an experiment's results.

    Attributes:
        name: The stem of its file names.
        title: Its heading in the report and in the plot.
        rows: At least one row. All rows have the same headings.
        note: A paragraph that follows the heading.
        plot: How to plot it, or None for no plot.
    """

    name: str
    title: str
    rows: list[TableRow]
    note: str = ""
    plot: Plot | None = None

    def to_markdown(self) -> str:
        """Return the table's section of the report."""
        headings = list(self.rows[0])
        lines = [
            headings,
            ["---"] * len(headings),
            *(map(_format_cell, row.values()) for row in self.rows),
        ]
        cells = "\n".join(f"| {' | '.join(line)} |" for line in lines)
        image_link = f"![{self.title}]({self.name}.svg)" if self.plot else ""
        return "\n\n".join(filter(None, [f"## {self.title}", self.note, image_link, cells])) + "\n"

    def save(self, output_directory: Path) -> None:
        """Write the table as CSV, and its plot as SVG and PNG, into `output_directory`."""
        headings = list(self.rows[0])
        with open_table_writer(
            str(output_directory / f"{self.name}.csv"), dict.fromkeys(headings, "")
        ) as write:
            write({heading: [row[heading] for row in self.rows] for heading in headings})
        if self.plot:
            _save_plot(self, self.plot, output_directory)


def _format_cell(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.{0 if abs(cell) >= 1000 else 1 if abs(cell) >= 10 else 2}f}"
    return "" if cell is None else str(cell)


def group_rows(rows: list[TableRow], columns: Sequence[str]) -> dict[str, list[TableRow]]:
    """Group `rows` by their values in `columns`, which are joined into a label."""
    groups: dict[str, list[TableRow]] = {}
    for row in rows:
        groups.setdefault(", ".join(str(row[column]) for column in columns), []).append(row)
    return groups


def _save_plot(table: Table, plot: Plot, output_directory: Path) -> None:
    rows = [row for row in table.rows if all(row[key] in plot.only[key] for key in plot.only)]
    panels = group_rows(rows, plot.panels)
    column_count = 2 if len(panels) == 4 else min(len(panels), _MAX_PANEL_COLUMNS)
    row_count = -(-len(panels) // column_count)
    size = max(5 * column_count, 8), 3.2 * row_count + 0.6
    figure = import_extra("matplotlib.figure", "A plot").Figure(size, layout="constrained")
    figure.suptitle(table.title)
    for index, (title, panel_rows) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(row_count, column_count, index, title=title)
        (_plot_bars if isinstance(panel_rows[0][plot.x], str) else _plot_lines)(
            axes, plot, panel_rows
        )
        axes.legend(fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))
    # With a fixed salt and no date, equal tables give equal files.
    settings = {"svg.fonttype": "none", "svg.hashsalt": "batchsig"}
    with import_extra("matplotlib", "A plot").rc_context(settings):
        metadata = {"Date": None, "Creator": None}
        figure.savefig(output_directory / f"{table.name}.svg", metadata=metadata)
    figure.savefig(output_directory / f"{table.name}.png", dpi=_PNG_DOTS_PER_INCH)


def _plot_bars(axes: Any, plot: Plot, rows: list[TableRow]) -> None:
    indices = range(len(rows))
    for shift, label, column in ((-0.2, "here", plot.y), (0.2, "paper", plot.paper)):
        if column:
            values = [row[column] or 0 for row in rows]
            axes.barh([index + shift for index in indices], values, 0.4, label=label)
    axes.set_yticks(indices, [row[plot.x] for row in rows])
    axes.set_xlabel(plot.y)
    axes.invert_yaxis()


def _plot_lines(axes: Any, plot: Plot, rows: list[TableRow]) -> None:
    for label, series_rows in group_rows(rows, [plot.lines] if plot.lines else []).items():
        x = [row[plot.x] for row in series_rows]
        (line,) = axes.plot(
            x, [row[plot.y] for row in series_rows], marker=".", label=label or "here"
        )
        if plot.paper:
            paper_values = [row[plot.paper] for row in series_rows]
            axes.plot(x, paper_values, color=line.get_color(), **_PAPER_STYLE)
    if plot.paper:
        axes.plot([], [], color="gray", label="paper", **_PAPER_STYLE)
    for index, (label, position) in enumerate(plot.vertical_lines.items(), 1):
        axes.axvline(position, color=f"C{index}", linestyle="-.", linewidth=1, label=label)
    for label, position in plot.horizontal_lines.items():
        axes.axhline(position, color="black", linestyle=":", linewidth=1, label=label)
    axes.set(xlabel=plot.x, ylabel=plot.y)
    axes.grid(alpha=0.3)
    if plot.logarithmic:
        ticks = sorted({row[plot.x] for row in rows})
        axes.set(xscale="log", yscale="log")
        axes.set_xticks(ticks, map(str, ticks))
        axes.yaxis.get_major_locator().set_params(subs=(1, 2, 5))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
    else:
        axes.locator_params("x", integer=all(isinstance(row[plot.x], int) for row in rows))
