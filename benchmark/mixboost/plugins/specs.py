"""Turn `swim[alpha=0.5]`, `my.py:Name` or a Python object into something a worker can load."""

import ast
import difflib
import hashlib
import inspect
import io
import itertools
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import cloudpickle

from mixboost.errors import MixboostError
from mixboost.methods.registry import Builtin
from mixboost.plugins.code import Code, code_of, root_of

Overrides = Mapping[str, Mapping[str, Any]]
WITH_PARAMETERS = re.compile(r"(?P<name>.*?)\[(?P<parameters>\s*\w+\s*=.*)\]", re.DOTALL)
LARGEST_SWEEP = 1000


@dataclass(frozen=True, eq=False)
class Spec:
    """A method or classifier, described without importing it."""

    label: str  # what tables show
    name: str  # without path or parameters: a classifier's seed derives from it
    module: str
    code: Code
    attribute: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    pickled: bytes = b""
    builtin: Builtin | None = None

    @cached_property
    def fingerprint(self) -> str:
        """Everything about it that can change a score."""
        parts = self.name, self.attribute, sorted(self.params.items()), self.code.fingerprint
        return hashlib.sha256(repr(parts).encode() + self.pickled).hexdigest()


def resolve(
    given: Iterable[Any], builtins: Mapping[str, Builtin], overrides: Overrides | None = None
) -> list[Spec]:
    """Resolve ids, import paths and objects, with one spec for each point of a sweep."""
    specs: dict[str, Spec] = {}
    for item in given:
        found = (
            from_text(item, builtins, overrides or {}) if isinstance(item, str) else [wrap(item)]
        )
        for spec in found:
            if specs.setdefault(spec.label, spec).fingerprint != spec.fingerprint:
                raise MixboostError(f"Two different objects are both called {spec.label}.")
    return list(specs.values())


def from_text(text: str, builtins: Mapping[str, Builtin], overrides: Overrides) -> list[Spec]:
    match = WITH_PARAMETERS.fullmatch(text.strip())
    name = match["name"].strip() if match else text.strip()
    builtin = builtins.get(name.lower())
    if builtin:
        name = name.lower()
        module, attribute = builtin.target.split(":")
        merged = {**builtin.params, **overrides.get(name, {})}  # an override of ... unsets
        code, defaults = builtin_code(module), {n: v for n, v in merged.items() if v is not ...}
    elif ":" in name:
        place, _, attribute = name.rpartition(":")
        (module, code), defaults = locate(place), {}
    else:
        close = difflib.get_close_matches(name, builtins, n=1)
        raise MixboostError(
            f"'{text}' is unknown. "
            + (f"Did you mean {close[0]}? " if close else "")
            + f"Give one of {', '.join(builtins)}, or file.py:Name, or package.module:Name; "
            "parameters go in brackets, as in swim[alpha=0.5]."
        )
    specs = []
    for params in sweep(match["parameters"], text) if match else [{}]:
        shown = ",".join(f"{key}={value}" for key, value in params.items())
        label = f"{name}[{shown}]" if params else name
        short = name if builtin else attribute
        specs.append(Spec(label, short, module, code, attribute, defaults | params, b"", builtin))
    return specs


builtin_code = cache(code_of)


def locate(place: str) -> tuple[str, Code]:
    if place.endswith(".py"):
        file = Path(place).expanduser().resolve()
        if not file.is_file():
            raise MixboostError(f"There is no file {place}.")
        package = "plugins_" + hashlib.sha256(bytes(file.parent)).hexdigest()[:12]
        module = f"{package}.{file.stem.replace('.', '_')}"
        return module, code_of(module, file.parent, file)
    top = place.partition(".")[0]
    if not top.isidentifier() or root_of(top, Path.cwd()) is None:
        raise MixboostError(f"No package {top} is installed. For a file, write FILE.py:Name.")
    return place, code_of(place, Path.cwd())


def wrap(item: Any) -> Spec:
    """Describe a class, function or instance given from Python."""
    name = getattr(item, "__name__", type(item).__name__)
    label = name if hasattr(item, "__name__") or " at 0x" in repr(item) else repr(item)
    pickler = ModuleNoter(pickled := io.BytesIO())
    pickler.dump(item)
    codes = [code_of(module) for module in sorted(pickler.modules)]
    code = Code(
        " ".join(each.fingerprint for each in codes),
        {module: source for each in codes for module, source in each.shipped.items()},
        {top: version for each in codes for top, version in each.libraries.items()},
    )
    return Spec(" ".join(label.split()), name, "", code, pickled=pickled.getvalue())


class ModuleNoter(cloudpickle.Pickler):
    """Notes the modules that a pickle refers to, which must be hashed and shipped with it."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def persistent_id(self, part: Any) -> None:
        if inspect.ismodule(part) or inspect.isclass(part) or inspect.isfunction(part):
            module = part.__name__ if inspect.ismodule(part) else part.__module__
            if module in sys.modules and not module.startswith("cloudpickle"):
                self.modules.add(module)


def sweep(parameters: str, text: str) -> list[dict[str, Any]]:
    """Expand `a=1, b=[2, 3]`: a list is a sweep, and a tuple one value."""
    try:
        call = ast.parse(f"f({parameters})", mode="eval").body
    except SyntaxError:
        call = ast.Constant(None)
    if not isinstance(call, ast.Call) or not all(word.arg for word in call.keywords):
        raise MixboostError(
            f"The parameters in '{text}' cannot be read. Write them as in swim[alpha=0.5], "
            "or swim[alpha=[0.25,0.5,1]] for a sweep; put text with odd characters in quotes."
        )
    axes = [
        [value_of(node) for node in (w.value.elts if isinstance(w.value, ast.List) else [w.value])]
        for w in call.keywords
    ]
    points = list(itertools.islice(itertools.product(*axes), LARGEST_SWEEP + 1))
    if not 0 < len(points) <= LARGEST_SWEEP:
        raise MixboostError(f"The sweep in '{text}' must have 1 to {LARGEST_SWEEP} points.")
    names = [str(word.arg) for word in call.keywords]
    return [dict(zip(names, point, strict=True)) for point in points]


def value_of(node: ast.expr) -> Any:
    """Read a Python literal, or a bare word such as `tanh` or `borderline-2` as text."""
    try:
        return ast.literal_eval(node)
    except ValueError:
        word = ast.unparse(node).replace(" ", "")
        return {"true": True, "false": False}.get(word, word)
