"""Many game records, each read under its own rules."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Generic, TypeVar

from analysis.options import game as o
from analysis.records.opening import following
from analysis.records.replay import OTHER_RULES, UNREADABLE, skipped_file
from cluster.console.progress import Progress
from sim.defaults import SIGNED
from sim.errors import InputError, RunError
from sim.formats.file_rules import FileRules
from sim.formats.gcg import GameRecord, parse_gcg
from sim.formats.gcg_header import gcg_rules
from sim.formats.text import read_text
from sim.formats.values import load_values
from sim.records.replay import own_values
from sim.rules.ruleset import Rules

_Options = TypeVar("_Options", bound=o.ScoringOptions)
_Done = TypeVar("_Done")


class BadRecordError(InputError):
    """`reason` is the heading under which the record is counted as skipped."""

    def __init__(self, cause: object, reason: str) -> None:
        super().__init__(str(cause))
        self.reason = reason


@contextlib.contextmanager
def failing_as(reason: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise BadRecordError(error, reason) from None


@dataclass(frozen=True, eq=False)
class Opened(Generic[_Options]):
    """`options` follow the record's own rules. `given` are the values, if an option gave any."""

    record: GameRecord
    stated: FileRules
    options: _Options
    rules: Rules
    given: tuple[float, ...] | None

    @property
    def values(self) -> tuple[float, ...]:
        return self.given or tuple(map(float, own_values(self.record, self.rules)))


class RecordFiles(Generic[_Options]):
    """`given` are files, and folders to search for .gcg files."""

    def __init__(self, given: o.Files, options: _Options) -> None:
        paths = [found for path in o.paths_of(given) for found in _records_in(path)]
        self.paths, self._options = paths, options
        self._known: dict[FileRules, tuple[Rules, tuple[float, ...] | None]] = {}
        if not paths:
            raise InputError("give at least one record, or a folder of them")

    def __iter__(self) -> Iterator[Path]:
        with Progress("records") as progress:
            for done, path in enumerate(self.paths):
                yield path
                left = len(self.paths) - done - 1
                progress.show("reading", done + 1, len(self.paths), done + 1, left)

    def each(
        self, work: Callable[[Opened[_Options]], _Done]
    ) -> tuple[list[_Done], list[dict[str, str]]]:
        """What `work` makes of each record, and the files on which it fails. One bad record costs
        the others nothing. If every record fails, the first one's error is raised."""
        done, failures = [], []
        for path in self:
            try:
                done.append(work(self.open(path)))
            except (InputError, RunError) as error:
                failures.append((path, error))
        if not done:
            if len({str(error) for _, error in failures}) == 1:  # one file's fault, or an option's
                raise failures[0][1]
            first = skip(*failures[0])
            raise InputError(
                f"none of the {len(failures):,} records can be used; the first, {first['file']}: "
                f"{first['cause']}"
            )
        return done, [skip(*failure) for failure in failures]

    def open(self, path: Path) -> Opened[_Options]:
        stated = gcg_rules(text := read_text(path), path)
        with failing_as(OTHER_RULES):
            options, stated = following(self._options, stated, path)
            if stated not in self._known:
                rules, source = o.rules_of(options, stated), options["values"]
                values = None if source is None else load_values(o.text_of(source), rules.tiles)
                self._known[stated] = rules, values
        rules, values = self._known[stated]
        record = parse_gcg(text, path, rules.tiles)
        # A game with negative values that names no rule is MAGPIE's, or an earlier simctl's.
        if options["leftover"] is None and min(own_values(record, rules)) < 0:
            options["leftover"], rules = SIGNED, replace(rules, leftover=SIGNED)
        return Opened(record, stated, options, rules, values)


def skip(path: Path, error: Exception) -> dict[str, str]:
    return skipped_file(path, getattr(error, "reason", UNREADABLE), str(error))


def _records_in(path: Path) -> Sequence[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or directory")
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("[!.]*.[gG][cC][gG]") if file.is_file())
    if not (files := sorted(found)):
        raise InputError(f"{path}: this folder has no .gcg file")
    return files
