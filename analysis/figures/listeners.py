"""The figure that shows which listeners stand apart from the panel."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from analysis.figures import parts
from analysis.figures.style import INK, MUTED, PALETTE, WARNING, new_figure
from analysis.wording import Unit

_MARKS = {"kept": ("o", PALETTE[0].colour), "flagged": ("^", "#f0b030"), "excluded": ("X", WARNING)}
_MOST_NAMED = 8


def listener_map(diagnostics: pd.DataFrame, unit: Unit) -> Figure:
    """Agreement with the others, against the side chosen if known, or else against harshness."""
    figure = new_figure(height_in=2.3)
    axes = figure.subplots()
    if diagnostics["chose_first"].notna().any():
        across, middle, reach = diagnostics["chose_first"] * 100, 50, 56.0
        axes.set_xlabel("Chose the first clip (%)")
    else:
        across, middle = diagnostics["offset"] * unit.factor, 0
        reach = 1.25 * across.abs().max() or 1
        axes.set_xlabel("Mean score less the other listeners'")
    # A listener who never varied has no correlation, and is the one who most needs showing.
    points = diagnostics.assign(x=across, y=diagnostics["correlation"].fillna(0)).dropna(subset="x")
    keys = {}
    for status, (marker, colour) in _MARKS.items():
        group = points[points["status"] == status]
        if group.empty:
            continue
        crowd = len(group) > 500
        [line] = axes.plot(group["x"], group["y"], marker, mfc=colour, mec=INK, mew=0.3)
        line.set(alpha=0.3 if crowd else 0.85, markersize=2 if crowd else 4.5, rasterized=crowd)
        keys[f"{status} ({len(group)})"] = Line2D([], [], ls="", marker=marker, color=colour)
    named = points[points["status"] != "kept"]
    if len(named) <= _MOST_NAMED and (named["listener"].str.len() <= 12).all():
        for name, x, y in zip(named["listener"], named["x"], named["y"], strict=True):
            side, align = (-5, "right") if x > middle else (5, "left")
            axes.annotate(
                name, (x, y), (side, 0), textcoords="offset points", ha=align, va="center", size=6
            )
    axes.axvline(middle, color=MUTED, linewidth=0.6, zorder=1)
    axes.set_xlim(middle - reach, middle + reach)
    axes.set_ylim(min(points["y"].min(), 0) - 0.08, 1.05)
    axes.set_ylabel("Correlation with the others")
    axes.grid(visible=True)
    parts.legend_above(figure, keys)
    return figure
