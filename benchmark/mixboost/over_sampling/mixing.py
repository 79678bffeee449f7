"""Ways to make a new row from two parents, which the samplers share."""

import numpy as np


def mix_keeping_spread(
    common: np.ndarray, rare: np.ndarray, lam: np.ndarray, centre: np.ndarray
) -> np.ndarray:
    """Return rows λ of the way from `centre` to the rare parents, scattered as the common ones are.

    A straight mix has less spread than either parent's kind, as it averages two rows.
    """
    return centre + lam * (rare - centre) + np.sqrt(1 - lam**2) * (common - centre)
