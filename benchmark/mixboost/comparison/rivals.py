"""Who a newcomer is set against."""

from collections.abc import Sequence
from dataclasses import replace

from mixboost.comparison.shipped import can_compute, is_shipped
from mixboost.defaults import SEEDS
from mixboost.errors import MixboostError
from mixboost.experiment.protocol import DEFAULT_PROTOCOL
from mixboost.methods import field, registry
from mixboost.methods.moved_threshold import AIMS, BALANCED
from mixboost.plugins.naming import resolve
from mixboost.plugins.spec import Spec
from mixboost.progress import say
from mixboost.runs.grid import Grid
from mixboost.runs.reference import is_covered

CONTROL = "threshold"
NOISE = "noise"
RIVAL_GROUPS = {
    "paper": [*registry.PAPER_METHODS],
    "alt": [*registry.ALT],
    "control": [*registry.CONTROLS],
    "field": [*field.FIELD, CONTROL, NOISE],
}
STRONGEST = [f"{field.LIBRARY}:{name}" for name in field.STRONGEST]
USUAL_RIVALS = [*registry.PAPER_METHODS, *registry.CONTROLS, *registry.OURS, *STRONGEST]
MULTICLASS_RIVALS = [name for name in USUAL_RIVALS if name != "majority-only"]
K_OF_CONTROLS = 4


def rivals_of(grid: Grid, named: Sequence[object], metric: str) -> list[Spec]:
    given: list[object] = []
    for name in named or usual_rivals(grid):
        given += RIVAL_GROUPS.get(name.lower(), [name]) if isinstance(name, str) else [name]
    if metric in AIMS and metric not in BALANCED:
        aimed = f"{CONTROL}[metric={metric}]"
        given = [aimed if isinstance(name, str) and name == CONTROL else name for name in given]
    rivals = [
        rival
        for rival in resolve(given, registry.METHODS | field.FIELD)
        if not any(is_same(rival, newcomer) for newcomer in grid.methods)
    ]
    lacking = {rival.label for rival in rivals if not can_compute(rival)}
    lacking -= is_shipped(replace(grid, methods=[r for r in rivals if r.label in lacking]))
    if lacking and named:
        raise MixboostError(
            "The field's scores ship only for the paper's tasks, its five classifiers and "
            f"--split half, at k = {K_OF_CONTROLS} and up to {SEEDS} seeds. For anything else, "
            f"install it: {field.INSTALL}"
        )
    return [rival for rival in rivals if rival.label not in lacking]


def usual_rivals(grid: Grid) -> list[str]:
    other_k = set(grid.minority_rows) - {K_OF_CONTROLS, "all"}
    has_other_k = all(is_covered(task) and not task.target.is_multiclass for task in grid.tasks)
    if other_k and has_other_k and grid.protocol == DEFAULT_PROTOCOL:
        say(
            f"The reference has teacher-mix and the controls other than {CONTROL} and {NOISE} at "
            f"k = {K_OF_CONTROLS} only, so they are left out. --rival computes them."
        )
        return ["paper", CONTROL, NOISE, "few-shot", *STRONGEST]
    if any(task.target.is_multiclass for task in grid.tasks):
        return MULTICLASS_RIVALS
    return USUAL_RIVALS


def is_same(rival: Spec, newcomer: Spec) -> bool:
    """One of the field is a plug-in when it is the newcomer, and so has another handle."""
    by_path = bool(rival.builtin and rival.builtin.library) and rival.label == newcomer.label
    return by_path or rival.handle == newcomer.handle
