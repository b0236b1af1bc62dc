"""Everything that defines a game but its words and its tile values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from sim.constants import MAX_MOVE_SCORE, MAX_SCORELESS_TURNS, MAX_VALUE, POINT, RACK_SIZE
from sim.defaults import ANY, BINGO_BONUS, OUT, SEATS, SIGNED, START, ZERO
from sim.errors import InputError, counted
from sim.rules.layout import LETTER_PREMIUMS, STANDARD, WORD_PREMIUMS, Layout
from sim.rules.tiles import ENGLISH, TileSet
from sim.shape import Shape

Floats = NDArray[np.float64]
Values = Sequence[float] | Floats  # points, one for each tile
Limit = int | str  # or `ANY`
_NEVER = 1 << 20  # turns


def _most(limit: Limit) -> int:
    return _NEVER if limit == ANY else int(limit)


def thousandths(values: Values) -> NDArray[np.int32]:
    return np.rint(np.asarray(values, dtype=np.float64) * POINT).astype(np.int32)


def points(amount: int) -> int | float:
    """Thousandths as points: a whole number where it is one."""
    return int(amount) // POINT if amount % POINT == 0 else int(amount) / POINT


@dataclass(frozen=True)
class Rules:
    tiles: TileSet = ENGLISH
    layout: Layout = STANDARD
    bingo_bonus: float = BINGO_BONUS
    blank_penalty: float = 0  # off the bonus for each blank in a bingo. Bounds need it not negative
    leftover: str = ZERO  # see `leftover_weights`
    exchange_bag: int = RACK_SIZE  # the fewest tiles in the bag for an exchange
    exchanges: Limit = ANY  # by one player in a game
    passes: Limit = ANY  # so many in a row end the game
    scoreless_turns: Limit = 6  # and so do so many passes and exchanges
    scoreless_from: str = START
    ending: int | str = OUT  # a number stands for last turns, with so many tiles still in the bag
    seats: int = SEATS
    komi: tuple[float, ...] = ()  # the points that each later seat starts with

    def __post_init__(self) -> None:
        if not any(self.komi):  # so that equal rules compare as equal
            object.__setattr__(self, "komi", ())
        elif len(self.komi) != (later := self.seats - 1):
            times = "once" if later == 1 else f"{later} times, once for each seat after the first"
            given = counted(len(self.komi), "value")
            raise InputError(f"with {self.seats} seats, give --komi {times}, and not {given}")
        if self.tiles.total <= self.on_racks:
            raise InputError(
                f"{self.seats} racks take {self.on_racks} tiles, and the set has only "
                f"{self.tiles.total}: that leaves no bag"
            )

    @property
    def on_racks(self) -> int:
        """The tiles that the players hold, as long as the bag lasts."""
        return self.seats * RACK_SIZE

    @property
    def starting_scores(self) -> tuple[int, ...]:
        """By seat, in thousandths."""
        return (0, *thousandths(self.komi).tolist()) if self.komi else (0,) * self.seats

    @cached_property
    def shape(self) -> Shape:
        return Shape.holding(len(self.tiles.letters), self.layout.height, self.seats)

    @property
    def has_last_turns(self) -> bool:
        return self.ending != OUT

    @property
    def last_bag(self) -> int:
        """The tiles in the bag from which on nobody exchanges, and no leave matters."""
        return self.ending if isinstance(self.ending, int) else 0

    def is_last_turn(self, bag: int) -> bool:
        """Of a turn that begins with so many tiles in the bag."""
        return self.has_last_turns and bag <= self.last_bag

    @property
    def tiles_in_play(self) -> int:
        return max(self.tiles.total - self.last_bag, self.on_racks)

    @property
    def exchange_limit(self) -> int:
        return _most(self.exchanges)

    @property
    def pass_limit(self) -> int:
        return _most(self.passes)

    def scoreless_limit(self, is_opened: bool) -> int:
        """A board `is_opened` once it has a tile."""
        limit = self.scoreless_turns if is_opened or self.scoreless_from == START else ANY
        return min(_most(limit), MAX_SCORELESS_TURNS)

    @property
    def most_turns(self) -> int:
        """Of a game. Each play uses up a tile."""
        return self.scoreless_limit(False) + self.scoreless_limit(True) * self.tiles.total

    def leftover_weights(self, values: Values) -> NDArray[np.int32]:
        """How many times its value each tile counts if it is left on a rack at the end. A negative
        value that counted would pay its holder, and then neither player would go out."""
        counts = (thousandths(values) >= 0) | (self.leftover == SIGNED)
        return (counts & (not self.has_last_turns)).astype(np.int32)

    def leftovers(self, values: Values) -> NDArray[np.int32]:
        """What each tile then counts against its holder, in thousandths."""
        return thousandths(values) * self.leftover_weights(values)

    @cached_property
    def largest_value(self) -> float:
        """The largest tile value for which no move on this board can overflow the engine."""
        worst = max(map(_heaviest_play, (*self.layout.rows, *self.layout.columns)))
        return float(min(MAX_VALUE, math.floor(MAX_MOVE_SCORE / POINT / worst * 100) / 100))

    def check_values(self, values: Values) -> None:
        for name, value in zip(self.tiles.names, values, strict=True):
            if not abs(value) <= self.largest_value:
                raise InputError(
                    f"the value {value:g} of {name} is too large: this board's premiums allow "
                    f"{self.largest_value:g} either side of zero"
                )


# Those that are words or numbers. Options and saved games have them by the same names.
SIMPLE_RULES = tuple(field.name for field in fields(Rules) if field.name not in ("tiles", "layout"))


@lru_cache
def _heaviest_play(lane: str) -> int:
    """An upper bound on how many times one play in this lane can count a tile's value."""
    letters = sorted((LETTER_PREMIUMS.get(symbol, 1) for symbol in lane), reverse=True)
    words = sorted((WORD_PREMIUMS.get(symbol, 1) for symbol in lane), reverse=True)
    extra = sum(letters[:RACK_SIZE]) - len(letters[:RACK_SIZE])
    main_word = (len(lane) + extra) * math.prod(words[:RACK_SIZE])
    return main_word + Shape.holding(size=len(lane)).size * sum(words[:RACK_SIZE]) + extra
