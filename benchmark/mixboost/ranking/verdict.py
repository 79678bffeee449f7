"""The first lines that a user reads: what the reviews found, and how far to trust the list."""

from collections.abc import Iterator

import numpy as np
from scipy.special import betaincinv

from mixboost.data.leaks.screen import given
from mixboost.ranking.candidates import Candidates
from mixboost.ranking.committee import MAX_LEFT_OUT
from mixboost.ranking.ranking import Ranking
from mixboost.ranking.reviews import Reviews, State
from mixboost.ranking.trust import SIGNIFICANCE_LEVEL, Trust
from mixboost.wording import counted, listing

ONE_COLUMN_SHARE = 0.7
MIN_COLUMN_SHARE = 0.1
MAX_COLUMNS_NAMED = 4
MAX_ROUNDS_NAMED = 6
MAX_ROWS_NAMED = 10
ENOUGH_POSITIVES = 30  # for a test that fails to say something about the list
RARE = 0.05
MIN_RARE_ROWS = 10


def verdict(ranking: Ranking, candidates: Candidates, reviews: Reviews, top: int) -> list[str]:
    of_rounds = list(_rounds_lines(reviews))
    of_trust = list(_trust_lines(ranking, candidates, reviews, top))
    of_columns = list(_columns_lines(ranking, candidates))
    is_one_column = max(ranking.column_shares.values(), default=0) >= ONE_COLUMN_SHARE
    of_list = [*of_columns, *of_trust] if is_one_column else [*of_trust, *of_columns]
    return [*of_rounds, *of_list, *_list_lines(ranking, candidates, reviews)]


def _rounds_lines(reviews: Reviews) -> Iterator[str]:
    if reviews.not_given:
        paths = listing(list(map(str, reviews.not_given)))
        yield f"This list has not learned from the outcomes in {paths}. Give that to --reviewed."
    rounds = reviews.rounds
    if not rounds:
        return
    hits = sum(int(each.is_hit.sum()) for each in rounds)
    reviewed = sum(len(each.is_hit) for each in rounds)
    line = f"Your reviews found {counted(hits, 'positive')} in {counted(reviewed, 'row')}"
    if len(rounds) > 1:
        latest = [f"{r.is_hit.sum():,} of {len(r.is_hit):,}" for r in rounds[-MAX_ROUNDS_NAMED:]]
        which = "by round" if len(latest) == len(rounds) else "in the latest rounds"
        line += f": {which}, {listing(latest)}"
    yield f"{line}."
    # The lower Clopper-Pearson bound of the hit rate.
    base_rate = betaincinv(hits, reviewed - hits + 1, SIGNIFICANCE_LEVEL) if hits else 0
    if base_rate > reviews.is_positive.mean():
        yield (
            f"That beats picking rows at random, unless over {per_cent(base_rate)} of the "
            "unchecked rows are positives."
        )
    else:
        yield "That does not show that the list beats picking rows at random."


def _trust_lines(
    ranking: Ranking, candidates: Candidates, reviews: Reviews, top: int
) -> Iterator[str]:
    known = int((reviews.states == State.KNOWN).sum())
    trust = ranking.trust
    if ranking.has_typed_outcomes:
        cleared = int(((reviews.states == State.CLEARED) & ~reviews.is_reviewed).sum())
        if cleared:
            yield (
                f"The table has {counted(known, 'positive')} and {counted(cleared, 'cleared row')}"
                ", and the list has learned from both."
            )
        else:
            yield f"Some of the table's positives are rows that {reviews.typed_from} listed."
        yield (
            "The table cannot show whether the list beats chance: positives that an earlier list "
            "found would rank high in any case. To have it tested, label only your first "
            "positives in the table, and give the later outcomes to --reviewed."
        )
    elif trust is None and reviews.rounds:
        yield "Too few of the positives were known before the reviews to test the list on them."
    elif trust is None:
        which = "is one known positive" if known == 1 else "are known positives of one group only"
        yield (
            f"Nothing shows how good this ranking is: there {which}, so none can be left out to "
            "test it. A first review will tell."
        )
    elif trust and reviews.rounds:
        outcome = "show that the list beats" if trust.beats_chance else "cannot tell the list from"
        yield (
            f"Your first {known:,} positives, left out in turn, {outcome} chance "
            f"({_p_value(trust)}). Those that the list found are no part of that test."
        )
    elif trust:
        of_table = f" of {candidates.table.sheet.name}" if candidates.has_new else ""
        yield from _left_out_lines(trust, top, of_table)


def _left_out_lines(trust: Trust, top: int, of_table: str) -> Iterator[str]:
    ranks = trust.ranks
    if not trust.beats_chance and len(ranks) < ENOUGH_POSITIVES:
        yield (
            f"{len(ranks):,} known positives cannot tell yet whether this list beats chance "
            f"({_p_value(trust)}). A first review will."
        )
    elif not trust.beats_chance:
        yield (
            "Do not rely on this ranking: left out, your known positives rank no better than "
            f"chance could explain ({_p_value(trust)})."
        )
    top = min(top, trust.list_length)
    by_chance = len(ranks) * top / trust.list_length
    how = "one" if len(ranks) <= MAX_LEFT_OUT else "a few"
    yield (
        f"Left out {how} at a time, {(ranks <= top).sum():,} of your {len(ranks):,} known "
        f"positives would be in the top {top:,}{of_table}, where chance would put "
        f"{two_digits(by_chance)}."
    )
    half = ranks[(len(ranks) - 1) // 2]
    yield (
        f"Of {counted(trust.list_length, 'row')}, you would review {half:,} to find half of them, "
        f"and {ranks[-1]:,} to find all."
    )


def _columns_lines(ranking: Ranking, candidates: Candidates) -> Iterator[str]:
    shares = list(ranking.column_shares.items())[:MAX_COLUMNS_NAMED]
    if not shares or len(candidates.features) == 1:
        return
    feature, share = shares[0]
    if share >= ONE_COLUMN_SHARE:
        yield (
            f"One column makes this list: {feature.name!r} gives {share:.0%} of what lifts the top "
            f"rows. If it is only filled in after a row is judged, "
            f"give {given('--drop', feature)}."
        )
        return
    named = [shares[0], *(each for each in shares[1:] if each[1] >= MIN_COLUMN_SHARE)]
    parts = [f"{feature.name!r} ({share:.0%})" for feature, share in named]
    yield f"The top rows rest most on {listing(parts)}."


def _list_lines(ranking: Ranking, candidates: Candidates, reviews: Reviews) -> Iterator[str]:
    settled = int((reviews.states[candidates.first_listed :] != State.OPEN).sum())
    has_outcomes = reviews.rounds or (reviews.states == State.CLEARED).any()
    left = f", without the {settled:,} that are settled" if settled and has_outcomes else ""
    yield (
        f"{counted(len(ranking.frame), 'row')} ranked by {ranking.method}{left}. A score only "
        "orders the rows: it is no probability, as nobody knows how common positives are."
    )
    is_rare = ranking.frame["false_alarm_rate"] <= RARE
    if candidates.has_new and is_rare.sum() >= MIN_RARE_ROWS and is_rare.mean() > 5 * RARE:
        yield (
            f"{is_rare.mean():.0%} of the new rows score as only {RARE:.0%} of ordinary rows do. "
            "Unless positives are that common, check that the file has the table's units."
        )
    marks = ranking.marks.sort_index()
    marked = marks.index.to_numpy() - candidates.first_listed
    if len(rows := marked[marks["is_settled"]]):
        yield f"Already settled in the table, so marked and not in the worksheet: {_rows(rows)}."
    if len(rows := np.setdiff1d(marked[~marks["is_settled"]], ranking.unscored)):
        yield (
            f"In the group of a positive, and marked so in ranking.csv: {_rows(rows)}. "
            "Their scores ignore that tie, so check those too."
        )
    if len(rows := ranking.unscored):
        yield f"Not ranked, as all the positives are in their group: {_rows(rows)}. Check those."


def _rows(rows: np.ndarray) -> str:
    named = [str(row + 1) for row in rows[:MAX_ROWS_NAMED]]
    named += ["more"] if len(rows) > len(named) else []
    return f"{counted(len(rows), 'row')} ({listing(named)})"


def _p_value(trust: Trust) -> str:
    return "p < 0.001" if trust.p_value < 0.001 else f"p = {trust.p_value:.2g}"


def per_cent(share: float) -> str:
    return f"{two_digits(100 * share)}%"


def two_digits(number: float) -> str:
    return np.format_float_positional(number, 2, fractional=False, trim="-")
