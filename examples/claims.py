"""Invent the claims of docs/ranking.md, or play the reviewer of a worksheet.

python examples/claims.py                   writes claims.csv
python examples/claims.py review-1.xlsx     fills in that worksheet's outcomes
"""

import sys

import numpy as np
import pandas as pd
from openpyxl import load_workbook

ROWS = 2_000
FRAUDS = 56  # the first claim numbers
KNOWN = 6


def claims() -> pd.DataFrame:
    """Frauds come in two kinds, and honest claims from new customers resemble one of them."""
    rng = np.random.default_rng(0)
    number = np.arange(ROWS)
    is_inflated = (number < FRAUDS) & (number % 3 > 0)
    is_staged = (number < FRAUDS) & ~is_inflated
    is_early = (number < FRAUDS) | (rng.random(ROWS) < 0.06)
    amount = rng.lognormal(7 + 1.2 * is_inflated, 0.5)
    table = pd.DataFrame(
        {
            "claim": [f"C-{each:04}" for each in number],
            "amount": [f"${each:,.0f}" for each in amount],
            "days_insured": rng.lognormal(np.where(is_early, 4, 6.3), 0.7).round().astype(int),
            "days_to_report": rng.poisson(3 + 6 * is_staged),
            "age": rng.integers(20, 80, ROWS),
            "channel": rng.choice(["web", "phone", "broker"], ROWS),
            "fraud": np.where(number < KNOWN, "yes", ""),
        }
    )
    return table.sample(frac=1, random_state=0)


def review(path: str) -> None:
    workbook = load_workbook(path)
    for _, _, outcome, _, claim, *_ in workbook.active.iter_rows(min_row=2):
        outcome.value = "yes" if int(claim.value.removeprefix("C-")) < FRAUDS else "no"
    workbook.save(path)


if __name__ == "__main__":
    if len(sys.argv) > 1:
        review(sys.argv[1])
    else:
        claims().to_csv("claims.csv", index=False)
