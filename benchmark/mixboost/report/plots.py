"""The kinds of plot that the paper's figures need."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from mixboost.analysis.significance import Posterior
from mixboost.analysis.summary import Estimate
from mixboost.report.figure import COLOURS, MARKERS, canvas

CORNERS = np.array([[0, 0], [0.5, np.sqrt(3) / 2], [1, 0]])  # left, rope, right
DENSITY = LinearSegmentedColormap.from_list("density", ["#9ecae1", "#08306b"])


def posteriors(panels: Mapping[str, Posterior], left: str, right: str) -> Figure:
    figure = canvas(3.4 * len(panels), 3.7)
    for axes, (title, posterior) in zip(
        figure.subplots(1, len(panels), squeeze=False)[0], panels.items(), strict=True
    ):
        simplex(axes, posterior, left, right)
        axes.set_title(title, fontweight="bold")
    return figure


def simplex(axes: Axes, posterior: Posterior, left: str, right: str) -> None:
    x, y = (posterior.sample @ CORNERS).T
    axes.hexbin(
        x, y, gridsize=60, extent=(0, 1, 0, 1), mincnt=1, bins="log", cmap=DENSITY, linewidths=0.2
    )
    axes.fill(*CORNERS.T, fill=False, color="0.2")
    for midpoint in (CORNERS + np.roll(CORNERS, 1, axis=0)) / 2:
        axes.plot(*np.column_stack([CORNERS.mean(axis=0), midpoint]), color="0.55", linewidth=0.8)
    axes.text(0, -0.04, f"{left}\np = {posterior.left:.3f}", ha="left", va="top")
    axes.text(1, -0.04, f"{right}\np = {posterior.right:.3f}", ha="right", va="top")
    axes.text(0.5, 0.89, f"rope, p = {posterior.rope:.3f}", ha="center", va="bottom")
    axes.set(xlim=(-0.05, 1.05), ylim=(-0.2, 1.0), aspect="equal")
    axes.set_axis_off()


def curves(
    x: Sequence[float], lines: Mapping[str, Sequence[Estimate]], x_label: str, y_label: str
) -> Figure:
    figure = canvas(6.6, 4.4)
    axes = figure.subplots()
    for (name, estimates), colour, marker in zip(lines.items(), cycle(COLOURS), cycle(MARKERS)):
        value, low, high = np.array(estimates).T
        axes.plot(x, value, color=colour, marker=marker, label=name)
        axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.set_xticks(x, [f"{tick:g}" for tick in x])
    axes.grid(axis="y", color="0.9")
    figure.legend(loc="outside upper center", ncols=3)
    return figure


def published_against_measured(cells: pd.DataFrame, tolerance: float) -> Figure:
    """Draw a panel for each `heading` of a table's data, with a point per dataset."""
    figure = canvas(6.6, 6.6)
    panels = figure.subplots(2, 2, sharex=True, sharey=True)
    groups = cells.groupby("heading", sort=False)
    for axes, (heading, rows), colour, marker in zip(panels.flat, groups, COLOURS, MARKERS):  # noqa: B905
        ends = np.array([0, 1])
        axes.fill_between(ends, ends - tolerance, ends + tolerance, color="0.9", linewidth=0)
        axes.errorbar(
            rows["published"], rows["mean"], rows["error"], color=colour, fmt=marker, markersize=5
        )
        agree = (rows["verdict"] == "agrees").sum()
        axes.set(title=f"{heading}: {agree} of {len(rows)} agree", xlim=(0, 1), ylim=(0, 1))
    figure.supxlabel("Published g-mean")
    figure.supylabel("Measured g-mean")
    return figure
