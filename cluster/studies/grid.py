"""Sweep files: base settings, and a grid over any of them."""

import itertools
import math
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from analysis.durations import parse_duration
from analysis.settings import KEYWORDS, Settings
from sim.errors import InputError, at_line
from sim.formats.text import read_text

MAX_CELLS = 1000
_PIN = "pin."


@dataclass(frozen=True)
class Cell:
    """`axes` holds the cell's value on each axis of the grid, as the file gave it."""

    name: str
    axes: dict[str, Any]
    settings: Settings

    def document(self) -> dict[str, Any]:
        settings = self.settings.model_dump(mode="json")
        return {"name": self.name, "axes": self.axes, "settings": settings}


@dataclass(frozen=True)
class Grid:
    cells: list[Cell]
    max_time: float | None


def read_grid(path: Path) -> Grid:
    text = read_text(path)
    try:
        return _grid(_keyed(tomllib.loads(text + "\n")), path.absolute().parent)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from None
    except InputError as error:
        name = re.match(r"'?([\w-]*)", str(error))
        key = re.sub("[-_]", "[-_]", name[1] if name else "")
        found = re.search(rf"^[ \t]*\"?{key}s?\b[^=\n]*=", text, re.MULTILINE | re.IGNORECASE)
        if key and found:
            raise at_line(path, text.count("\n", 0, found.start()) + 1, error) from None
        raise InputError(f"{path}: {error}") from None


def _keyed(table: Any) -> dict[str, Any]:
    """Keys as Settings spells them. A table of pins becomes a key for each letter."""
    if not isinstance(table, dict):
        raise InputError("base and grid must be tables: write [base] and [grid]")
    keyed: dict[str, Any] = {}
    for given, value in table.items():
        key = given.lower().replace("-", "_")
        entries = {"pins" if key == "pin" else key: value}
        if key in ("pin", "pins") and isinstance(value, dict):
            entries = {_PIN + letter.upper(): amount for letter, amount in value.items()}
        elif key.startswith(_PIN):
            entries = {_PIN + given[len(_PIN) :].upper(): value}
        if keyed.keys() & entries.keys():
            raise InputError(f"{given} is repeated")
        keyed |= entries
    return keyed


def _grid(top: dict[str, Any], folder: Path) -> Grid:
    if not top:
        raise InputError("it has no settings")
    budget, base, axes = top.pop("max_time", None), top.pop("base", {}), top.pop("grid", {})
    base, axes = _keyed(base), _keyed(axes)
    if repeated := top.keys() & base.keys():
        raise InputError(f"{min(repeated)} is set both at the top and under [base]")
    for key, choices in axes.items():
        if not isinstance(choices, list) or not choices:
            raise InputError(f"{key} under [grid] needs a list of one or more choices")
        if len({repr(choice) for choice in choices}) < len(choices):
            raise InputError(f"{key} under [grid] repeats a choice")
    if (size := math.prod(map(len, axes.values()))) > MAX_CELLS:
        raise InputError(f"the grid has {size:,} cells, and the limit is {MAX_CELLS:,}")
    cells = []
    for number, choices in enumerate(itertools.product(*axes.values()), 1):
        chosen = dict(zip(axes, choices, strict=True))
        settings = _settings({**top, **base}, chosen, folder)
        cells.append(Cell(_name(number, chosen), chosen, settings))
    return Grid(cells, None if budget is None else parse_duration(budget))


def _settings(base: dict[str, Any], chosen: dict[str, Any], folder: Path) -> Settings:
    """Pins add up, the grid's overriding the base's; files are relative to the sweep file."""
    pins: list[tuple[str, float]] = []
    for layer in (base, chosen):
        given = [(key.removeprefix(_PIN), v) for key, v in layer.items() if key.startswith(_PIN)]
        added = [
            pin
            for spelled in (given, layer.get("pins", ()))
            for pin in Settings.checked({"pins": spelled}).pins
        ]
        overridden = {name.upper() for name, _ in added}
        pins = [pin for pin in pins if pin[0].upper() not in overridden] + added
    merged = {key: value for key, value in {**base, **chosen}.items() if not key.startswith(_PIN)}
    settings = Settings.checked({**merged, "pins": pins})
    return settings.with_files(
        {role: folder / p.expanduser() for role, p in settings.files.items()}
    )


def _name(number: int, chosen: dict[str, Any]) -> str:
    """A directory name that is safe anywhere and hints at the cell."""
    words = [
        Path(str(value)).stem if key in KEYWORDS else f"{key} {value}".replace("?", "blank")
        for key, value in chosen.items()
    ]
    hint = re.sub(r"[^A-Za-z0-9.-]+", "_", " ".join(words)).strip("_.")[:60]
    return f"{number:03}_{hint}".rstrip("_.")
