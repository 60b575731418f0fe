"""Figures of the objective measures: against each other, and against the listeners."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.designs import Design
from analysis.figures import parts
from analysis.figures.parts import Looks
from analysis.figures.style import COLUMN_IN, INK, MUTED, PAGE_IN, new_figure
from analysis.labels import score_label
from analysis.measures import MEASURES
from analysis.wording import TWO_PLACES
from stimuli.systems import REFERENCE

_PANELS_ACROSS = 4
_MIN_RANKED = 4


def nd_against_ngv(summary: pd.DataFrame, looks: Looks) -> Figure:
    """A point for each system in each pair, from one basis of a summary. Best is at top left."""
    figure = new_figure(height_in=2.5)
    axes = figure.subplots()
    nd, ngv = (summary[summary["measure"] == measure] for measure in ("nd", "ngv"))
    points = nd.merge(ngv, on=["pair", "system"], suffixes=("_x", "_y"))
    points = points[points["system"] != REFERENCE]
    axes.hlines(points["mean_y"], points["ci_low_x"], points["ci_high_x"], MUTED, linewidth=0.6)
    axes.vlines(points["mean_x"], points["ci_low_y"], points["ci_high_y"], MUTED, linewidth=0.6)
    _scatter(axes, points, looks)
    keys = {system: parts.dot(looks[system]) for system in points["system"]}
    natural = ngv.loc[ngv["system"] == REFERENCE, "mean"]
    for level in natural.unique():
        line = axes.axhline(level, color=INK, linewidth=0.6, linestyle=(0, (3, 2)), zorder=1)
        keys["natural target"] = line
    axes.set_xlabel("ND (lower is nearer the target)")
    axes.set_ylabel("NGV")
    axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
    axes.margins(x=0.12)
    axes.grid(visible=True)
    parts.legend_above(figure, keys)
    return figure


def measures_against_scores(points: pd.DataFrame, design: Design, looks: Looks) -> Figure:
    """A panel for each basis and measure: `mean_x` is the measure, `mean_y` the listeners' mean."""
    panels = list(points.groupby(["basis", "measure"], sort=False))
    rows = -(-len(panels) // _PANELS_ACROSS)
    across = -(-len(panels) // rows)
    figure = new_figure(PAGE_IN if across > 2 else COLUMN_IN, 0.1 + 1.9 * rows)
    grid = figure.subplots(rows, across, sharey=True, squeeze=False).ravel()
    for axes, ((basis, measure), panel) in zip(grid, panels, strict=False):
        _scatter(
            axes, panel.assign(mean_y=panel["mean_y"] * (100 if design.is_share else 1)), looks
        )
        parts.score_axis(axes, design, upright=True)
        ranks = panel[["mean_x", "mean_y"]].rank()
        title = f"of the {basis}"
        if len(panel) >= _MIN_RANKED and (ranks.nunique() > 1).all():
            rho = TWO_PLACES.number(ranks["mean_x"].corr(ranks["mean_y"]))
            axes.set_title(
                f"\N{GREEK SMALL LETTER RHO} = {rho}", size=7, weight="normal", loc="right"
            )
        axes.set_xlabel(f"{MEASURES[str(measure)].label}\n{title}", size=7)
        axes.set_ylabel("")
        axes.margins(x=0.15)
        axes.locator_params(axis="x", nbins=3)
    for unused in grid[len(panels) :]:
        unused.remove()
    figure.supylabel(score_label(design), size=7.5)
    parts.legend_above(figure, {system: parts.dot(looks[system]) for system in points["system"]})
    return figure


def _scatter(axes: Axes, points: pd.DataFrame, looks: Looks) -> None:
    for system, own in points.groupby("system", sort=False):
        look = looks[str(system)]
        axes.plot(
            own["mean_x"], own["mean_y"], look.marker, mfc=look.colour, mec=INK, mew=0.4, ms=5.5
        )
