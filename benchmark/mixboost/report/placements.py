"""A picture of where each sampler puts its rows."""

import math
import textwrap
from collections.abc import Mapping

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from mixboost.report.figure import COLOURS, canvas
from mixboost.wording import capitalised

MOST_POINTS = 600
MOST_MARKED = 60  # real minority rows, which are drawn on top
PANEL_COLUMNS = 4
LONGEST_TITLE = 26
BLUE, VERMILION = COLOURS[:2]
HELD_OUT_STYLE: dict = {"facecolors": "none", "edgecolors": COLOURS[2], "linewidths": 0.9}
LABELS = LinearSegmentedColormap.from_list("labels", [BLUE, VERMILION])


def placements(
    X: np.ndarray,
    y: np.ndarray,
    held_out: np.ndarray,
    resampled: Mapping[str, tuple[np.ndarray, np.ndarray, np.ndarray]],
    names: tuple[str, str],
) -> Figure:
    """Draw a panel per sampler, on the line between the class means and the widest axis across.

    `resampled` has each sampler's X, y and mask of added rows, and `held_out` the minority's test
    rows. `names` are what the two sides are called.
    """
    majority, minority = names
    centre = X[y == 0].mean(axis=0)
    along = X[y == 1].mean(axis=0) - centre
    along /= np.linalg.norm(along) or 1
    sample = X[:: math.ceil(len(X) / MOST_POINTS)] - centre
    across = np.linalg.svd(sample - np.outer(sample @ along, along), full_matrices=False)[2][0]

    def project(rows: np.ndarray) -> np.ndarray:
        return ((rows - centre) @ np.column_stack([along, across])).T

    columns = min(PANEL_COLUMNS, len(resampled))
    rows = math.ceil(len(resampled) / columns)
    figure = canvas(max(2.4 * columns, 5.6), 2.2 * rows + 1)
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (name, (new_X, new_y, added)) in zip(panels, resampled.items(), strict=False):
        shown = thin(np.flatnonzero(added))
        kept = new_X[thin(np.flatnonzero(~added & (new_y < 0.5)))]
        axes.scatter(*project(kept), s=6, color="0.75", linewidths=0)
        dots = axes.scatter(
            *project(new_X[shown]), c=new_y[shown], s=8, vmin=0, vmax=1, cmap=LABELS, linewidths=0
        )
        axes.scatter(*project(thin(held_out, MOST_MARKED)), s=16, marker="^", **HELD_OUT_STYLE)
        trained_on = thin(X[y == 1], MOST_MARKED)
        axes.scatter(*project(trained_on), s=40, marker="x", color="black", linewidths=1.2)
        title = f"{name} ({len(new_X) - len(X):+,})"
        axes.set_title("\n".join(textwrap.wrap(title, LONGEST_TITLE)), fontsize=10)
        axes.set(xticks=[], yticks=[])
    for axes in panels[len(resampled) :]:
        axes.set_axis_off()
    if any((new_y[added] < 1).any() for _, new_y, added in resampled.values()):
        figure.colorbar(dots, ax=panels, shrink=0.6, aspect=30, label="Label of an added row")
    marks = {
        capitalised(majority): Line2D([], [], color="0.75", marker="o", linestyle=""),
        "Added": Line2D([], [], color=VERMILION, marker="o", linestyle=""),
        f"Training {minority}": Line2D([], [], color="black", marker="x", linestyle=""),
        f"Held-out {minority}": Line2D(
            [], [], color=COLOURS[2], marker="^", mfc="none", linestyle=""
        ),
    }
    figure.legend(
        marks.values(), marks, loc="outside upper center", ncols=4, fontsize=9, handletextpad=0
    )
    figure.supxlabel(f"From the mean of the {majority} towards that of the {minority}", fontsize=10)
    figure.supylabel("The widest direction across", fontsize=10)
    return figure


def thin(rows: np.ndarray, most: int = MOST_POINTS) -> np.ndarray:
    return rows[:: max(1, math.ceil(len(rows) / most))]
