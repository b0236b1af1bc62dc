"""Making a released module's names importable from their old place.

Each package's `compat` has a table from such a module to those that now hold its names:

    it is gone, and has one holder     it becomes another name for that module
    it is gone, and has several        it is made from their names, the first holder's first
    it still exists                    a name that it lacks is looked for in the holders

Nothing is imported until an old name is asked for, and no code of the product uses one.
"""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

_HOLDERS: dict[str, tuple[str, ...]] = {}


def forward(holders: dict[str, tuple[str, ...]]) -> None:
    if not _HOLDERS:
        sys.meta_path.insert(0, _Finder())
    _HOLDERS.update(holders)


def _held_names(module: str) -> dict[str, Any]:
    holders = map(importlib.import_module, reversed(_HOLDERS[module]))
    return {name: v for holder in holders for name, v in vars(holder).items() if name[0] != "_"}


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _HOLDERS:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:
            return ModuleSpec(name, _Gone(name, ""))
        spec.loader = _Extended(name, spec.origin)
        return spec


class _Gone(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        if len(_HOLDERS[self.name]) == 1:
            sys.modules[self.name] = importlib.import_module(*_HOLDERS[self.name])
        else:
            vars(module).update(_held_names(self.name))


class _Extended(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        def look_up(name: str) -> Any:
            if name[0] == "_" or name not in (names := _held_names(self.name)):
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            return names[name]

        super().exec_module(module)
        vars(module)["__getattr__"] = look_up
