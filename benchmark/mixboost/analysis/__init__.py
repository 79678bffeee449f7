"""Summaries and tests of a long table of scores: data frames in, data frames out."""
