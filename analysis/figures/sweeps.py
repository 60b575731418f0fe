"""The 2016 paper's objective figures: ND against NGV as settings vary, and cepstra over time."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from numpy.typing import NDArray

from analysis.figures.style import (
    COLUMN_IN,
    INK,
    MUTED,
    PAGE_IN,
    PALETTE,
    new_figure,
    paper_style,
    system_looks,
)

_DASHES = ("-", "--", "-.", ":")
_PANELS_ACROSS = 2


@paper_style()
def sweep_figure(points: pd.DataFrame, varied: Sequence[str]) -> Figure:
    """A panel for each pair. Each line follows the first of `varied`, with the others held."""
    along, *held = varied
    if "method" not in varied and points["method"].nunique() > 1:
        held = ["method", *held]
    panels = list(points.groupby("pair", sort=False))
    across = min(len(panels), _PANELS_ACROSS)
    down = -(-len(panels) // across)
    figure = new_figure(COLUMN_IN if across == 1 else PAGE_IN, 0.4 + 2.4 * down)
    for index, (pair, rows) in enumerate(panels):
        axes = figure.add_subplot(down, across, index + 1)
        lines = list(rows.groupby(held, sort=False)) if held else [((), rows)]
        for (values, line), look, dashes in zip(
            lines, cycle(PALETTE), cycle(_DASHES), strict=False
        ):
            label = ", ".join(map(_setting, held, values))
            axes.plot(
                line["ngv"],
                line["nd"],
                color=look.colour,
                marker=look.marker,
                linestyle=dashes,
                label=label,
            )
        leftmost = min((line for _, line in lines), key=lambda line: line["ngv"].mean())
        for row in leftmost.to_dict("records"):
            axes.annotate(
                _value(row[along]),
                (row["ngv"], row["nd"]),
                xytext=(0, 6),
                textcoords="offset points",
                ha="right",
                color=MUTED,
                fontsize=6.5,
            )
        axes.set(xlabel="NGV (1 is natural)", ylabel="ND (lower is closer)")
        axes.set_title(f"{pair}, by {along}")
        axes.margins(0.1)
        axes.grid()
    if held:
        figure.legend(
            *axes.get_legend_handles_labels(), loc="outside lower center", ncols=3 * across
        )
    return figure


@paper_style()
def trajectory_figure(
    title: str,
    times_s: NDArray[np.float64],
    target: NDArray[np.float64],
    systems: Mapping[str, NDArray[np.float64]],
    coefficients: Sequence[int] = (1, 3),
) -> Figure:
    """Coefficients over time. Tracks are frames by c1 upwards, with NaN where there is a gap."""
    figure = new_figure(PAGE_IN, 0.6 + 1.3 * len(coefficients))
    panels = figure.subplots(len(coefficients), sharex=True, squeeze=False)[:, 0]
    looks = system_looks(systems)
    for axes, coefficient in zip(panels, coefficients, strict=True):
        axes.plot(times_s, target[:, coefficient - 1], color=INK, linewidth=0.8, label="target")
        for (name, track), dashes in zip(systems.items(), cycle(_DASHES), strict=False):
            axes.plot(
                times_s, track[:, coefficient - 1], dashes, color=looks[name].colour, label=name
            )
        axes.set_ylabel(f"c{coefficient}")
    panels[0].set_title(title)
    panels[-1].set_xlabel("Time in the source recording (s)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=6)
    return figure


def _setting(name: str, value: object) -> str:
    return str(value) if name == "method" else f"{name} = {_value(value)}"


def _value(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
