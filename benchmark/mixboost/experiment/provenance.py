"""Where a score came from."""

import datetime
import platform
from functools import cache

from mixboost.experiment.sources import COMPUTING_LIBRARIES, version_of
from mixboost.experiment.specs import builtin_code

HARNESS_MODULE = "mixboost.experiment.cells"


@cache
def software() -> dict[str, str]:
    """What must be the same on two machines for their scores to share a key."""
    libraries = {names[0]: version_of(module) for module, names in COMPUTING_LIBRARIES.items()}
    return {"harness": builtin_code(HARNESS_MODULE).fingerprint[:16]} | libraries


def provenance() -> dict[str, str]:
    return {
        "date": datetime.date.today().isoformat(),
        "mixboost": version_of("mixboost"),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    } | software()
