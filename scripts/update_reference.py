"""Rewrite the reference, or some methods' part of it. Stored cells are not computed again."""

import io
import json
from dataclasses import replace
from pathlib import Path

import click
import pandas as pd

from mixboost.atomic import write_atomically
from mixboost.defaults import OUT
from mixboost.errors import MixboostError
from mixboost.methods import registry
from mixboost.paper import claims, posteriors, reproduction
from mixboost.paper.check import published_verdicts
from mixboost.paper.curves import CURVES
from mixboost.paper.study import ALL_K, Study
from mixboost.paper.tables import TABLES
from mixboost.runs.reference import FOLDER, reference_facts, reference_scores
from mixboost.runs.request import tasks_at_hand
from mixboost.runs.runner import Runner
from mixboost.scores import METRICS, SCORED, SERIES

PAGES = Path(__file__).parents[1] / "results/reference"


@click.command()
@click.option("--out", type=Path, default=OUT, help="Holds the store.")
@click.option(
    "--method", "methods", multiple=True, help="Recompute only this one. May be repeated."
)
def main(out: Path, methods: tuple[str, ...]) -> None:
    study = Study(tasks_at_hand("paper"))
    if notes := study.missing_notes():
        raise MixboostError(f"The reference needs all 20 tasks, as catalogued. {notes[0]}")
    every_classifier = replace(study, classifiers=list(registry.CLASSIFIERS))
    grids = [
        *reproduction.grids(study),
        every_classifier.grid([*registry.PAPER_METHODS, *registry.CONTROLS], [4]),
        study.grid(["few-shot"], ALL_K),
        study.grid(["teacher-mix"], [4]),
    ]
    if unknown := set(methods) - set(registry.METHODS):
        raise MixboostError(f"{min(unknown)} is not a built-in method.")
    if methods:
        grids = [replace(g, methods=[m for m in g.methods if m.name in methods]) for g in grids]
    with Runner(out) as runner:
        scores = runner.run(*grids)
    if not scores["status"].isin(SCORED).all():
        raise MixboostError("Some cells have no score, so the reference is left as it was.")

    if methods:
        kept = reference_scores()
        scores = pd.concat([kept[~kept["method"].str.partition("[")[0].isin(methods)], scores])
        runner.provenance.update(reference_facts().origins)
    scores = scores.drop(columns=["fold", "seconds", "sampler_seconds"])
    scores = scores.astype(dict.fromkeys(METRICS, "float32")).sort_values([*SERIES, "seed"])
    content = io.BytesIO()
    scores.to_parquet(content, index=False, compression="zstd", compression_level=19)
    write_atomically(FOLDER / "scores.parquet", content.getvalue())
    facts = {
        "origins": sorted(runner.provenance),
        "tasks": {task.id: task.content_hash for task in study.tasks},
    }
    write_atomically(FOLDER / "provenance.json", json.dumps(facts, indent=2) + "\n")
    write_atomically(FOLDER / "verdicts.csv", published_verdicts(scores).to_csv(index=False))

    scores = scores[scores["classifier"].isin(study.classifiers)]
    tests = posteriors.tests(scores, study)
    table2 = TABLES[2].view(scores, study)
    for table in (table2, posteriors.table(tests, study), claims.table(scores, study, tests)):
        write_atomically(PAGES / f"{table.name}.md", table.markdown())
    pictures = [curve.view(scores, study) for curve in CURVES.values()]
    for picture in (
        *pictures,
        posteriors.figure5(tests, study),
        reproduction.agreement(table2.data, study),
    ):
        write_atomically(PAGES / f"{picture.name}.png", picture.png)
    print(f"Wrote {FOLDER} and {PAGES}.")


if __name__ == "__main__":
    main()
