"""A report's plots. Each is an SVG element that is small enough to be read on a phone."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mc_plugins.analysis.figures import Figures
from mc_reader.extras import needing

COLOURS = ("#666666", "#0072b2", "#d55e00", "#009e73")
"""The baseline's, then those of the runs that share a plot with it. Colour-blind readers can tell them apart."""
MARKERS = {"o": "\u25cf", "s": "\u25a0", "^": "\u25b2", "D": "\u25c6"}
"""matplotlib's names and the characters for a legend, in the order of `COLOURS`. They survive a grey print."""

_STYLE: Any = {
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": "medium",
    "font.size": 9,
    "svg.fonttype": "none",
    "svg.hashsalt": "report",
}
_GOLD = "#17833b"
_LOG_FROM_RATIO = 6
_HEAT_MAP_CELL = 0.135


@contextmanager
def drawing(image: io.BytesIO, width: float, height: float, **saving: Any) -> Iterator[Any]:
    """A figure that is saved into `image` at the end, as a PNG unless `saving` says otherwise."""
    with needing("research"):
        import matplotlib
        from matplotlib.figure import Figure
    # The font lacks some scripts, and matplotlib warns of each such character.
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = Figure((width, height), dpi=120, layout="constrained")
        yield figure
        figure.savefig(image, **saving)


def by_epoch(figures: Sequence[Figures], metric: str, title: str) -> str:
    with _panel(image := io.BytesIO(), 2.6, 2.1) as axes:
        for each, colour, marker in zip(figures, COLOURS, MARKERS, strict=False):
            train, holdout = (each["curves"][f"{split}_{metric}"] for split in ("train", "holdout"))
            lone_point = {"marker": marker, "fillstyle": "none"} if len(train) == 1 else {}
            axes.plot(range(1, len(train) + 1), train, ":", color=colour, linewidth=1, **lone_point)
            axes.plot(range(1, len(holdout) + 1), holdout, color=colour, marker=marker, markersize=3)
        axes.set(xlabel="Epoch", title=title)
        axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        if metric == "loss":  # A teacher's terms make a training loss ten times the others.
            _logarithmic_if_wide(axes, "y")
    return _element(image)


def by_minute(figures: Sequence[Figures]) -> str:
    with _panel(image := io.BytesIO(), 2.6, 2.1) as axes:
        for each, colour, marker in zip(figures, COLOURS, MARKERS, strict=False):
            minutes = np.add(each["curves"]["minutes"], each["teacher_minutes"] or 0)
            points = np.reshape(list(zip(minutes, each["curves"]["holdout_f1"], strict=False)), (-1, 2))
            axes.plot(*points.T, color=colour, marker=marker, markersize=3)
        axes.set(xlabel="Minutes", title="Holdout F1", xlim=(0, None))
    return _element(image)


def f1_by_speed(figures: Sequence[Figures]) -> str:
    """The points are numbered from 1. A line joins those that no other run beats in both."""
    points = [(each["profile"]["model"]["questions_per_second"], each["dev"]["f1"]) for each in figures]
    unbeaten = [point for point in points if not any(x > point[0] and y > point[1] for x, y in points)]
    with _panel(image := io.BytesIO(), 3.6, 2.9) as axes:
        axes.plot(*zip(*sorted(unbeaten), strict=True), color="#bbbbbb", zorder=1)
        axes.scatter(*zip(*points, strict=True), s=130, color=COLOURS[1], edgecolors="white", zorder=2)
        for number, point in enumerate(points, 1):
            axes.text(*point, str(number), color="white", ha="center", va="center_baseline", fontsize=7.5)
        axes.set(xlabel="Questions a second", ylabel="Dev F1")
        axes.margins(0.1)
        _logarithmic_if_wide(axes, "x")
    return _element(image)


def heat_map(values: NDArray, rows: Sequence[str], columns: Sequence[str], gold: range, square: bool) -> str:
    """`gold` are the answer's rows. If it is `square`, they are its columns too."""
    size = 1.7 + _HEAT_MAP_CELL * len(columns), 1.0 + _HEAT_MAP_CELL * len(rows)
    with _panel(image := io.BytesIO(), *size) as axes:
        shading = axes.imshow(values, cmap="Blues", aspect="auto", interpolation="none")
        axes.figure.colorbar(shading, aspect=50, pad=0.02).ax.tick_params(labelsize=8)
        axes.xaxis.tick_top()
        axes.set_xticks(range(len(columns)), [word[:14] for word in columns], rotation=90, fontsize=8)
        axes.set_yticks(range(len(rows)), [word[:14] for word in rows], fontsize=8)
        for axis, frame in [(axes.yaxis, axes.axhspan), (axes.xaxis, axes.axvspan)][: 1 + square] if gold else []:
            frame(gold.start - 0.5, gold.stop - 0.5, fill=False, edgecolor=_GOLD, linewidth=1.5, clip_on=False)
            for label in axis.get_ticklabels()[gold.start : gold.stop]:
                label.set(color=_GOLD, fontweight="bold")
    return _element(image)


@contextmanager
def _panel(image: io.BytesIO, width: float, height: float) -> Iterator[Any]:
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    with drawing(image, width, height, format="svg", metadata=no_metadata) as figure:
        yield figure.subplots()


def _element(image: io.BytesIO) -> str:
    """Without the XML prologue, which has no place inside a page."""
    document = image.getvalue().decode()
    return document[document.index("<svg") :]


def _logarithmic_if_wide(axes: Any, name: str) -> None:
    """Over a narrower range, a logarithmic axis may have a single number on it."""
    from matplotlib.ticker import LogLocator, NullFormatter

    low, high = getattr(axes.dataLim, f"interval{name}")
    if 0 < low * _LOG_FROM_RATIO < high:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
        axis.set_major_formatter("{x:,g}")
        axis.set_minor_formatter(NullFormatter())
