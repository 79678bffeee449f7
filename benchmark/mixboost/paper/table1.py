"""Table I: the datasets, which needs no scores."""

from collections.abc import Sequence

import pandas as pd

from mixboost.data.catalogue import entries
from mixboost.paper.published import ODDITIES, published_datasets
from mixboost.paper.study import Study
from mixboost.report.field import Body, Field
from mixboost.report.table import Table
from mixboost.scores import MinorityRows


def table1(study: Study, ks: Sequence[MinorityRows] = (4, 7, 10)) -> Table:
    printed = published_datasets().to_dict("index")
    remarks = {entry.id: entry.remark for entry in entries("paper")}
    records = []
    body: Body = []
    for task in study.tasks:
        paper, majority = printed.get(task.id, {}), int((~task.target.is_rare).sum())
        ours = {"features": task.X.shape[1], "majority": majority}
        remark, minority = remarks.get(task.id, ""), len(task.y) - majority
        kept = {k: max(minority // 2, 1) if k == "all" else k for k in ks}
        ours |= {f"ratio_{k}": round(majority // 2 / rows) for k, rows in kept.items()}
        records.append(
            {"dataset": task.id, "minority": minority, **ours, "remark": remark}
            | {f"published_{name}": value for name, value in paper.items()}
        )
        cells = [beside(name, value, paper.get(name)) for name, value in ours.items()]
        body.append([task.title, *cells[:2], str(minority), *cells[2:], remark])
    header = ["Dataset", "Features", "Majority", "Minority", *(f"R{k}" for k in ks), "Remark"]
    notes = ["Rk is the ratio of the classes in a training half with k minority rows."]
    notes = study.missing_notes() + notes + ODDITIES[1]
    return Table("table1", "Our Table I. The datasets", header, body, pd.DataFrame(records), notes)


def beside(name: str, ours: int, published: int | None) -> Field:
    prefix = "1:" if name.startswith("ratio") else ""
    differs = published not in (None, ours)
    return Field(f"{prefix}{ours}", f"paper {prefix}{published}" if differs else "")
