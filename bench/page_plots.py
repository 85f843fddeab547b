"""The plot of docs/results/benchmarks.md, as a small SVG file."""

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator
from page_results import Run

COLOURS = ("#1f6fb2", "#d9822b", "#3a9160")
NUMBERS = FuncFormatter(lambda value, _: f"{value:,g}")
STYLE = {"svg.fonttype": "none", "svg.hashsalt": "hypersample", "font.size": 9,
         "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}


def growth(run: Run) -> Any:
    figure = Figure(figsize=(7.5, 3.8), layout="constrained")
    grid = figure.subplots(2, 5, sharex="col", sharey="row")
    kinds = ["cameras", "lines", "samples", "parts", "frames"]
    trackers = ["keypoints", "masks", "paper"]
    legend = {}
    for axis, rows in run.groups("scale").items():
        sizes = [int(size) for size in rows]
        tracker, kind = axis.split("/")
        column = grid[:, kinds.index(kind)]
        for axes, field, unit in zip(column, ("cpu_time", "bytes"), (1, 1000)):
            legend[tracker], = axes.loglog(sizes, [row[field] / unit for row in rows.values()],
                                           "o-", color=COLOURS[trackers.index(tracker)],
                                           markersize=3)
            axes.set_xticks([min(sizes), max(sizes)])
            axes.grid(color="0.92")
            for side in axes.xaxis, axes.yaxis:
                side.set_major_formatter(NUMBERS)
                side.set_minor_locator(NullLocator())
        column[1].set_xlabel(kind)
    grid[0, 0].set_ylabel("µs a frame")
    grid[1, 0].set_ylabel("kB held")
    grid[0, 0].legend(legend.values(), legend.keys(), loc="upper left", handlelength=1)
    return figure


def draw_growth(run: Run, file: Path) -> None:
    with matplotlib.rc_context(STYLE):
        growth(run).savefig(file, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
