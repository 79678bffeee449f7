"""Part a user's rows so that no group is on two sides.

scikit-learn's StratifiedGroupKFold loops over every group, which is too slow where most rows are
groups of their own, and can leave a fold without a minority row.
"""

import numpy as np

from mixboost.data.task import Task

MAX_DEALS = 100


def _rows_in_groups(task: Task, code: int) -> np.ndarray:
    """Return each group's number of rows of a class."""
    return np.bincount(task.row_groups, task.y == code).astype(int)


def most_parts(task: Task) -> int:
    """Return how many parts can be dealt, each with every class."""
    rows = [_rows_in_groups(task, code) for code in task.target.codes]
    if task.target.is_multiclass:
        return min(int(np.count_nonzero(each)) for each in rows)
    majority, minority = rows
    with_minority = int((minority > 0).sum())
    return with_minority if majority.all() else min(with_minority, int((minority == 0).sum()))


def dealt(task: Task, parts: int, rng: np.random.Generator) -> np.ndarray:
    """Return each row's part.

    Where groups mix several classes, a deal may leave a part without one, and is then repeated.
    """
    classes = len(task.target.names)
    for _ in range(MAX_DEALS):
        part_of_row = _one_deal(task, parts, rng)
        if np.bincount(part_of_row * classes + task.y, minlength=parts * classes).all():
            break
    return part_of_row


def _one_deal(task: Task, parts: int, rng: np.random.Generator) -> np.ndarray:
    """Return each row's part.

    From the smallest class on, each group goes to the part that has the fewest of that class so
    far. The groups that only have the largest class go to each part in turn.
    """
    part_of = np.full(task.row_groups.max() + 1, -1)
    for code in task.target.by_size[:-1]:
        rows = _rows_in_groups(task, code)
        is_dealt = part_of >= 0
        held = np.bincount(part_of[is_dealt], rows[is_dealt], minlength=parts).tolist()
        for group in rng.permutation(np.flatnonzero(~is_dealt & (rows > 0))):
            part = held.index(min(held))
            part_of[group] = part
            held[part] += rows[group]
    others = rng.permutation(np.flatnonzero(part_of < 0))
    part_of[others] = np.arange(len(others)) % parts
    return part_of[task.row_groups]


def most_in_a_part(task: Task, code: int, parts: int) -> int:
    """Return the most rows of a rare class that a part gets, whatever the seed.

    Before its last group, a part had no more than the average.
    """
    rows = _rows_in_groups(task, code)
    if (rows > 0).sum() <= parts:
        return int(rows.max())
    return int((rows.sum() - rows.max()) // parts + rows.max())


def past_and_future(task: Task) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows before the time that halves the rarest class, and those from then on.

    A group with rows on both sides keeps one: that of its rare rows, or else each in turn.
    """
    assert task.times is not None
    is_rare = task.target.is_rare
    times = np.sort(task.times[task.y == task.target.rarest])
    start = times[len(times) // 2]
    if start == times[0]:  # of which there are so many
        start = times[min(times.searchsorted(start, "right"), len(times) - 1)]
    is_late = task.times >= start
    groups = task.row_groups
    early, late, early_rare, late_rare = (
        np.bincount(groups, rows) > 0
        for rows in (~is_late, is_late, ~is_late & is_rare, is_late & is_rare)
    )
    goes_late = np.where(early & late, late_rare, late)
    for undecided in (early_rare & late_rare, ~early_rare & ~late_rare):
        torn = np.flatnonzero(early & late & undecided)
        goes_late[torn] = np.arange(len(torn)) % 2
    stays = is_late == goes_late[groups]
    return np.flatnonzero(stays & ~is_late), np.flatnonzero(stays & is_late)
