"""The names that have been released, and whether each still takes its arguments.

`data/released-names.txt` has each module on a line, and below it what that module defined. An
argument with a default ends in `=`. Add to the file at a release, and take nothing out.
"""

import functools
import importlib
import inspect

from tests.helpers import DATA


def released_names():
    """By module: each name, and its arguments if it can be called."""
    modules = {}
    for line in (DATA / "released-names.txt").read_text().splitlines():
        if not line.startswith(" "):
            names = modules[line] = {}
            continue
        name, bracket, arguments = line.strip().rstrip(")").partition("(")
        names[name] = [a for a in arguments.split(", ") if a] if bracket else None
    return modules


def fault_of(module, name, arguments):
    """None if a program that used this name still can, by position or by keyword."""
    try:
        found = functools.reduce(getattr, name.split("."), importlib.import_module(module))
        if arguments is None:
            return None
        signature = inspect.signature(getattr(found, "py_func", found))
        named = [argument.rstrip("=") for argument in arguments if argument[0] != "*"]
        signature.bind(*(argument for argument in named if argument in arguments))
        signature.bind(**dict.fromkeys(named))
    except (ImportError, AttributeError, TypeError) as error:
        return repr(error)
    order = list(signature.bind(*named).arguments)[: len(named)]
    return None if order == named else f"takes {order}, not {named}"
