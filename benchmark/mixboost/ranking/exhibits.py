"""The tables and charts of a ranking's report."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from mixboost.data.user_table import UserTable
from mixboost.ranking.identifiers import OUR_COLUMNS, identifiers
from mixboost.ranking.reviews import Round
from mixboost.ranking.trust import Trust
from mixboost.report.field import Body
from mixboost.report.figure import COLOURS, Picture, canvas, picture
from mixboost.report.table import Table
from mixboost.wording import plain, shortened

MAX_IDENTIFIERS = 2
ROUND_STEPS = [1, 2, 5, 10]


def top_table(rows: pd.DataFrame) -> Table:
    names = [name for name in rows.columns if name not in OUR_COLUMNS][:MAX_IDENTIFIERS]
    body: Body = [
        [
            f"{row['rank']}. Row {row['row']}",
            *(shown(row[name]) for name in names),
            f"{row['score']:#.3g}",
            plain(row["reasons"]),
        ]
        for row in rows.to_dict("records")
    ]
    header = ["Rank", *map(shown, names), "Score", "Reasons"]
    notes = ["Row 1 is the first row of data."]
    return Table("top", f"The top {len(rows):,}", header, body, rows, notes)


def left_out_table(trust: Trust, table: UserTable) -> Table:
    named = identifiers(table, table.sheet, trust.rows)
    data = pd.DataFrame({"rank": trust.ranks, "row": trust.rows + 1, **named})
    data["false_alarm_rate"] = trust.ranks_alone / (trust.ordinary_count + 1)
    names = list(named)[:MAX_IDENTIFIERS]
    body: Body = [
        [str(row["row"]), *(shown(row[name]) for name in names), f"{row['rank']:,}"]
        for row in data.to_dict("records")
    ]
    header = ["Row", *map(shown, names), "Would rank"]
    title = "Your known positives, each left out"
    return Table("left-out", title, header, body, data, minor=range(2, 1 + len(names)))


def rounds_table(rounds: Sequence[Round]) -> Table:
    data = pd.DataFrame(
        {
            "round": np.arange(1, len(rounds) + 1),
            "worksheet": [each.name for each in rounds],
            "reviewed": [len(each.is_hit) for each in rounds],
            "found": [each.is_hit.sum() for each in rounds],
        }
    )
    body: Body = [
        [str(number), shown(name), f"{reviewed:,}", f"{found:,}", f"{found / reviewed:.0%}"]
        for number, name, reviewed, found in data.itertuples(index=False)
    ]
    header = ["Round", "Worksheet", "Reviewed", "Found", "Hit rate"]
    return Table("rounds", "Hits in each round", header, body, data)


def shown(value: object) -> str:
    return "" if pd.isna(value) else plain(shortened(str(value)))


def recall_picture(trust: Trust, top: int) -> Picture:
    def draw() -> Figure:
        figure = canvas(5.6, 3.4)
        axes = figure.subplots()
        last = trust.list_length
        count = len(trust.rows)
        found = [*range(count + 1), count]
        axes.step([1, *trust.ranks, last], found, where="post", color=COLOURS[0], label="Ranking")
        reviewed = np.geomspace(1, last, 100)
        axes.plot(reviewed, count * reviewed / last, "--", color="grey", label="Chance")
        axes.axvline(min(top, last), color=COLOURS[1], linewidth=1, label=f"Top {top:,}")
        axes.set(xscale="log", xlabel="Rows reviewed", ylabel="Known positives found")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=ROUND_STEPS))
        figure.legend(loc="outside upper center", ncols=3)
        return figure

    caption = (
        f"How many of your {len(trust.rows):,} known positives a review would find, "
        "each left out in turn."
    )
    return picture("recall", caption, draw)


def found_picture(rounds: Sequence[Round]) -> Picture:
    def draw() -> Figure:
        figure = canvas(5.6, 3.4)
        axes = figure.subplots()
        found = np.cumsum(np.concatenate([[0], *(each.is_hit for each in rounds)]))
        ends = np.cumsum([len(each.is_hit) for each in rounds])
        axes.step(np.arange(len(found)), found, where="post", color=COLOURS[0], label="Found")
        axes.plot(ends, found[ends], "o", color=COLOURS[1], label="End of a round", clip_on=False)
        axes.set(xlabel="Rows reviewed", ylabel="Positives found")
        axes.set(xlim=(0, ends[-1]), ylim=(0, 1.05 * max(found[-1], 1)))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=ROUND_STEPS))
        axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=ROUND_STEPS))
        figure.legend(loc="outside upper center", ncols=2)
        return figure

    caption = (
        "Positives found against rows reviewed. Where the curve stays flat, few positives like the "
        "known ones are left."
    )
    return picture("found", caption, draw)
