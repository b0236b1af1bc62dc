"""The settings of one run, as the command line, a sweep file and a manifest give them."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import BeforeValidator, Field

from analysis import defaults
from analysis.measure.bids import Objective
from analysis.options.kinds import parse_duration
from analysis.options.tile_terms import Pin, parse_counts, parse_pins
from sim.constants import MAX_VALUE
from sim.defaults import (
    BAG,
    BINGO_BONUS,
    BUILT_IN,
    EDITION,
    LEARN,
    NONE,
    PLAYER,
    PLAYER_NAMES,
    STANDARD,
    ZERO,
)
from sim.errors import InputError, shown
from sim.formats.text import parse_number, plain, refuse_separator
from sim.formats.values import NAMED_VALUES
from sim.game import Game, Variant, as_file, load_game
from sim.lexicon.named import lexicon_file
from sim.rules.editions import EDITIONS, edition_named

# The words that a setting takes in the place of a file.
KEYWORDS = {
    "lexicon": (BUILT_IN,),
    "tiles": (STANDARD,),
    "board": (STANDARD,),
    "values": NAMED_VALUES,
    "leaves": (LEARN, NONE),
    "vocabulary": (STANDARD,),
}


def _number(given: Any) -> Any:
    if isinstance(given, bool):
        raise InputError("expected a number")
    if isinstance(given, str) and given != "free":
        return parse_number(plain(given).strip(), 1e15)
    return given


def _whole(given: Any) -> Any:
    if isinstance(given, str):
        refuse_separator(plain(given).strip(), is_whole=True)
    return _number(given)


def _lower(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


def _edition(given: Any) -> str:
    edition_named(name := str(given).strip().lower())
    return name


def player_named(given: Any) -> str:
    if (name := plain(str(given)).strip().lower()) not in PLAYER_NAMES:
        raise InputError(f"{shown(str(given))} is not a player: {', '.join(PLAYER_NAMES)}")
    return name


Number, Whole, Word = map(BeforeValidator, (_number, _whole, _lower))
Points = Annotated[float, Number, Field(ge=-MAX_VALUE, le=MAX_VALUE)]
Count = Annotated[int, Whole, Field(ge=1)]
Blanks = Annotated[Literal["bag", "dealt"], Word]


class CommonSettings(pydantic.BaseModel):
    """Those that a run and a design share. "standard" tiles and boards are the edition's."""

    model_config = pydantic.ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    edition: Annotated[str, BeforeValidator(_edition)] = EDITION
    lexicon: str = BUILT_IN
    tiles: str = STANDARD
    board: str = STANDARD
    bingo_bonus: Points = BINGO_BONUS
    values: str = STANDARD
    leftover: Annotated[Literal["zero", "signed"], Word] = ZERO
    player: Annotated[str, BeforeValidator(player_named)] = PLAYER
    vocabulary: str = STANDARD
    seed: Annotated[int, Whole] = defaults.SEED
    pins: Annotated[tuple[Pin, ...], BeforeValidator(parse_pins)] = ()
    min_value: Points | None = None
    max_value: Points | None = None
    max_time: Annotated[float, BeforeValidator(parse_duration)] | None = None

    @pydantic.model_validator(mode="before")
    @classmethod
    def _with_editions_bonus(cls, given: dict[str, Any]) -> dict[str, Any]:
        edition = EDITIONS.get(str(given.get("edition")).strip().lower())
        return {"bingo_bonus": edition.rules.bingo_bonus} | given if edition else given

    @classmethod
    def checked(cls, given: dict[str, Any]) -> Self:
        """Raises InputError, naming the first setting that is wrong."""
        try:
            return cls(**given)
        except pydantic.ValidationError as failure:
            first = failure.errors()[0]
            name = str(first["loc"][0]).replace("_", "-").replace("pins", "pin")
            if first["type"] == "extra_forbidden":
                raise InputError(f"{shown(name)} is not a setting") from None
            raise InputError(f"{name}: {first['msg'].removeprefix('Value error, ')}") from None

    @property
    def files(self) -> dict[str, Path]:
        given = {role: name for role in KEYWORDS if (name := getattr(self, role, None)) is not None}
        return {role: Path(name) for role, name in given.items() if name not in KEYWORDS[role]}

    def with_files(self, files: dict[str, Path]) -> Self:
        return self.model_copy(update={role: as_file(path) for role, path in files.items()})

    def located(self, folder: Path) -> Self:
        """With its files taken to lie in this folder, and a lexicon's name looked up."""
        files = {role: folder / path.expanduser() for role, path in self.files.items()}
        lexicon = lexicon_file(self.lexicon, folder)
        name = as_file(lexicon) if lexicon else BUILT_IN
        return self.with_files(files).model_copy(update={"lexicon": name})

    def load(self, literally: bool = False) -> Game:
        """For `literally` see `sim.game.Variant`."""
        return self._load(LEARN, Variant(self.edition, leftover=self.leftover, literally=literally))

    def _load(self, leaves: str, variant: Variant) -> Game:
        lexicon, tiles, board = map(self.files.get, ("lexicon", "tiles", "board"))
        game = load_game(lexicon, tiles, board, self.bingo_bonus, self.values, leaves, variant)
        return game.played_by(self.player, self.files.get("vocabulary"), variant.literally)


class Settings(CommonSettings):
    counts: Annotated[tuple[tuple[str, int], ...], BeforeValidator(parse_counts)] = ()
    blanks: Blanks = BAG
    blank_penalty: Annotated[float, Number, Field(ge=0, le=MAX_VALUE)] = 0
    leaves: str = LEARN
    tolerance: Annotated[float, Number, Field(ge=0.001)] = defaults.TOLERANCE
    objective: Annotated[Objective, Word] = defaults.OBJECTIVE
    method: Annotated[Literal["newton", "proportional"], Word] = defaults.METHOD
    total: Annotated[float | Literal["free"] | None, Number] = None
    integer: bool = False
    iterations: Count = defaults.ITERATIONS
    games: Count | None = None

    def load(self, literally: bool = False) -> Game:
        rules = self.edition, self.counts, self.blanks, self.blank_penalty, self.leftover
        return self._load(self.leaves, Variant(*rules, literally))
