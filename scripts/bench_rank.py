"""Time `mixboost rank` on CSV files of 30 mixed columns, as a user would run it."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd


def claims(rows: int, positives: int) -> pd.DataFrame:
    """Two identifiers, two dates, money, per cents, 8 categories of 2 to 200 levels, 16 numbers."""
    rng = np.random.default_rng(0)
    amount = rng.lognormal(6, 1, rows)
    amount[: 5 * positives] *= 30
    opened = pd.Timestamp("2025") + pd.to_timedelta(rng.integers(3e7, size=rows), unit="s")
    frame = pd.DataFrame(
        {
            "claim": [f"C-{number:07}" for number in rng.permutation(rows)],
            "customer_id": rng.integers(rows // 3, size=rows),
            "opened": opened,
            "due": (opened + pd.Timedelta(days=30)).strftime("%d/%m/%Y"),
            "amount": [f"${value:,.2f}" for value in amount],
            "share": [f"{value:.1%}" for value in rng.random(rows)],
        }
    )
    for levels in (2, 3, 4, 6, 10, 20, 50, 200):
        frame[f"kind_{levels}"] = rng.choice([f"type {level}" for level in range(levels)], rows)
    for column in range(16):
        frame[f"x{column}"] = rng.normal(size=rows).round(3)
    frame.loc[rng.random(rows) < 0.05, "x0"] = np.nan
    frame["fraud"] = ["yes"] * positives + [""] * (rows - positives)
    return frame.sample(frac=1, random_state=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=int, default=[300, 3_000, 30_000, 300_000])
    parser.add_argument("--positives", type=int, default=6)
    parser.add_argument("--cleared", type=int, default=0, help="rows, given to --reviewed")
    arguments = parser.parse_args()
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "claims.csv")
            frame = claims(rows, arguments.positives)
            frame.to_csv(table, index=False)
            command = [sys.executable, "-m", "mixboost", "rank", table, "--out", folder]
            if arguments.cleared:
                worksheet = Path(folder, "cleared.csv")
                cleared = frame[frame["fraud"] == ""].head(arguments.cleared)
                cleared.assign(outcome="no").to_csv(worksheet, index=False)
                command += ["--reviewed", worksheet]
            began = time.perf_counter()
            quiet = subprocess.DEVNULL
            _, status, usage = os.wait4(
                subprocess.Popen(command, stdout=quiet, stderr=quiet).pid, 0
            )
            if status:
                sys.exit(f"rank failed on {rows:,} rows")
            seconds = time.perf_counter() - began
            print(f"{rows:>9,} rows: {seconds:5.1f} s, {usage.ru_maxrss / 1e6:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
