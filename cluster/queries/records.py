"""Reading many game records, each under its own rules, and `replay`."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from analysis.options.commands import ReplayOptions
from analysis.options.declaration import Options
from analysis.options.game import GameOptions
from analysis.records.opening import UNREADABLE, OpenedRecord, open_record
from analysis.records.replay import Replayed, SkippedFile, replayed_game, skipped_file
from cluster.console.progress import Progress, Reading
from sim.errors import InputError, RunError

_Done = TypeVar("_Done")

log = logging.getLogger(__name__)


def each_record(
    given: Sequence[Path], options: Options, work: Callable[[OpenedRecord], _Done]
) -> tuple[list[_Done], list[SkippedFile]]:
    """What `work` makes of each record in these files and folders, and the files on which it fails.
    One bad record costs the others nothing. If every record fails, that is an error."""
    paths = [found for path in given for found in _records_in(path)]
    game = GameOptions.within(options)
    if not paths:
        raise InputError("give at least one record, or a folder of them")
    done, errors, skipped = [], [], []
    with Progress("records") as progress:
        for number, path in enumerate(paths, 1):
            try:
                done.append(work(open_record(path, game)))
            except (InputError, RunError) as error:
                errors.append(error)
                skipped.append(skipped_file(path, getattr(error, "reason", UNREADABLE), str(error)))
            reading = Reading(number, number, len(paths) - number)
            progress.show("reading", number, len(paths), reading)
    if done:
        return done, skipped
    if len(set(map(str, errors))) == 1:  # one file's fault, or an option's
        raise errors[0]
    first = "the first, {file}: {cause}".format(**skipped[0])
    raise InputError(f"none of the {len(paths):,} records can be used; {first}")


def _records_in(path: Path) -> Sequence[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or directory")
    if not path.is_dir():
        return [path]
    if not (files := sorted(filter(Path.is_file, path.rglob("[!.]*.[gG][cC][gG]")))):
        raise InputError(f"{path}: this folder has no .gcg file")
    return files


def warn_of(skipped: list[SkippedFile]) -> list[SkippedFile]:
    for row in skipped:
        log.warning("skipped {file}: {cause}".format(**row))
    return skipped


def replay(options: ReplayOptions) -> Replayed:
    games, skipped = each_record(
        options.files, options, lambda one: replayed_game(one, options.turn, options.play)
    )
    return {**options.stamp(), "games": games, "skipped_files": warn_of(skipped)}
