"""Where a score came from."""

import datetime
import hashlib
import platform
from functools import cache

from mixboost.methods.registry import CLASSIFIERS, METHODS
from mixboost.plugins.code import COMPUTING_LIBRARIES, version_of
from mixboost.plugins.specs import builtin_code

HARNESS_MODULE = "mixboost.experiment.cells"


@cache
def software() -> dict[str, str]:
    libraries = {names[0]: version_of(module) for module, names in COMPUTING_LIBRARIES.items()}
    return {"harness": builtin_code(HARNESS_MODULE).fingerprint[:16]} | libraries


@cache
def installation() -> dict[str, str]:
    """What must be the same on two machines for their scores to share a key."""
    builtins = [*METHODS.values(), *CLASSIFIERS.values()]
    codes = "".join(builtin_code(each.target.partition(":")[0]).fingerprint for each in builtins)
    return software() | {"methods": hashlib.sha256(codes.encode()).hexdigest()[:16]}


def provenance() -> dict[str, str]:
    return {
        "date": datetime.date.today().isoformat(),
        "mixboost": version_of("mixboost"),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    } | software()
