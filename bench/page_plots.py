"""The plots of docs/benchmarks.md, as small SVG files."""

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


def dots(series: dict[str, dict[str, float]], label: str, mark: float) -> Any:
    """A line per key of the first series, with a rule at `mark`."""
    names = list(next(iter(series.values())))
    figure = Figure(figsize=(7.5, 1 + 0.21 * len(names)), layout="constrained")
    axes = figure.subplots()
    for (title, values), colour, marker in zip(series.items(), COLOURS, "oDs"):
        shown = [name for name in names if name in values]
        axes.plot([values[name] for name in shown], [names.index(name) for name in shown], marker,
                  color=colour, markersize=5, label=title)
    axes.axvline(mark, color="0.3", linewidth=0.8, linestyle="--")
    axes.set(xscale="log", xlabel=label, ylim=(len(names) - 0.5, -0.5))
    low, high = axes.get_xlim()
    axes.set_xticks([x for x in (0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500) if low <= x <= high])
    axes.set_yticks(range(len(names)), names)
    axes.xaxis.set_major_formatter(NUMBERS)
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(color="0.92")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=len(series))
    return figure


def peers(native: Run, plain: Run) -> Any:
    def ratios(run: Run) -> dict[str, float]:
        return {row[0].split("`")[1].partition("/")[2]: float(row[3]) for row in run.ratios
                if row[0].startswith("OpenCV")}

    return dots({"native": ratios(native), "plain -O2": ratios(plain)},
                "times as fast as OpenCV (the rule is the target)", 2)


def lanes(run: Run) -> Any:
    rates = run.rates(("likelihood/", "proposal/", "camera/", "body/"))
    widest = run.context["lanes"]

    def gains(scalar: str) -> dict[str, float]:
        return {name.partition("/")[2]: row[variant] / row[f"{scalar}_x1"]
                for name, row in rates.items() if widest in row
                for variant in row if variant.startswith(scalar) and not variant.endswith("_x1")}

    return dots({"float": gains("float"), "double": gains("double")},
                "times as fast on native lanes as on scalars", 1)


def growth(run: Run) -> Any:
    figure = Figure(figsize=(7.5, 3.8), layout="constrained")
    grid = figure.subplots(2, 5, sharex="col", sharey="row")
    kinds = ["cameras", "lines", "samples", "parts", "frames"]
    trackers = ["keypoints", "masks", "paper"]
    legend = {}
    for axis, rows in run.axes().items():
        tracker, kind = axis.split("/")
        column = grid[:, kinds.index(kind)]
        for axes, field, unit in zip(column, ("cpu_time", "bytes"), (1, 1000)):
            legend[tracker], = axes.loglog(list(rows), [row[field] / unit for row in rows.values()],
                                           "o-", color=COLOURS[trackers.index(tracker)],
                                           markersize=3)
            axes.set_xticks([min(rows), max(rows)])
            axes.grid(color="0.92")
            for side in axes.xaxis, axes.yaxis:
                side.set_major_formatter(NUMBERS)
                side.set_minor_locator(NullLocator())
        column[1].set_xlabel(kind)
    grid[0, 0].set_ylabel("µs a frame")
    grid[1, 0].set_ylabel("kB held")
    grid[0, 0].legend(legend.values(), legend.keys(), loc="upper left", handlelength=1)
    return figure


def draw_all(native: Run, plain: Run, folder: Path) -> None:
    with matplotlib.rc_context(STYLE):
        figures = {"peers": peers(native, plain), "lanes": lanes(native), "growth": growth(native)}
        for name, figure in figures.items():
            figure.savefig(folder / f"benchmark_{name}.svg",
                           metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
