"""Ways to make a new row from two parents, which the samplers share."""

import numpy as np


def mix_keeping_spread(
    common: np.ndarray, rare: np.ndarray, lam: np.ndarray, centre: np.ndarray
) -> np.ndarray:
    """Return rows λ of the way from `centre` to the rare parents, scattered as the common ones are.

    A straight mix has less spread than either parent's kind, as it averages two rows. From λ = 1
    on, a row is at or beyond its rare parent, and the common one plays no part.
    """
    common_weight = np.sqrt(np.maximum(1 - lam**2, 0))
    return centre + lam * (rare - centre) + common_weight * (common - centre)
