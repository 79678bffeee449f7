"""Recompute the reference, or some of it. Stored cells are not computed again."""

import io
import json
from dataclasses import replace
from pathlib import Path

import click
import pandas as pd

from mixboost.atomic import write_atomically
from mixboost.comparison.rivals import MULTICLASS_RIVALS
from mixboost.defaults import MULTICLASS_SEEDS, OUT
from mixboost.errors import MixboostError
from mixboost.methods import field, registry
from mixboost.paper import check, reproduction
from mixboost.paper.study import ALL_K, PAPER_CLASSIFIERS, Study
from mixboost.plugins.naming import resolve
from mixboost.runs.grid import Grid
from mixboost.runs.reference import FOLDER, PARTS, part_file, reference_facts, reference_scores
from mixboost.runs.request import tasks_at_hand
from mixboost.runs.runner import Runner
from mixboost.scores import CELL, METRICS, SCORED, SERIES, SETTINGS, TIMES


def grids_of(part: str, study: Study) -> list[Grid]:
    if part == "multiclass":
        usual = resolve(MULTICLASS_RIVALS, registry.METHODS | field.FIELD)
        grid = Study(tasks_at_hand("multiclass"), range(MULTICLASS_SEEDS)).grid([], [4])
        return [replace(grid, methods=usual)]
    if part == "field":
        return [replace(study.grid([], [4]), methods=resolve(field.FIELD, field.FIELD))]
    with_logistic = replace(study, classifiers=[*PAPER_CLASSIFIERS, "logistic"])
    grids = [
        *reproduction.grids(study),
        *check.grids(study),
        with_logistic.grid([*registry.PAPER_METHODS, *registry.CONTROLS, *registry.OURS], [4]),
        study.grid(["threshold", "noise", "few-shot"], ALL_K),
    ]
    return [
        replace(grid, minority_rows=[k for k in grid.minority_rows if (k == 4) == (part == "k4")])
        for grid in grids
    ]


def write_part(part: str, scores: pd.DataFrame) -> None:
    scores = scores.drop_duplicates(CELL).drop(columns=["fold", *TIMES])
    types = dict.fromkeys(METRICS, "float32") | dict.fromkeys(SETTINGS, "category")
    scores = scores.astype(types).sort_values([*SERIES, "seed"])
    content = io.BytesIO()
    scores.to_parquet(content, index=False, compression="zstd", compression_level=19)
    write_atomically(part_file(part), content.getvalue())


@click.command()
@click.option("--out", type=Path, default=OUT, help="Holds the store.")
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, help="Only this part.")
@click.option("--method", "methods", multiple=True, help="Only this method.")
def main(out: Path, parts: tuple[str, ...], methods: tuple[str, ...]) -> None:
    study = Study(tasks_at_hand("paper"))
    if notes := study.missing_notes():
        raise MixboostError(f"The reference needs all 20 tasks, as catalogued. {notes[0]}")
    if unknown := set(methods) - {*registry.METHODS, *field.FIELD}:
        raise MixboostError(f"{min(unknown)} is not a built-in method.")
    covered = [*study.tasks, *tasks_at_hand("multiclass")]
    origins = set(reference_facts().origins if parts or methods else [])
    for part in parts or PARTS:
        grids = [
            replace(grid, methods=[m for m in grid.methods if m.name in (methods or [m.name])])
            for grid in grids_of(part, study)
        ]
        if not any(grid.methods and grid.minority_rows for grid in grids):
            continue
        with Runner(out) as runner:
            scores = runner.scores([series for grid in grids for series in runner.plan(grid)])
        # Another library's failure is a result, and the field's page lists it.
        ours = scores[~scores["method"].isin(field.FIELD)]
        if not ours["status"].isin(SCORED).all():
            raise MixboostError(f"Some cells have no score, so {part} is left as it was.")
        if methods:
            kept = reference_scores([part])
            scores = pd.concat([kept[~kept["method"].str.partition("[")[0].isin(methods)], scores])
        write_part(part, scores)
        origins |= runner.provenance
        facts = {
            "origins": sorted(origins),
            "tasks": {task.id: task.content_hash for task in covered},
        }
        write_atomically(FOLDER / "provenance.json", json.dumps(facts, indent=2) + "\n")
        print(f"Wrote {part_file(part)}.")


if __name__ == "__main__":
    main()
