"""A paragraph that describes the experiment as its cells record it, with its citations."""

import json
from collections.abc import Iterator, Sequence

import pandas as pd

from mixboost.comparison.citations import OF_MODULE, credit, in_prose
from mixboost.comparison.contest import Contest, Round
from mixboost.comparison.tables import method_notes, name_of_test
from mixboost.data.task import Task
from mixboost.methods.field import LIBRARY
from mixboost.plugins.code import version_of
from mixboost.plugins.spec import Spec
from mixboost.report.paragraph import Cite, Paragraph
from mixboost.scores import METRICS
from mixboost.wording import capitalised, counted, listing, some

Parts = Iterator[str | Cite]
MOST_NAMED = 40  # beyond this, the field is counted and not listed
ROUNDING = 0.02  # of the rows asked for, by which a sampler such as ADASYN may miss them


def description(contest: Contest, rounds: Sequence[Round], verdict: Sequence[str]) -> Paragraph:
    parts = [
        *who(contest, rounds),
        *where(contest, rounds),
        *how_split(contest, rounds),
        *(part for at in rounds for part in how_resampled(at, is_only_k=len(rounds) == 1)),
        *how_classified(contest, rounds),
        *how_extended(rounds),
        *how_tuned(contest),
        *how_judged(contest, rounds),
    ]
    shortened = [part if isinstance(part, Cite) else contest.short(part) for part in parts]
    return Paragraph("experiment", shortened, " ".join(verdict))


def who(contest: Contest, rounds: Sequence[Round]) -> Parts:
    ranked = {name for at in rounds for name in at.found.methods}
    rivals = [rival for rival in contest.rivals if rival.label in ranked]
    library = [r for r in rivals if r.builtin and r.builtin.library and len(rivals) > MOST_NAMED]
    yield "We compare "
    if contest.grid.methods:
        yield from cited(contest.grid.methods)
        yield " with " if rivals else ""
    if library:
        yield f"{len(library)} oversamplers of smote_variants"
        yield Cite(OF_MODULE["smote_variants"])
        yield ", as well as " if len(library) < len(rivals) else ""
    yield from cited([rival for rival in rivals if rival not in library])
    yield ". "
    scored = {name for at in rounds if at.ablation for name in at.ablation.methods}
    if variants := [name for name in contest.variants if name in scored]:
        yield f"An ablation sets it against {counted(len(variants), 'variant')} "
        yield f"({listing(variants)}), not counted among the rivals. "


def cited(specs: Sequence[Spec]) -> Parts:
    for position, spec in enumerate(specs):
        yield "" if not position else ", " if position < len(specs) - 1 else " and "
        yield from in_prose(spec)


def tasks_used(rounds: Sequence[Round]) -> list[Task]:
    used = {task for at in rounds for task in at.tasks}
    return [task for task in rounds[0].contest.grid.tasks if task in used]


def where(contest: Contest, rounds: Sequence[Round]) -> Parts:
    tasks = tasks_used(rounds)
    sources = len({contest.source_of[task.id] for task in tasks})
    sizes = sorted({len(task.target.names) for task in tasks})
    if sizes == [2]:
        yield f"We use {counted(len(tasks), 'two-class dataset')}"
    else:
        span = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
        yield f"We use {counted(len(tasks), 'dataset')} of {span} classes"
    yield f" from {counted(sources, 'source table')}" if sources < len(tasks) else ""
    yield credit(tasks)
    if any(len(at.tasks) < len(tasks) for at in rounds):
        yield f" ({listing([f'{len(at.tasks)} {at.where}' for at in rounds])})"
    yield ". "


def how_split(contest: Contest, rounds: Sequence[Round]) -> Parts:
    splitter, tasks = contest.grid.protocol.splitter, tasks_used(rounds)
    seeds, ks = rounds[0].found.seeds, [at.k for at in rounds]
    yield splitter.description(seeds, sorted({count for at in rounds for count in at.folds}))
    if cuts := [str(k) for k in ks if k != "all"]:
        cut = "the training minority"
        if any(at.has_several_classes for at in rounds):
            cut = "in training, each of the smaller half of the classes"
        yield f"; {cut} is cut to k = {listing(cuts, 'or')} "
        yield "row" if cuts == ["1"] else "rows"
        yield ", or kept whole" if "all" in ks else ""
    yield ". "
    if grouped := [task.id for task in tasks if task.groups is not None]:
        yield f"In {listing(grouped)}, rows are grouped, and a group stays on one side of each "
        yield "split. "
    for task in tasks:
        if unused := splitter.unused_rows(task):
            yield f"That leaves {unused:,} of the {len(task.y):,} rows of {task.id} unused. "
    yield "Features are standardised, and resampled, on the training rows alone. "


def how_resampled(at: Round, is_only_k: bool) -> Parts:
    shares = at.new_rows["rows_added_share"].dropna()
    shares = shares[shares.index != at.built_in("none")]
    if shares.empty:
        return
    asked = "add as many rows as the training set has"
    if at.contest.grid.protocol.splitter.balances(at.k):
        asked = "add the rows that balance the classes"
    elif at.has_several_classes:
        asked += ", shared among the classes by how far each falls short of the largest"
    yield "Oversamplers" if is_only_k else f"{capitalised(at.where)}, oversamplers"
    yield f" are asked to {asked}. "
    others = shares[(shares > 0) & ((shares - 1).abs() > ROUNDING)]
    if len(others):
        named = [f"{name} adds {share:.0%}" for name, share in others.items()]
        yield f"Of that number, on average, {listing(named)}. "
    if no_larger := list(shares.index[shares <= 0]):
        yield f"The training set is no larger after {listing(no_larger)}. "
    yield from how_cut(at.cells)
    if any(at.contest.specs[name].module.startswith(LIBRARY) for name in shares.index):
        yield f"The oversamplers of {LIBRARY} limit their own counts of minority neighbours to "
        yield "the rows that there are. "


def how_cut(cells: pd.DataFrame) -> Parts:
    methods, counts = {}, set()
    for method, text in cells[["method", "cut_counts"]].dropna().drop_duplicates().to_numpy():
        if cut := json.loads(text):
            methods[method] = True
            counts |= set(cut.values())
    if methods:
        values = listing([str(count) for count in sorted(counts)], "or")
        yield "Where the minority has too few rows for the usual count of neighbours, it is cut "
        yield f"to {values} in {listing(list(methods))}. "


def how_classified(contest: Contest, rounds: Sequence[Round]) -> Parts:
    used = {name for at in rounds for name in at.found.cube.classifiers}
    if classifiers := [spec for spec in contest.grid.classifiers if spec.label in used]:
        yield "The classifier is " if len(classifiers) == 1 else "The classifiers are "
        yield from cited(classifiers)
        yield ". "
    if wholes := list(dict.fromkeys(name for at in rounds for name in at.wholes)):
        yield f"These methods are classifiers themselves: {listing(wholes)}. "
    yield from (f"{note} " for note in method_notes(rounds[0]))


def how_extended(rounds: Sequence[Round]) -> Parts:
    """Say how methods and metrics are carried over to several classes."""
    if not any(at.has_several_classes for at in rounds):
        return
    yield "A method or classifier that is written for two classes is applied to each class against "
    yield "the rest. With several classes, g-mean is the geometric mean of the recalls, and "
    yield "metrics that are defined for one class are macro-averaged. "


def how_tuned(contest: Contest) -> Parts:
    if not (tuning := contest.tuning):
        return
    tried = tuning.points.groupby("sweep")["method"].nunique()
    choices = [
        f"{spec.label.partition('[')[0]} ({spec.settings}, of {tried[spec.sweep]} tried)"
        for spec in (*contest.grid.methods, *contest.rivals)
        if spec.sweep
    ]
    yield f"The settings of {listing(choices)} were chosen on "
    yield f"{counted(len(tuning.tasks), 'dataset')} from other source tables "
    yield f"({some([task.id for task in tuning.tasks])})"
    yield credit(tuning.tasks)
    yield "; no other method was tuned for this experiment. "


def how_judged(contest: Contest, rounds: Sequence[Round]) -> Parts:
    first = rounds[0]
    reported = [name for name in contest.metrics if first.cells[name].notna().any()]
    yield f"We report {listing([METRICS[name].label for name in reported])}"
    leading = f" on {first.metric_label}" if len(reported) > 1 else ""
    if tested := [at for at in rounds if at.is_tested]:
        tests = listing(list(dict.fromkeys(map(name_of_test, tested))), "or the")
        yield f", and compare methods{leading} by the {tests}"
        yield Cite("benavoli2017")
        if any(at.found.source_count > 1 for at in tested):
            yield " and by Friedman's test, followed by Nemenyi's where it finds a difference"
            yield Cite("demsar2006")
    yield ". "
    if first.new_rows["copies"].notna().any():
        yield "A sampler's new rows are described by the share that are copies of a training row"
        yield Cite("fang2024")
        yield " and by their coverage of the held-out minority"
        yield Cite("naeem2020")
        yield ". "
    yield f"The experiment was run with mixboost {version_of('mixboost')}"
    yield Cite("mixboost")
    yield ", scikit-learn"
    yield Cite("pedregosa2011")
    yield " and imbalanced-learn"
    yield Cite("lemaitre2017")
    if any(at.cells["seconds"].isna().any() for at in rounds):
        yield "; rivals' scores were taken from those that ship with mixboost, where it has them"
    yield "."
