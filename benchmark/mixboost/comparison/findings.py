"""From a comparison's scores to its verdict, tables and figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from mixboost.analysis.completeness import NO_RIVAL
from mixboost.comparison import breakdowns, paired_tables, pictures, setup_tables, tables
from mixboost.comparison.contest import Contest, Round
from mixboost.comparison.description import description, tasks_used
from mixboost.comparison.notes import Remark, row_count_remarks
from mixboost.comparison.qualifications import of_comparison
from mixboost.comparison.verdict import across_k, verdict
from mixboost.errors import MixboostError
from mixboost.report.figure import Picture
from mixboost.report.page import Block
from mixboost.report.table import Table
from mixboost.runs.runner import Runner
from mixboost.scores import MinorityRows
from mixboost.wording import capitalised

MOST_LINES = 6


@dataclass
class Findings:
    remarks: list[Remark] = field(default_factory=list)
    sections: dict[str, list[Block]] = field(default_factory=dict)
    headline_tables: list[Table] = field(default_factory=list)
    leaderboards: list[pd.DataFrame] = field(default_factory=list)
    verdict: list[str] = field(default_factory=list)  # the remarks, as the user reads them


def findings(runner: Runner, contest: Contest) -> Findings:
    result, rounds, problems = Findings(), [], []
    for k in contest.grid.minority_rows:
        try:
            rounds.append(round_at(contest, k))
        except MixboostError as error:
            problems.append((k, str(error)))
    if not rounds:
        raise MixboostError(" ".join(f"At k = {k}: {why}" for k, why in problems))
    for at in rounds:
        add_round(result, runner, at)
    result.remarks += general_remarks(rounds)
    result.remarks += row_count_remarks(contest.reported, contest.grid)
    result.remarks += [Remark(f"At k = {k} nothing could be compared.", why) for k, why in problems]
    if len(rounds) > 1:
        add_curve(result, contest, rounds)
    if tuning := contest.tuning:
        metric = rounds[0].metric_label
        result.sections["Tuning"] = [
            pictures.sensitivity(tuning, metric),
            tables.tuning_table(tuning, metric),
        ]
    result.verdict = [contest.short(str(remark)) for remark in result.remarks]
    for_a_paper = [contest.short(remark.text) for remark in result.remarks]
    compared = {name for at in rounds for name in at.new_rows.index}  # the variants too
    result.sections["The experiment"] = [
        description(contest, rounds, for_a_paper),
        setup_tables.datasets_table(contest, tasks_used(rounds)),
        setup_tables.settings_table(contest, compared).reworded(contest.short),
    ]
    return result


def round_at(contest: Contest, k: MinorityRows) -> Round:
    at = Round(contest, k, contest.standings(contest.cells_at(k)))
    if any(duels.empty for duels in at.duels.values()):  # only a sweep's own points are left
        raise MixboostError(NO_RIVAL)
    return at


def general_remarks(rounds: Sequence[Round]) -> Iterator[Remark]:
    """Say once what holds at every k. Anything else says where it holds."""
    by_round = [list(of_comparison(at)) for at in rounds]
    everywhere = [each for each in by_round[0] if all(each in found for found in by_round)]
    yield from everywhere
    for at, remarks in zip(rounds, by_round, strict=True):
        for remark in remarks:
            if remark not in everywhere:
                yield remark._replace(text=f"{capitalised(at.where)} only: {remark.text}")


def add_round(result: Findings, runner: Runner, at: Round) -> None:
    makers = [
        tables.leaderboard_table,
        tables.head_to_head_table,
        *([paired_tables.ablation_table] if at.ablation else []),
        paired_tables.metrics_table,
        *([paired_tables.new_rows_table] if at.new_rows["copies"].notna().any() else []),
        breakdowns.per_classifier_table,
        breakdowns.entries_table,
        breakdowns.per_dataset_table,
        *([breakdowns.class_recalls_table] if at.has_several_classes else []),
    ]
    made = [make(at).reworded(at.contest.short) for make in makers]
    blocks: list[Table | Picture] = [
        pictures.differences(at),
        *made,
        *pictures.rank_diagram(at),
        *pictures.placement_picture(runner, at),
    ]
    suffix = f"-k{at.k}" if len(at.contest.grid.minority_rows) > 1 else ""
    result.sections[f"Results {at.where}"] = [replace(b, name=b.name + suffix) for b in blocks]
    result.remarks += verdict(at)
    headlines = ["leaderboard", "head-to-head", "ablation"]
    headlines += ["metrics"] if len(at.contest.metrics) > 1 else []
    headlines += ["class-recalls"] if len(at.tasks) == 1 else []
    result.headline_tables += [table for table in made if table.name in headlines]
    board = made[0].data.assign(minority_rows=str(at.k))
    result.leaderboards.append(board)


def add_curve(result: Findings, contest: Contest, rounds: Sequence[Round]) -> None:
    """Rank again on the same datasets, as a larger k drops those with few minority rows."""
    rounds = sorted(rounds, key=lambda at: float("inf") if at.k == "all" else at.k)
    first = rounds[0]
    common = [d for d in first.found.means.index if all(d in at.found.means.index for at in rounds)]
    if not common:
        return
    boards = []
    for at in rounds:
        cells = contest.cells_at(at.k)
        found = contest.standings(cells[cells["dataset"].isin(common)])
        boards.append(found.leaderboard.assign(minority_rows=str(at.k)))
    curve = pd.concat(boards).reset_index()
    curve = curve[curve.groupby("method")["mean"].transform("size") == len(rounds)]
    ranked = list(curve["method"].unique())
    wanted = [*first.subjects, first.control, *ranked[:2], first.built_in("none"), *ranked]
    drawn = [name for name in dict.fromkeys(wanted) if name and name in ranked][:MOST_LINES]
    metric = first.metric_label
    result.sections["Across k"] = [
        pictures.curve_picture(curve, drawn, metric),
        tables.curve_table(curve, metric),
    ]
    result.remarks += across_k(curve, [name for name in first.subjects if name in ranked], metric)
