"""What the API's functions return. polars is imported only when a frame is asked for."""

import copy
import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.errors import InputError

if TYPE_CHECKING:
    import polars as pl

Document = dict[str, Any]


def _frame(rows: Iterable[Document]) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(list(rows), infer_schema_length=None, strict=False)


def _tile_rows(document: Document) -> list[Document]:
    return [{"letter": letter, **row} for letter, row in document["tiles"].items()]


@dataclass(eq=False, repr=False)
class Result:
    """`result["key"]` is that key of the command's JSON."""

    _document: Document

    def to_dict(self) -> Document:
        """What the command prints with `--json`."""
        return copy.deepcopy(self._document)

    def __getitem__(self, key: str) -> Any:
        return copy.deepcopy(self._document[key])

    def __repr__(self) -> str:
        figures = (
            f"{key}={'...' if isinstance(value, dict | list) else repr(value)}"
            for key, value in self._document.items()
        )
        return f"{type(self).__name__}({', '.join(figures)})"

    @property
    def has_failures(self) -> bool:
        """Whether the command exits with status 1, though it has a result to print."""
        return False


@dataclass(eq=False, repr=False)
class EvaluationResult(Result):
    """`outcomes` has a row for each letter, seat and outcome: the sums behind the bids."""

    outcomes: "pl.DataFrame"
    _rows: Callable[[str], "pl.DataFrame"] = field(repr=False)

    @property
    def tiles(self) -> "pl.DataFrame":
        return _frame(_tile_rows(self._document))

    @functools.cached_property
    def games(self) -> "pl.DataFrame":
        """A row for each game. Without `save_data`, the same games are played again for it."""
        return self._rows("games")

    @functools.cached_property
    def draws(self) -> "pl.DataFrame":
        """A row for each draw and each letter in the bag. It is got in the same way as `games`."""
        return self._rows("draws")


class RecordsResult(EvaluationResult):
    """Of `evaluate` with `records`."""

    def __init__(self, document: Document, outcomes: "pl.DataFrame") -> None:
        super().__init__(document, outcomes, self._refuse_rows)

    @staticmethod
    def _refuse_rows(table: str) -> "pl.DataFrame":
        raise InputError(f".{table} are those of self-play: `review` lists a record's draws")


@dataclass(eq=False, repr=False)
class MatchResult(Result):
    sides: tuple[str, str]


@dataclass(eq=False, repr=False)
class DirectoryResult(Result):
    path: Path


class RunResult(DirectoryResult):
    @property
    def tiles(self) -> "pl.DataFrame":
        return _frame(_tile_rows(self._document))

    @functools.cached_property
    def history(self) -> "pl.DataFrame":
        """A row for each iteration and letter."""
        from cluster.store.results import RunDirectory

        return RunDirectory(self.path).history()


class DesignResult(DirectoryResult):
    @property
    def tiles(self) -> "pl.DataFrame":
        return _frame(_tile_rows(self._document))

    @property
    def changes(self) -> "pl.DataFrame":
        """A row for each step from the set before to the design."""
        return _frame(self._document["changes"])


class SweepResult(DirectoryResult):
    @property
    def cells(self) -> "pl.DataFrame":
        """A row for each cell, with its result's single figures where it has one."""
        return _frame(
            {key: cell.get(key) for key in ("name", "state", "failure")}
            | {k: v for k, v in (cell.get("result") or {}).items() if not isinstance(v, dict)}
            for cell in self._document["cells"]
        )

    @property
    def tiles(self) -> "pl.DataFrame":
        """A row for each letter of each cell that has a result."""
        cells = [cell for cell in self._document["cells"] if cell.get("result")]
        return _frame({"cell": c["name"], **row} for c in cells for row in _tile_rows(c["result"]))

    @property
    def has_failures(self) -> bool:
        return any(cell["state"] == "failed" for cell in self._document["cells"])


class SweepPlan(Result):
    """The cells that a sweep would run."""


@dataclass(eq=False, repr=False)
class PositionResult(Result):
    """`diagram` is the position as lines of text: the board, the mover, her rack and the words."""

    diagram: list[str]


class MovesResult(PositionResult):
    @property
    def moves(self) -> "pl.DataFrame":
        return _frame(self._document["moves"])


class ReplayResult(Result):
    @property
    def games(self) -> "pl.DataFrame":
        return _frame(self._document["games"])

    @property
    def has_failures(self) -> bool:
        faults = (game["mismatches"] or game["impossible"] for game in self._document["games"])
        return any(faults) or bool(self._document["skipped_files"])


class ReviewResult(Result):
    def _by_game(self, key: str) -> "pl.DataFrame":
        games = self._document["games"]
        return _frame({"file": game["file"], **row} for game in games for row in game[key])

    @property
    def turns(self) -> "pl.DataFrame":
        return self._by_game("turns")

    @property
    def draws(self) -> "pl.DataFrame":
        return self._by_game("draws")

    @property
    def players(self) -> "pl.DataFrame":
        """A row for each name, with its totals over all the games."""
        return _frame(self._document["players"])

    @property
    def has_failures(self) -> bool:
        return bool(self._document["skipped_files"])


class WordsResult(Result):
    @property
    def words(self) -> "pl.DataFrame":
        return _frame(self._document["words"])
