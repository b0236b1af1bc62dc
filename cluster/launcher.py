"""Importing simctl's own packages, whatever else on the path bears their names.

A researcher may well have an `analysis.py` or a `sim/` of her own, and Ray puts her folder on the
path. So this file is needed before `cluster` can be imported, and uses only the standard library.
The command runs it by its path (`_simctl.py.in`), and actors are sent a copy.
"""

import importlib
import sys
from pathlib import Path

PACKAGES = "cluster", "analysis", "sim"


def holds_simctl(folder: str) -> bool:
    return Path(folder, "cluster", "launcher.py").is_file()


def import_packages() -> None:
    """Their modules are then found through them, and not on the path."""
    if (home := next(filter(holds_simctl, sys.path), None)) is None:
        raise ImportError(f"simctl is not installed for {sys.executable}")
    sys.path.insert(0, home)
    try:
        for name in PACKAGES:
            importlib.import_module(name)
    finally:
        sys.path.remove(home)


def main() -> None:
    import_packages()
    importlib.import_module("cluster.commands.main").main()
