"""The settings of one run, as the command line, a sweep file and a manifest give them."""

from pathlib import Path
from typing import Annotated, Any, Literal

import pydantic
from pydantic import BeforeValidator, Field

from analysis import defaults
from analysis.bids import Objective
from analysis.durations import parse_duration
from sim.constants import MAX_VALUE
from sim.defaults import BINGO_BONUS, LEARN, NONE, PLAYER, PLAYER_NAMES, STANDARD_VALUES
from sim.errors import InputError, shown
from sim.formats.text import parse_number, plain
from sim.formats.values import NAMED_VALUES
from sim.game import Game, load_game

BUILT_IN = "built-in"
OWN_WORDS = "standard"  # as a vocabulary: whatever the player knows
# The words that a setting takes in the place of a file.
KEYWORDS = {
    "lexicon": (BUILT_IN,),
    "tiles": ("standard",),
    "board": ("standard",),
    "values": NAMED_VALUES,
    "leaves": (LEARN, NONE),
    "vocabulary": (OWN_WORDS,),
}


def _pins(given: Any) -> Any:
    """`"Q=10"`, a list of those, or a table `{Q = 10}`."""
    if isinstance(given, dict):
        return list(given.items())
    pins = [given] if isinstance(given, str) else given
    if not isinstance(pins, list | tuple):
        raise InputError(f"{shown(str(given))} is not of the form Q=10")
    return [_pin(pin) if isinstance(pin, str) else pin for pin in pins]


def _pin(text: str) -> tuple[str, float]:
    name, equals, value = plain(text).partition("=")
    if not equals:
        raise InputError(f"{shown(text)} is not of the form Q=10")
    return name.strip(), parse_number(value.strip(), MAX_VALUE)


def _number(given: Any) -> Any:
    if isinstance(given, bool):
        raise InputError("expected a number")
    if isinstance(given, str) and given != "free":
        return parse_number(plain(given).strip(), 1e15)
    return given


def _lower(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


def player_named(given: Any) -> str:
    if (name := plain(str(given)).strip().lower()) not in PLAYER_NAMES:
        raise InputError(f"{shown(str(given))} is not a player: {', '.join(PLAYER_NAMES)}")
    return name


_Number, _Word = BeforeValidator(_number), BeforeValidator(_lower)
Points = Annotated[float, _Number, Field(ge=-MAX_VALUE, le=MAX_VALUE)]
Count = Annotated[int, _Number, Field(ge=1)]


class Settings(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    lexicon: str = BUILT_IN
    tiles: str = "standard"
    board: str = "standard"
    bingo_bonus: Points = BINGO_BONUS
    values: str = STANDARD_VALUES
    leaves: str = LEARN
    player: Annotated[str, BeforeValidator(player_named)] = PLAYER
    vocabulary: str = OWN_WORDS
    seed: Annotated[int, _Number] = defaults.SEED
    tolerance: Annotated[float, _Number, Field(ge=0.001)] = defaults.TOLERANCE
    objective: Annotated[Objective, _Word] = defaults.OBJECTIVE
    method: Annotated[Literal["newton", "proportional"], _Word] = defaults.METHOD
    pins: Annotated[tuple[tuple[str, Points], ...], BeforeValidator(_pins)] = ()
    min_value: Points | None = None
    max_value: Points | None = None
    total: Annotated[float | Literal["free"] | None, _Number] = None
    integer: bool = False
    iterations: Count = defaults.ITERATIONS
    games: Count | None = None
    max_time: Annotated[float, BeforeValidator(parse_duration)] | None = None

    @staticmethod
    def checked(given: dict[str, Any]) -> "Settings":
        """Raises InputError, naming the first setting that is wrong."""
        try:
            return Settings(**given)
        except pydantic.ValidationError as failure:
            first = failure.errors()[0]
            name = str(first["loc"][0]).replace("_", "-").replace("pins", "pin")
            if first["type"] == "extra_forbidden":
                raise InputError(f"{shown(name)} is not a setting") from None
            raise InputError(f"{name}: {first['msg'].removeprefix('Value error, ')}") from None

    @property
    def files(self) -> dict[str, Path]:
        given = {role: getattr(self, role) for role in KEYWORDS}
        return {role: Path(name) for role, name in given.items() if name not in KEYWORDS[role]}

    def with_files(self, files: dict[str, Path]) -> "Settings":
        return self.model_copy(update={role: str(path) for role, path in files.items()})

    def load(self) -> Game:
        lexicon, tiles, board = map(self.files.get, ("lexicon", "tiles", "board"))
        game = load_game(lexicon, tiles, board, self.bingo_bonus, self.values, self.leaves)
        return game.played_by(self.player, self.files.get("vocabulary"))
