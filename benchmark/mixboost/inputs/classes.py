"""Small facts about classes that tables and estimators share. It imports NumPy alone."""

import numpy as np

FEW_CLASSES = 10


def are_measurements(distinct: np.ndarray, rows: np.ndarray) -> bool:
    """Tell a regression target from numbered classes, by its sorted values and their counts."""
    if (distinct % 1).any():
        return True
    if len(distinct) <= FEW_CLASSES:
        return False
    is_numbering = distinct[0] in (0, 1) and (np.diff(distinct) == 1).all()
    return rows.min() == 1 or (len(distinct) > 2 * FEW_CLASSES and not is_numbering)


def shared_out(total: int, weights: np.ndarray) -> np.ndarray:
    """Return whole numbers in proportion to the weights, which sum to the total."""
    ends = np.round(total * weights.cumsum() / weights.sum())
    return np.diff(ends, prepend=0).astype(int)


def one_hot(codes: np.ndarray, classes: int) -> np.ndarray:
    return (codes[:, None] == np.arange(classes)).astype(np.float64)
