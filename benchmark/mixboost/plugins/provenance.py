"""Where a score came from."""

import datetime
import hashlib
import platform
import sys

from mixboost.methods.registry import CLASSIFIERS, METHODS
from mixboost.plugins.code import COMPUTING_LIBRARIES, builtin_code, version_of

HARNESS_MODULE = "mixboost.workers.steps"
BUILTIN_MODULES = sorted(
    {each.target.partition(":")[0] for each in (*METHODS.values(), *CLASSIFIERS.values())}
)


def harness() -> str:
    """A fingerprint of the code that computes a cell, and of the libraries' versions."""
    return builtin_code(HARNESS_MODULE).fingerprint[:16]


def software() -> dict[str, str]:
    libraries = {names[0]: version_of(module) for module, names in COMPUTING_LIBRARIES.items()}
    return {"harness": harness()} | libraries


def installation() -> dict[str, str]:
    """What a worker must share with the command for its scores to belong under their keys."""
    codes = "".join(builtin_code(module).fingerprint for module in BUILTIN_MODULES)
    return software() | {
        "Python": "{}.{}".format(*sys.version_info),
        "methods": hashlib.sha256(codes.encode()).hexdigest()[:16],
    }


def differences(present: dict[str, str], expected: dict[str, str]) -> str:
    """Name what differs. Our fingerprints change with any version, so versions come first."""
    names = [name for name in expected if present[name] != expected[name]]
    if versions := [name for name in names if name not in ("harness", "methods")]:
        return ", ".join(
            f"{name} {present[name] or 'absent'} (here {expected[name]})" for name in versions
        )
    return "another mixboost" if names else ""


def provenance() -> dict[str, str]:
    return {
        "date": datetime.date.today().isoformat(),
        "mixboost": version_of("mixboost"),
        "python": platform.python_version(),
        "platform": f"{platform.system()} {platform.machine()}",
    } | software()
