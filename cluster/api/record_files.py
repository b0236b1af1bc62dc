"""Many game records, each read under its own rules."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from cluster.api import options as o
from cluster.api.stated import following
from cluster.progress import Progress
from sim.errors import InputError
from sim.formats.gcg import GameRecord, gcg_rules, parse_gcg
from sim.formats.text import read_text
from sim.formats.values import load_values
from sim.rules.ruleset import Rules
from sim.rules.stated import Stated

_Options = TypeVar("_Options", bound=o.ScoringOptions)


class BadRecordError(InputError):
    """The fault is one record's, and no option's. So the others can still be read."""


class OtherRulesError(BadRecordError):
    """The record states rules that cannot be played."""


@contextlib.contextmanager
def as_bad_record(kind: type[BadRecordError] = BadRecordError) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise kind(error) from None


@dataclass(frozen=True, eq=False)
class Opened(Generic[_Options]):
    """`options` follow the record's own rules. `values` are None unless they were given."""

    record: GameRecord
    stated: Stated
    options: _Options
    rules: Rules
    values: tuple[float, ...] | None


class RecordFiles(Generic[_Options]):
    """`given` are files, and folders to search for .gcg files."""

    def __init__(self, given: o.Files, options: _Options) -> None:
        paths = [found for path in o.paths_of(given) for found in _records_in(path)]
        self.paths, self._options = paths, options
        self._known: dict[object, tuple[Rules, tuple[float, ...] | None]] = {}

    def __iter__(self) -> Iterator[Path]:
        with Progress("records") as progress:
            for done, path in enumerate(self.paths):
                yield path
                left = len(self.paths) - done - 1
                progress.show("reading", done + 1, len(self.paths), done + 1, left)

    def open(self, path: Path) -> Opened[_Options]:
        with as_bad_record():
            stated = gcg_rules(text := read_text(path))
        with as_bad_record(OtherRulesError):
            options = following(self._options, stated, path)
        if (edition := options["edition"]) not in self._known:
            rules, source = o.rules_of(options), options["values"]
            values = None if source is None else load_values(str(source), rules.tiles)
            self._known[edition] = rules, values
        rules, values = self._known[edition]
        with as_bad_record():
            return Opened(parse_gcg(text, path, rules.tiles), stated, options, rules, values)


def _records_in(path: Path) -> Sequence[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or directory")
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("[!.]*.[gG][cC][gG]") if file.is_file())
    if not (files := sorted(found)):
        raise InputError(f"{path}: this folder has no .gcg file")
    return files
