"""Load a spec, importing the user's modules from the very text that was fingerprinted."""

import importlib
import linecache
import pickle
import sys
from collections.abc import Sequence
from functools import reduce
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from importlib.util import decode_source, spec_from_file_location
from pathlib import Path
from types import ModuleType

from mixboost.experiment.contract import ContractError, Plugin
from mixboost.plugins.code import Source, is_installed
from mixboost.plugins.specs import Spec


class Importer(MetaPathFinder):
    """Serves shipped modules, so a worker needs no shared disk and a later edit cannot slip in."""

    def __init__(self) -> None:
        self.sources: dict[str, Source] = {}
        self.plugins: dict[str, Plugin] = {}
        self.active = ""
        self.accounted_for = set(sys.modules)
        sys.meta_path.insert(0, self)

    def load(self, spec: Spec) -> Plugin:
        if spec.code.shipped and spec.code.fingerprint != self.active:
            self._switch_to(spec)
        if spec.fingerprint not in self.plugins:
            target = pickle.loads(spec.pickled) if spec.pickled else attribute_of(spec)
            self.plugins[spec.fingerprint] = Plugin(
                spec.name, target, spec.params, builtin=spec.builtin is not None
            )
        return self.plugins[spec.fingerprint]

    def refuse_strays(self) -> None:
        """Refuse a module that no fingerprint covers: an edit to it would leave old scores."""
        only_builtins = all(plugin.builtin for plugin in self.plugins.values())
        if only_builtins or len(sys.modules) == len(self.accounted_for):
            return
        for name in sorted(sys.modules.keys() - self.accounted_for):
            file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
            if "." in name or name in self.sources or name in sys.stdlib_module_names or not file:
                continue
            folder = Path(file).resolve().parents[Path(file).stem == "__init__"]
            if not (
                folder.is_relative_to(sys.base_prefix) or any(map(is_installed, Path(file).parents))
            ):
                del sys.modules[name]
                raise ContractError(
                    f"It loads {file} in a way that cannot be followed, so an edit there would go "
                    f"unnoticed. Put that file beside the plug-in, or set PYTHONPATH={folder}, and "
                    "use a plain import statement."
                )
        self.accounted_for = set(sys.modules)

    def _switch_to(self, spec: Spec) -> None:
        # Two plug-ins may each have a helper module of the same name.
        for name, source in spec.code.shipped.items():
            if self.sources.get(name, source) != source:
                sys.modules.pop(name, None)
        self.sources |= spec.code.shipped
        self.active = spec.code.fingerprint

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self.sources:
            return None
        source = self.sources[name]
        lines = decode_source(source.text).splitlines(keepends=True)
        linecache.cache[source.path] = (len(source.text), None, lines, source.path)
        return spec_from_file_location(name, source.path, loader=ShippedLoader(source))


class ShippedLoader(SourceLoader):
    def __init__(self, source: Source) -> None:
        self.source = source

    def get_filename(self, fullname: str) -> str:
        return self.source.path

    def get_data(self, path: str) -> bytes:
        return self.source.text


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
