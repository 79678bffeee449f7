"""Load a spec, importing the user's modules from the very text that was fingerprinted."""

import importlib
import linecache
import sys
from collections.abc import Sequence
from functools import reduce
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import decode_source, spec_from_file_location
from types import ModuleType

from mixboost.errors import ContractError
from mixboost.experiment.contract import Plugin
from mixboost.plugins.code import Code, ModuleText
from mixboost.plugins.snapshot import restore
from mixboost.plugins.spec import Spec


class Importer(MetaPathFinder):
    """Serves shipped modules, so a worker needs no shared disk and a later edit cannot slip in."""

    def __init__(self) -> None:
        self.texts: dict[str, ModuleText] = {}
        sys.meta_path.insert(0, self)

    def load(self, spec: Spec) -> Plugin:
        if spec.builtin is None:
            self._serve(spec.code)
        elif spec.builtin.warm_up:
            importlib.import_module(spec.builtin.warm_up)
        target = restore(spec.pickled) if spec.pickled else attribute_of(spec)
        ours = spec.builtin is not None and not spec.builtin.library
        return Plugin(spec.name, target, spec.params, builtin=ours)

    def _serve(self, code: Code) -> None:
        # A cell's method and its classifier may each have a helper module of the same name.
        for name, text in code.shipped.items():
            if self.texts.get(name, text) != text:
                sys.modules.pop(name, None)
        self.texts |= code.shipped
        sys.path += [folder for folder in code.folders if folder not in sys.path]
        # Python takes a file of the same size and second for unchanged, and runs its old bytecode.
        sys.dont_write_bytecode = True

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.texts:
            return None
        module = self.texts[name]
        lines = decode_source(module.text).splitlines(keepends=True)
        linecache.cache[module.path] = (len(module.text), None, lines, module.path)
        return spec_from_file_location(name, module.path, loader=ShippedLoader(module))


class ShippedLoader(SourceLoader):
    def __init__(self, module: ModuleText) -> None:
        self.module = module

    def get_filename(self, fullname: str) -> str:
        return self.module.path

    def get_data(self, path: str) -> bytes:
        if path == self.module.path:
            return self.module.text
        with open(path, "rb") as file:  # as pkgutil.get_data asks
            return file.read()


def attribute_of(spec: Spec) -> object:
    module = importlib.import_module(spec.module)
    try:
        return reduce(getattr, spec.attribute.split("."), module)
    except AttributeError:
        defined = [
            name
            for name, value in vars(module).items()
            if getattr(value, "__module__", "").startswith(spec.module) and name[0] != "_"
        ]
        raise ContractError(
            f"Its module has no {spec.attribute}. It defines: {', '.join(defined) or 'nothing'}."
        ) from None
