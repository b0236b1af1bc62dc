"""Writing every game, move and draw as Parquet, a shard at a time (docs/python.md)."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from analysis.measure.game_rows import FRAMES
from cluster.execution.jobs import Watcher
from cluster.store.outputs import new_file
from sim.errors import InputError, RunError
from sim.rules.tiles import TileSet
from sim.selfplay.shard import ShardResult


def read_frame(path: Path) -> pl.DataFrame:
    try:
        return pl.read_parquet(path.absolute(), glob=False)
    except (OSError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{path}: {error}") from None


def data_paths(folder: Path) -> dict[str, Path]:
    return {table: folder / f"{table}.parquet" for table in FRAMES}


def read_data(folder: Path, table: str) -> pl.DataFrame:
    return read_frame(data_paths(folder)[table])


@contextlib.contextmanager
def saving_data(folder: Path, tiles: TileSet) -> Iterator[Watcher]:
    """polars cannot add to a file. So each shard gets its own, and at the end they are streamed
    into one. Only one shard's rows are in memory at a time."""
    parts: dict[str, list[Path]] = {table: [] for table in FRAMES}

    def save(shard: ShardResult) -> None:
        if shard.rows is None:
            return
        for table, paths in parts.items():
            paths.append(Path(scratch, f"{table}.{shard.games.start}").absolute())
            frame = FRAMES[table](shard.rows, tiles)
            frame.write_parquet(paths[-1], compression="lz4", statistics=False)

    try:
        with tempfile.TemporaryDirectory(prefix=".simctl-", dir=folder) as scratch:
            yield save
            with contextlib.ExitStack() as naming:  # all are whole before any is named
                for table, path in data_paths(folder).items():
                    whole = naming.enter_context(new_file(path))
                    pl.scan_parquet(parts[table], glob=False).sink_parquet(whole)
    except pl.exceptions.PolarsError as error:  # how polars reports a full disk
        raise RunError(f"{folder}: {error}") from error
