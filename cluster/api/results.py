"""What the API's functions return. polars is imported only when a frame is asked for."""

from __future__ import annotations

import copy
import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from sim.errors import InputError

if TYPE_CHECKING:
    import polars as pl

    from analysis.design.summary import DesignSummary  # noqa: F401
    from analysis.fair.summary import RunSummary  # noqa: F401
    from analysis.odds.chances import Chances  # noqa: F401
    from analysis.records.bids import RecordBids  # noqa: F401
    from analysis.records.replay import Replayed  # noqa: F401
    from analysis.review.results import Reviewed  # noqa: F401
    from analysis.sweep.comparison import PlannedSweep, SweepSummary  # noqa: F401
    from cluster.queries.games import PlayedMatch  # noqa: F401

_Keys = TypeVar("_Keys", bound=Mapping[str, Any], covariant=True)


def _frame(rows: Iterable[Mapping[str, Any]]) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame(list(rows), infer_schema_length=None, strict=False)


def _tile_rows(keys: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [{"letter": letter, **row} for letter, row in keys["tiles"].items()]


@dataclass(eq=False, repr=False)
class Result(Generic[_Keys]):
    """`result["key"]` is that key of the command's JSON."""

    _keys: _Keys

    def to_dict(self) -> _Keys:
        """What the command prints with `--json`."""
        return copy.deepcopy(self._keys)

    def __getitem__(self, key: str) -> Any:
        return copy.deepcopy(self._keys[key])

    def __repr__(self) -> str:
        figures = (
            f"{key}={'...' if isinstance(value, dict | list) else repr(value)}"
            for key, value in self._keys.items()
        )
        return f"{type(self).__name__}({', '.join(figures)})"

    @property
    def has_failures(self) -> bool:
        """Whether the command exits with status 1, though it has a result to print."""
        return False


def _no_rows(table: str) -> pl.DataFrame:
    raise InputError(f".{table} are those of self-play: `review` lists a record's turns and draws")


@dataclass(eq=False, repr=False)
class EvaluationResult(Result[_Keys]):
    """`outcomes` has a row for each letter, seat and outcome: the sums behind the bids. Without
    `save_data`, the same games are played again for `games` and `draws`."""

    outcomes: pl.DataFrame
    _rows: Callable[[str], pl.DataFrame] = _no_rows

    @property
    def tiles(self) -> pl.DataFrame:
        return _frame(_tile_rows(self._keys))

    @functools.cached_property
    def games(self) -> pl.DataFrame:
        return self._rows("games")

    @functools.cached_property
    def draws(self) -> pl.DataFrame:
        return self._rows("draws")


class RecordsResult(EvaluationResult["RecordBids"]):
    """Of `evaluate` with `records`."""


@dataclass(eq=False, repr=False)
class MatchResult(Result["PlayedMatch"]):
    sides: tuple[str, str]


@dataclass(eq=False, repr=False)
class DirectoryResult(Result[_Keys]):
    path: Path


class RunResult(DirectoryResult["RunSummary"]):
    @property
    def tiles(self) -> pl.DataFrame:
        return _frame(_tile_rows(self._keys))

    @functools.cached_property
    def history(self) -> pl.DataFrame:
        """A row for each iteration and letter."""
        from cluster.store.directory import Directory
        from cluster.store.results import read_history

        return read_history(Directory(self.path))


class DesignResult(DirectoryResult["DesignSummary"]):
    @property
    def tiles(self) -> pl.DataFrame:
        return _frame(_tile_rows(self._keys))

    @property
    def changes(self) -> pl.DataFrame:
        """A row for each step from the set before to the design."""
        return _frame(self._keys["changes"])


class SweepResult(DirectoryResult["SweepSummary"]):
    @property
    def cells(self) -> pl.DataFrame:
        """A row for each cell, with its result's single figures where it has one."""
        return _frame(
            {key: cell.get(key) for key in ("name", "state", "failure")}
            | {k: v for k, v in dict(cell["result"] or {}).items() if not isinstance(v, dict)}
            for cell in self._keys["cells"]
        )

    @property
    def tiles(self) -> pl.DataFrame:
        """A row for each letter of each cell that has a result."""
        results = {cell["name"]: cell["result"] for cell in self._keys["cells"] if cell["result"]}
        return _frame(
            {"cell": name, **row} for name in results for row in _tile_rows(results[name])
        )

    @property
    def has_failures(self) -> bool:
        return any(cell["state"] == "failed" for cell in self._keys["cells"])


class SweepPlan(Result["PlannedSweep"]):
    """The cells that a sweep would run."""


BY_KIND: dict[str, type[RunResult | DesignResult | SweepResult]]
BY_KIND = {"run": RunResult, "design": DesignResult, "sweep": SweepResult}


@dataclass(eq=False, repr=False)
class PositionResult(Result[_Keys]):
    """`diagram` is the position as lines of text: the board, the mover, her rack and the words."""

    diagram: list[str]


class MovesResult(PositionResult[_Keys]):
    @property
    def moves(self) -> pl.DataFrame:
        return _frame(self._keys["moves"])


class ReplayResult(Result["Replayed"]):
    @property
    def games(self) -> pl.DataFrame:
        return _frame(self._keys["games"])

    @property
    def has_failures(self) -> bool:
        faults = (game["mismatches"] or game["impossible"] for game in self._keys["games"])
        return any(faults) or bool(self._keys["skipped_files"])


class ReviewResult(Result["Reviewed"]):
    @property
    def turns(self) -> pl.DataFrame:
        return _frame({"file": g["file"], **row} for g in self._keys["games"] for row in g["turns"])

    @property
    def draws(self) -> pl.DataFrame:
        return _frame({"file": g["file"], **row} for g in self._keys["games"] for row in g["draws"])

    @property
    def players(self) -> pl.DataFrame:
        """A row for each name, with its totals over all the games."""
        return _frame(self._keys["players"])

    @property
    def has_failures(self) -> bool:
        return bool(self._keys["skipped_files"])


class WordsResult(Result["Chances"]):
    @property
    def words(self) -> pl.DataFrame:
        return _frame(self._keys["words"])
