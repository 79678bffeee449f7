"""How many workers fit in this machine, and how much each may take."""

import joblib
import psutil

WORKER_BYTES = 1.3e9  # TensorFlow and the largest kernel matrix
COPIES_OF_THE_DATA = 15


def usual_bytes(table_bytes: int) -> float:
    return WORKER_BYTES + COPIES_OF_THE_DATA * table_bytes


def default_jobs(largest_table_bytes: int) -> int:
    """Use every core, unless that many workers would not fit in the free memory."""
    fitting = int(psutil.virtual_memory().available // usual_bytes(largest_table_bytes))
    return max(1, min(joblib.cpu_count(), fitting))


def default_limit(jobs: int, table_bytes: int) -> float:
    """Share half the machine among the workers, but give each twice what a cell usually takes."""
    return max(psutil.virtual_memory().total / 2 / jobs, 2 * usual_bytes(table_bytes))
