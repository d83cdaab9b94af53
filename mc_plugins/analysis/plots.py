"""A report's plots, as PNG images."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mc_reader.extras import needing

_STYLE: Any = {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False, "font.size": 9}


@contextmanager
def drawing(image: io.BytesIO, width: float, height: float) -> Iterator[Any]:
    """A figure that is saved into `image` at the end."""
    with needing("research"):
        import matplotlib
        from matplotlib.figure import Figure
        from matplotlib.rcsetup import cycler
    pairs: Any = matplotlib.color_sequences["tab20"]
    colours = {"axes.prop_cycle": cycler(color=pairs[::2] + pairs[1::2])}  # Ten dark, then ten light.
    # The font lacks some scripts, and matplotlib warns of each such character.
    with matplotlib.rc_context(_STYLE | colours), warnings.catch_warnings(action="ignore"):
        figure = Figure((width, height), dpi=120, layout="constrained")
        yield figure
        figure.savefig(image, format="png")


def curves(figures: list[dict[str, Any]]) -> bytes:
    with drawing(image := io.BytesIO(), 10, 3.6) as figure:
        loss, f1, timed = figure.subplots(1, 3)
        for index, each in enumerate(figures):
            found, line = each["curves"], {"color": f"C{index}", "marker": "os^"[index // 10 % 3], "markersize": 3}
            for axes, metric in ((loss, "loss"), (f1, "f1")):
                for split, dashes in (("train", ":"), ("holdout", "-")):
                    values = found[f"{split}_{metric}"]
                    axes.plot(range(1, len(values) + 1), values, linestyle=dashes, **line)
            timed.plot(found["minutes"][: len(found["holdout_f1"])], found["holdout_f1"], **line)
        for axes, name in ((loss, "Loss"), (f1, "F1")):
            axes.set(xlabel="Epoch", title=f"{name}: holdout, and train dotted")
            axes.xaxis.get_major_locator().set_params(integer=True, min_n_ticks=1)
        loss.set_yscale("log")  # A teacher's terms make a training loss ten times the others.
        loss.yaxis.set_major_formatter("{x:g}")
        loss.yaxis.set_minor_formatter(lambda value, _: f"{value:g}" if f"{value:e}"[0] in "25" else "")
        timed.set(xlabel="Training minutes", title="Holdout F1", xlim=(0, None))
        _legend(figure, timed.lines, figures)
    return image.getvalue()


def bars(figures: list[dict[str, Any]], key: str, title: str) -> bytes:
    groups = figures[0][key]
    with drawing(image := io.BytesIO(), 10, 3.2) as figure:
        axes, width = figure.subplots(), 0.8 / len(figures)
        for index, each in enumerate(figures):
            heights = [each[key].get(group, {}).get("f1", 0) for group in groups]
            axes.bar(np.arange(len(groups)) - 0.4 + (index + 0.5) * width, heights, width)
        axes.set_xticks(range(len(groups)), [f"{group}\n{found['questions']:,}" for group, found in groups.items()])
        axes.set(xlabel=f"{title}, and the number of questions", ylabel="Dev F1", ylim=(0, 100))
        _legend(figure, axes.containers, figures)
    return image.getvalue()


def heat_map(values: NDArray, rows: Sequence[str], columns: Sequence[str]) -> bytes:
    with drawing(image := io.BytesIO(), 2.5 + 0.15 * len(columns), 1.4 + 0.15 * len(rows)) as figure:
        axes = figure.subplots()
        figure.colorbar(axes.imshow(values, cmap="Blues", aspect="auto"), fraction=0.02, pad=0.01)
        axes.set_xticks(range(len(columns)), [word[:16] for word in columns], rotation=90, fontsize=8)
        axes.set_yticks(range(len(rows)), [word[:16] for word in rows], fontsize=8)
    return image.getvalue()


def _legend(figure: Any, handles: Sequence[Any], figures: list[dict[str, Any]]) -> None:
    names = [each["name"] for each in figures]
    columns = max(min(len(names), 120 // (max(map(len, names)) + 8)), 1)
    figure.legend(handles, names, loc="outside lower center", ncols=columns, frameon=False)
