"""What a reader must know before believing a verdict."""

import textwrap
from collections.abc import Iterator

from mixboost.analysis.significance import FEWEST_DATASETS, ROPE
from mixboost.analysis.summary import needs_of
from mixboost.comparison.contest import Round
from mixboost.comparison.notes import Remark
from mixboost.data.entry import held_out_sources
from mixboost.data.task import USERS
from mixboost.methods.registry import OURS
from mixboost.scores import SCORED, SKIPPED, WHOLE
from mixboost.wording import counted, listing, some

MOSTLY = 0.5
A_GOOD_PART = 0.25
MOST_REASONS = 2


def of_subject(at: Round, subject: str) -> Iterator[Remark]:
    yield from resting_on_one_classifier(at, subject)
    yield from how_it_was_picked(at, subject)
    if subject in at.wholes and at.contest.newcomers and len(at.wholes) < len(at.found.methods):
        theirs = listing([classifier.label for classifier in at.contest.grid.classifiers], "or")
        yield Remark(f"It brings a classifier of its own, where the samplers have {theirs}.")


def of_round(at: Round) -> Iterator[Remark]:
    yield from memorisers(at)
    yield from hollow_methods(at)
    yield from left_out(at)


def of_comparison(at: Round) -> Iterator[Remark]:
    """Yield what is said once, though it may hold at several k."""
    yield from designed_for_the_data(at)
    yield from incomplete_classifiers(at)
    sources = at.found.source_count
    if sources == 1 and at.is_tested:
        yield Remark("The posteriors are the correlated t-test's, and speak of this table alone.")
    elif sources < FEWEST_DATASETS:
        yield Remark(
            f"Too few datasets to conclude anything in general: {sources} independent, where a "
            f"test needs at least {FEWEST_DATASETS}. These numbers describe this data alone."
        )
    if not at.found.has_intervals:
        yield Remark("There are no intervals, as every seed has the same test rows.")
        if at.chooses_one_classifier:
            yield Remark(
                "For that reason each method's classifier is chosen on the test rows.",
                "Give one --classifier to avoid that.",
            )


def resting_on_one_classifier(at: Round, subject: str) -> Iterator[Remark]:
    """Take its classifier from every method. Does it fall behind many of those that it led?"""
    found, classifier = at.found, at.found.classifier_of[subject]
    if not (at.chooses_one_classifier and at.is_about_predictions) or classifier == WHOLE:
        return
    rivals = at.duels[subject]["rival"]
    means = found.sign * found.leaderboard["mean"]
    led = rivals[(means[rivals] < means[subject] - ROPE).to_numpy()]
    by_classifier = found.sign * found.means_by_classifier(found.metric)
    without = by_classifier.drop(columns=classifier).max(axis=1)
    overtaking = int((without[led] > without[subject] + ROPE).sum())
    if overtaking > A_GOOD_PART * len(led):
        yield Remark(
            f"Its place rests on one classifier: if no method could use {classifier}, it would "
            f"have {found.sign * without[subject]:.3f}, and fall behind {overtaking} of the "
            f"{counted(len(led), 'rival')} that it leads."
        )


def how_it_was_picked(at: Round, subject: str) -> Iterator[Remark]:
    contest, tuning = at.contest, at.contest.tuning
    if not contest.newcomers:
        yield Remark("It is the leader on these very scores, which flatters its lead.")
    elif tuning and contest.specs[subject].sweep:
        yield Remark(
            f"Its settings, {contest.specs[subject].settings}, were chosen on "
            f"{counted(len(tuning.tasks), 'other dataset')}."
        )
    elif (points := len(contest.sweep_of(subject))) > 1:
        yield Remark(
            f"It is the best of {points} points of a sweep, picked on test scores, which flatters "
            "it; its place leaves out the other points.",
            "--tune-on picks one on other tables.",
        )


def memorisers(at: Round) -> Iterator[Remark]:
    """Name the subjects, and the user's own rivals, whose new rows are mostly copies."""
    own_rivals = [rival.label for rival in at.contest.rivals if not rival.builtin]
    copies = at.new_rows["copies"].reindex(dict.fromkeys([*at.subjects, *own_rivals]))
    for name, share in copies[copies > MOSTLY].items():
        yield Remark(
            f"{name} memorises: {share:.0%} of its new rows all but repeat a training row."
        )


def hollow_methods(at: Round) -> Iterator[Remark]:
    found = at.hollow
    if found.idle:
        yield Remark(
            f"Added nothing in all or nearly all cells, and not counted: {some(found.idle)}."
        )
    if found.constant:
        yield Remark(f"A constant model in every split, and not counted: {some(found.constant)}.")
    if found.twins:
        pairs = [f"{name} = {first}" for name, first in found.twins.items()]
        yield Remark(f"Identical scores, counted once: {some(pairs)}.")
    mostly = [
        method if classifier == WHOLE else f"{method} with {classifier}"
        for method, classifier in found.constant_share.index[found.constant_share >= MOSTLY]
        if method not in found.constant
    ]
    if mostly:
        yield Remark(f"A constant model in most splits: {some(mostly)}.")


def left_out(at: Round) -> Iterator[Remark]:
    names = list(at.found.left_out)
    if at.ablation:
        names += [name for name in at.contest.variants if name not in at.ablation.methods]
    elif at.contest.variants:
        names += at.contest.variants
    scores = at.contest.scores
    unscored = scores[(scores["minority_rows"] == str(at.k)) & ~scores["status"].isin(SCORED)]
    reasons, errors = [], []
    for name in names[:MOST_REASONS]:
        # A method is left out for its own cells, and a dataset for those of a newcomer.
        if name in at.contest.specs:
            is_compared = unscored["dataset"].isin(at.found.means.index)
            own = unscored[is_compared & (unscored["method"] == name)]
        else:
            is_ranked = unscored["method"].isin(at.contest.newcomers or at.found.methods)
            own = unscored[is_ranked & (unscored["dataset"] == name)]
        why = f"it has no {needs_of(at.found.metric)}"
        for cell in own.head(1).itertuples():
            reason = textwrap.shorten(cell.reason.partition("\n")[0], 120)
            why = f"{cell.method} on {cell.dataset} {cell.status}"
            if cell.status == SKIPPED:
                why += f": {reason}"
            else:  # a paper has no use for Python's words
                errors.append(f"{cell.method}: {reason.rstrip('.')}.")
        reasons.append(f"{name} ({why})")
    if names:
        listed = some([*reasons, *names[MOST_REASONS:]])
        yield Remark(f"Left out for want of a score: {listed}.", " ".join(dict.fromkeys(errors)))


def designed_for_the_data(at: Round) -> Iterator[Remark]:
    """Our own methods were developed on every source of the catalogue but the held-out ones."""
    ours = [label for name in OURS if (label := at.built_in(name))]
    held_out = held_out_sources()
    seen = [task for task in at.tasks if task.seed_name != USERS and task.source not in held_out]
    if ours and seen:
        were = "were" if len(ours) > 1 else "was"
        which = "these datasets" if len(seen) == len(at.tasks) else f"{len(seen)} of these datasets"
        yield Remark(f"{listing(ours)} {were} designed with {which} in view.")


def incomplete_classifiers(at: Round) -> Iterator[Remark]:
    cells = at.found.cube.cells
    datasets = cells[cells["classifier"] != WHOLE].groupby("classifier")["dataset"].nunique()
    lacking = list(datasets.index[datasets < len(at.tasks)])
    if lacking and at.chooses_one_classifier:
        yield Remark(f"No method enters with {listing(lacking, 'or')}, which skips some datasets.")
