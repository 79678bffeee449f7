"""Defaults that the command line shows, kept where reading them imports nothing heavy."""

from pathlib import Path

OUT = Path("results/run")
SEEDS = 30
MULTICLASS_SEEDS = 10  # as many as the reference has for that suite
QUICK_SEEDS = 3
TIME_LIMIT = 900.0
RANKING_METHOD = "few-shot"
TOP = 20
