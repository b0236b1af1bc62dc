"""The options that follow a CGP position, as in `lex NWL23; bb 35;` or `-lex NWL23 -bb 35`."""

import functools
import logging
import re

from sim.constants import MAX_SCORELESS_TURNS, MAX_VALUE, RACK_SIZE
from sim.defaults import BINGO_BONUS, BUILT_IN, EDITION
from sim.errors import InputError, naming, shown
from sim.formats.file_rules import FileRules, field_name
from sim.formats.gcg_header import nearest_edition
from sim.formats.text import format_number, parse_number
from sim.rules.ruleset import Rules

# The second row has no bearing on the best move: ids, clocks, challenges and the last move,
# which may end with its score.
_OPTION = re.compile(
    r"(?<![^\s;])-{0,2}(?:(oru)|(lex|ld|bdn|var|bb|mcnz|etl"
    r"|gid|tmr|ti|to|cr|(lm))\s+([^\s;]+)(?(3)(?:\s+[-+]?\d+)?))(?![^\s;])",
    re.IGNORECASE,
)
_SCORELESS_LIMITS = range(2, 21)

log = logging.getLogger(__name__)


@functools.cache
def game_options(rules: Rules, lexicon: str | None) -> str:
    """Those that name the game's words and rules, as far as CGP can. They follow its position."""
    edition, changes = nearest_edition(rules)
    options = {}
    if lexicon and lexicon != BUILT_IN:
        options["lex"] = field_name(lexicon) or re.sub(r"[\s;]", "_", lexicon)
    if edition != EDITION and "tiles" not in changes:
        options["ld"] = edition
    if rules.bingo_bonus != BINGO_BONUS or "bingo-bonus" in changes:
        options["bb"] = format_number(rules.bingo_bonus)
    return "".join(f" {name} {value};" for name, value in options.items())


class CgpOptions:
    def __init__(self, text: str) -> None:
        self._given: dict[str, str] = {}
        for flag, name, _, value in _OPTION.findall(text):
            if self._given.setdefault((flag or name).lower(), value) != value:
                raise InputError(f"CGP: {name} is given twice")
        self._unknown = _OPTION.sub("", text).strip("; ")

    def warn_of_unknown(self) -> None:
        if self._unknown:
            log.warning(f"CGP: {shown(self._unknown)} is not a known option, and is ignored")

    @property
    def rules(self) -> FileRules:
        bonus = self._given.get("bb")
        with naming("CGP: bb"):
            options = (("bingo_bonus", parse_number(bonus, MAX_VALUE)),) if bonus else ()
        lexicon, tile_set, board, variant = map(self._given.get, ("lex", "ld", "bdn", "var"))
        return FileRules(lexicon, tile_set, board, variant, options)

    @property
    def hides_opponent(self) -> bool:
        return "oru" in self._given

    @property
    def scoreless_limit(self) -> int:
        limit = self._whole("mcnz", MAX_SCORELESS_TURNS)
        if limit not in _SCORELESS_LIMITS:
            raise InputError(
                f"CGP: simctl cannot play mcnz {limit}: {_SCORELESS_LIMITS[0]} to "
                f"{_SCORELESS_LIMITS[-1]} scoreless turns may end a game"
            )
        return limit

    def check_exchanges(self, bag: int) -> None:
        """Another limit is refused only where it decides whether the mover may exchange."""
        least = self._whole("etl", RACK_SIZE)
        if (bag >= max(least, 1)) != (bag >= RACK_SIZE):
            raise InputError(
                f"CGP: simctl cannot play etl {least}: its exchanges need {RACK_SIZE} tiles "
                f"in the bag, and here there are {bag}"
            )

    def _whole(self, name: str, usual: int) -> int:
        text = self._given.get(name, str(usual))
        if not re.fullmatch(r"[0-9]{1,3}", text):
            raise InputError(f"CGP: {name}: {shown(text)} is not a whole number")
        return int(text)
