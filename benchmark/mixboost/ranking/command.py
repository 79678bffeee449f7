"""The steps of `rank`, the same from the command line as from Python."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mixboost.data.catalogue import DatasetName, open_table
from mixboost.data.options import TableOptions
from mixboost.data.user_table import user_table
from mixboost.errors import MixboostError
from mixboost.experiment.generators import global_generators_kept
from mixboost.plugins.provenance import provenance
from mixboost.progress import say
from mixboost.ranking import exhibits
from mixboost.ranking.candidates import candidates_of
from mixboost.ranking.method import Method, specs_of
from mixboost.ranking.ranking import ranking_of
from mixboost.ranking.reviews import open_worksheets, reviews_of
from mixboost.ranking.verdict import verdict
from mixboost.ranking.worksheet import outcome_words, save_worksheet, worksheet_rows
from mixboost.report import escaping
from mixboost.report.output import Output
from mixboost.report.page import Block, page
from mixboost.report.table import Table
from mixboost.wording import plain

FILES = ("ranking.csv", "left-out.csv", "recall.png", "rounds.csv", "found.png", "report.html")
MAX_TOP = 10_000


@dataclass(frozen=True)
class Question:
    table: DatasetName
    new: DatasetName | None
    reviewed: Sequence[DatasetName]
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
    left_out: Table | None  # shown until there are reviews to go by
    next_step: list[str]


def rank(asked: Question, out: Path) -> Answer:
    if not 1 <= asked.top <= MAX_TOP:
        raise MixboostError(
            f"--top must be from 1 to {MAX_TOP:,}, not {asked.top}. ranking.csv has every row."
        )
    if asked.seed < 0:
        raise MixboostError(f"--seed must be 0 or more, not {asked.seed}.")
    worksheets = open_worksheets(asked.reviewed, [asked.table, asked.new])
    paths = [worksheet.path for worksheet in worksheets if worksheet.path]
    output = Output(out, FILES, [asked.table, asked.new, *paths])
    specs = specs_of(asked.method, asked.classifier)
    table = user_table(*open_table(asked.table), asked.options, for_ranking=True)
    name, new = (table.task.id, None) if asked.new is None else open_table(asked.new)
    if new and new.name == table.sheet.name:
        new.name = f"the new {new.name}"
    candidates = candidates_of(table, new)
    reviews = reviews_of(candidates, worksheets, out)
    notes = [plain(note) for note in (*table.task.notes, *candidates.notes, *reviews.notes)]
    say("\n".join(notes))

    with global_generators_kept():
        ranking = ranking_of(candidates, reviews, Method(*specs), asked.top, asked.seed)
    lines = list(map(plain, verdict(ranking, candidates, reviews, asked.top)))
    files: dict[str, str | bytes] = {"ranking.csv": escaping.csv(ranking.frame)}
    sections: dict[str, list[Block]] = {}
    if reviews.rounds:
        rounds = exhibits.rounds_table(reviews.rounds)
        found = exhibits.found_picture(reviews.rounds)
        sections["What the reviews found"] = [rounds, found]
        files |= {"rounds.csv": escaping.csv(rounds.data), "found.png": found.png}
    top = exhibits.top_table(ranking.top)
    sections["Rows to check"] = [top]
    left_out = None
    if ranking.trust:
        left_out = exhibits.left_out_table(ranking.trust, table)
        recall = exhibits.recall_picture(ranking.trust, asked.top)
        heading = "The test of the first list" if reviews.rounds else "How far to trust it"
        sections[heading] = [recall, left_out]
        files |= {"left-out.csv": escaping.csv(left_out.data), "recall.png": recall.png}
    sections["Data"] = list(notes)
    origin = json.dumps(provenance() | {"seed": str(asked.seed)})
    files["report.html"] = page(f"Rows worth checking in {plain(name)}", lines, sections, [origin])
    output.replace_all(files)

    worksheet = None
    next_step = []
    if len(ranking.top):
        rows = worksheet_rows(candidates, ranking.top)
        earlier = [each.name for each in reviews.rounds]
        worksheet = str(save_worksheet(rows, out, earlier, outcome_words(table)[0]))
        next_step.append(
            f"Fill in the column 'outcome' of {worksheet}. Then give it to --reviewed, with any "
            "earlier worksheets."
        )
    ranking.frame.attrs |= {
        "verdict": lines,
        "beats_chance": ranking.trust.beats_chance if ranking.trust else None,
        "worksheet": worksheet,
    }
    return Answer(ranking.frame, lines, top, None if reviews.rounds else left_out, next_step)
