"""Send an object from Python to the workers as it is in memory, not as its files have it."""

import functools
import hashlib
import inspect
import io
import pickle
import sys
from annotationlib import ForwardRef
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar

import cloudpickle

from mixboost.errors import MixboostError
from mixboost.plugins.code import COMPUTING_LIBRARIES, is_installed


class Snapshot(NamedTuple):
    pickled: bytes
    digest: str  # the same for an equal object in another process
    modules: set[str]  # that it refers to


class Setting(NamedTuple):
    """An attribute of a module or class that the worker imports instead of receiving."""

    owner: object
    name: str
    value: object


def snapshot(item: object, label: str) -> Snapshot:
    users = {name for name, module in list(sys.modules.items()) if is_users(name, module)}
    try:
        with ExitStack() as registered:
            for name in users - cloudpickle.list_registry_pickle_by_value():
                cloudpickle.register_pickle_by_value(sys.modules[name])
                registered.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            return take(item, users, copied=users)
    except Exception:  # its module holds a lock, say: import that, and send its settings
        try:
            return take(item, users, copied=set())
        except Exception as error:
            raise MixboostError(
                f"{label} cannot be sent to a worker ({error}). Name it as file.py:Name instead."
            ) from None


def take(item: object, users: set[str], copied: set[str]) -> Snapshot:
    survey = Packer(io.BytesIO(), copied)
    survey.dump(item)
    imported_late = {name: sys.modules[name] for name in sorted(survey.names & copied)}
    settings = [
        setting
        for owner in survey.owners.values()
        if module_name(owner) not in {"__main__", *copied}
        for setting in settings_of(owner, users)
    ]
    packer = Packer(pickled := io.BytesIO(), copied)
    packer.dump((item, imported_late, settings))
    Hasher(canonical := io.BytesIO(), copied).dump((item, imported_late, settings))
    digest = hashlib.sha256(canonical.getvalue()).hexdigest()
    return Snapshot(pickled.getvalue(), digest, set(map(module_name, packer.owners.values())))


def restore(pickled: bytes) -> object:
    item, imported_late, settings = pickle.loads(pickled)
    sys.modules.update(imported_late)
    for owner, name, value in settings:
        setattr(owner, name, value)
    return item


class Packer(cloudpickle.Pickler):
    """Copies the user's modules whole, and notes the modules and classes that it meets."""

    def __init__(self, file: io.BytesIO, copied: set[str]) -> None:
        super().__init__(file)
        self.copied = copied
        self.owners: dict[int, object] = {}
        self.names: set[str] = set()

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, CodeType):
            self.names.update(part.co_names)
        elif inspect.ismodule(part) or inspect.isclass(part) or inspect.isfunction(part):
            self._note(part)
        if inspect.ismodule(part) and part.__name__ in self.copied:
            # As state, so that modules which import one another do not recurse.
            state = {name: v for name, v in vars(part).items() if name not in IMPORT_MACHINERY}
            return ModuleType, (part.__name__,), state
        if isinstance(part, CACHED_FUNCTION) and part.__module__ in {"__main__", *self.copied}:
            return cached, (part.__wrapped__,)
        if isinstance(part, ForwardRef):  # which holds all of its module's variables
            return ForwardRef, (part.__forward_arg__,)
        try:
            return super().reducer_override(part)
        except NameError:  # an annotation names what only a type checker imports
            return super().reducer_override(without_annotations(part))

    def _note(self, part: object) -> None:
        for owner in part.__mro__ if inspect.isclass(part) else [part]:
            name = module_name(owner)
            top = name.partition(".")[0]
            if name in sys.modules and top not in {"cloudpickle", *sys.stdlib_module_names}:
                self.owners[id(sys.modules[name])] = sys.modules[name]
                if inspect.isclass(owner):
                    self.owners[id(owner)] = owner


class Hasher(Packer):
    """Leaves out what differs between processes: paths, line numbers, set order, class ids."""

    def persistent_id(self, part: object) -> object:
        if isinstance(part, CodeType):
            return part.co_code, part.co_consts, part.co_names
        if isinstance(part, set | frozenset):
            return sorted(map(repr, part))
        if isinstance(part, TypeVar):
            return repr(part).encode()
        return part.encode(errors="replace") if type(part) is str else None

    def reducer_override(self, part: Any) -> Any:
        reduced = super().reducer_override(part)
        if inspect.isclass(part) and isinstance(reduced, tuple) and len(reduced) > 2:
            return type, (part.__qualname__, part.__bases__), *reduced[2:]
        return reduced


IMPORT_MACHINERY = ("__builtins__", "__loader__", "__spec__")
CACHED_FUNCTION = type(functools.cache(abs))


def cached(function: Callable) -> Callable:
    return functools.cache(function)


def without_annotations(function: FunctionType) -> FunctionType:
    bare = FunctionType(
        function.__code__,
        function.__globals__,
        argdefs=function.__defaults__,
        closure=function.__closure__,
        kwdefaults=function.__kwdefaults__,
    )
    for name in ("__name__", "__qualname__", "__module__", "__doc__", "__dict__"):
        setattr(bare, name, getattr(function, name))
    return bare


def settings_of(owner: object, users: set[str]) -> Iterator[Setting]:
    """Yield what the user may have changed: plain values, and functions patched in."""
    name = module_name(owner)
    is_library = name.partition(".")[0] in {"mixboost", *COMPUTING_LIBRARIES}
    for attribute, value in vars(owner).items():
        if inspect.isfunction(value):
            if value.__module__ != name and value.__module__ in {"__main__", *users}:
                yield Setting(owner, attribute, value)
        elif not is_library and not attribute.startswith("_") and is_plain(value):
            yield Setting(owner, attribute, value)


def is_plain(value: object) -> bool:
    if isinstance(value, list | tuple | dict):
        parts = value.items() if isinstance(value, dict) else value
        return type(value) in (list, tuple, dict) and all(map(is_plain, parts))
    return type(value) in (bool, int, float, str)


def module_name(part: object) -> str:
    return part.__name__ if inspect.ismodule(part) else str(part.__module__)


def is_users(name: str, module: object) -> bool:
    """Tell whether a module is Python text that is neither installed nor the script itself."""
    if not inspect.ismodule(module) or vars(module).get("__name__") != name:
        return False
    top, file = name.partition(".")[0], Path(vars(module).get("__file__") or "")
    elsewhere = top in ("__main__", "mixboost") or top in COMPUTING_LIBRARIES
    if elsewhere or top in sys.stdlib_module_names or file.suffix != ".py":
        return False
    return not any(map(is_installed, file.parents))
