"""The steps of `rank`, the same from the command line as from Python."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mixboost.data.catalogue import DatasetName, open_table
from mixboost.data.options import TableOptions
from mixboost.data.user_table import user_table
from mixboost.errors import MixboostError
from mixboost.experiment.training import global_generators_kept
from mixboost.plugins.provenance import provenance
from mixboost.progress import say
from mixboost.ranking import findings
from mixboost.ranking.method import specs_of
from mixboost.ranking.new_table import new_table
from mixboost.ranking.ranking import ranking_of
from mixboost.report import escaping
from mixboost.report.output import Output
from mixboost.report.page import Block, page
from mixboost.report.table import Table
from mixboost.wording import plain

FILES = ("ranking.csv", "left-out.csv", "recall.png", "report.html")
MOST_TOP = 10_000


@dataclass(frozen=True)
class Question:
    table: DatasetName
    new: DatasetName | None
    options: TableOptions
    method: object
    classifier: object
    top: int
    seed: int


@dataclass(frozen=True)
class Answer:
    ranking: pd.DataFrame
    verdict: list[str]
    top: Table
    left_out: Table | None


def rank(asked: Question, out: Path) -> Answer:
    if not 1 <= asked.top <= MOST_TOP:
        raise MixboostError(
            f"--top must be from 1 to {MOST_TOP:,}, not {asked.top}. ranking.csv has every row."
        )
    if asked.seed < 0:
        raise MixboostError(f"--seed must be 0 or more, not {asked.seed}.")
    output = Output(out, FILES, [asked.table, asked.new])
    specs = specs_of(asked.method, asked.classifier)
    table = user_table(*open_table(asked.table), asked.options, for_ranking=True)
    name, new = table.task.id, None
    if asked.new is not None:
        name, sheet = open_table(asked.new)
        new = new_table(sheet, table)
    notes = [plain(note) for note in (*table.task.notes, *(new.notes if new else ()))]
    say("\n".join(notes))

    with global_generators_kept():
        ranking = ranking_of(table, new, specs, asked.top, asked.seed)
    verdict = list(map(plain, findings.verdict(ranking, table, asked.top, is_new=bool(new))))
    top, left_out = findings.top_table(ranking, asked.top), None
    files: dict[str, str | bytes] = {"ranking.csv": escaping.csv(ranking.frame)}
    sections: dict[str, list[Block]] = {"Rows to check": [top]}
    if ranking.trust:
        left_out = findings.left_out_table(ranking.trust, table)
        recall = findings.recall_picture(ranking.trust, asked.top)
        sections["How far to trust it"] = [recall, left_out]
        files |= {"left-out.csv": escaping.csv(left_out.data), "recall.png": recall.png}
    sections["Data"] = list(notes)
    origin = json.dumps(provenance() | {"seed": str(asked.seed)})
    files["report.html"] = page(
        f"Rows worth checking in {plain(name)}", verdict, sections, [origin]
    )
    output.replace_all(files)
    beats_chance = ranking.trust.beats_chance if ranking.trust else None
    ranking.frame.attrs |= {"verdict": verdict, "beats_chance": beats_chance}
    return Answer(ranking.frame, verdict, top, left_out)
