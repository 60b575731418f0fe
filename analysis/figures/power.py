"""The power plot."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.figure import Figure

from analysis.figures.parts import legend_above
from analysis.figures.style import INK, PALETTE, new_figure


def power_curves(
    power: Callable[[int, int], float],
    sentence_counts: Sequence[int],
    most_listeners: int,
    wanted_power: float,
) -> Figure:
    """Power against listeners, with a curve for each number of sentences."""
    figure = new_figure(height_in=2.3)
    axes = figure.subplots()
    listeners = np.unique(np.geomspace(3, most_listeners, 40).round().astype(int))
    keys = {}
    for sentences, look in zip(sentence_counts, PALETTE, strict=False):
        percent = [100 * power(count, sentences) for count in listeners]
        [keys[f"{sentences} sentences"]] = axes.plot(
            listeners,
            percent,
            color=look.colour,
            marker=look.marker,
            markevery=0.15,
            ms=3.5,
            clip_on=False,
        )
    axes.axhline(100 * wanted_power, color=INK, linewidth=0.7, linestyle=(0, (3, 2)), zorder=1)
    axes.set(xlim=(0, most_listeners), ylim=(0, 100), xlabel="Listeners", ylabel="Power (%)")
    axes.grid(visible=True)
    legend_above(figure, keys)
    return figure
