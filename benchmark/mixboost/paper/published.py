"""The paper's numbers as printed, what is odd in them, and when ours agree."""

from functools import cache
from pathlib import Path

import pandas as pd

TOLERANCE = 0.05
ODDITIES = {
    1: [
        "The paper's ratios divide the whole majority, although only half of it trains.",
        "Wisconsin's published 1:456 should be 1:45.",
    ],
    2: [
        "Ring Norm's published Baseline, ALT and SWIM are the same as Mfeat's.",
        "Those three columns look swapped between Vehicle 1 and Vehicle 2.",
        "Diabetes and Pima are one table, yet their published rows differ here.",
        "Vowel's published MixBoost is 0.845, though its better variant in Table III has 0.854.",
    ],
    4: ["Diabetes and Pima are one table: their published rows are identical here, but not in II."],
    8: ["SWIM's published scores at k = 4 differ between this table and Table II."],
}


@cache
def published_cells() -> pd.DataFrame:
    """Return the 210 cells of Tables II to VIII, indexed by (table, column, minority, dataset)."""
    cells = pd.read_csv(Path(__file__).with_name("published.csv"))
    return cells.set_index(["table", "column", "minority", "dataset"]).sort_index()


def published_datasets() -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("published_table1.csv"), index_col="dataset")


def verdict(ours: float, published: float) -> str:
    if abs(ours - published) <= TOLERANCE:
        return "agrees"
    return "below" if ours < published else "above"
