"""CGP: a position in one line. Options may follow: `lex NWL23; bb 35;` or `-lex NWL23 -bb 35`."""

import functools
import itertools
import logging
import re

from sim.constants import MAX_SCORELESS_TURNS, MAX_VALUE, POINT, RACK_SIZE
from sim.defaults import BINGO_BONUS, BUILT_IN, EDITION
from sim.errors import InputError, naming, shown
from sim.formats.file_rules import FileRules, field_name
from sim.formats.gcg_header import nearest_edition
from sim.formats.text import format_number, parse_number, plain
from sim.rules.layout import Square
from sim.rules.position import Position
from sim.rules.ruleset import Rules

_MAX_SCORE = 1e6
# The second row has no bearing on the best move: ids, clocks, challenges and the last move,
# which may end with its score.
_OPTION = re.compile(
    r"(?<![^\s;])-{0,2}(?:(oru)|(lex|ld|bdn|var|bb|mcnz|etl"
    r"|gid|tmr|ti|to|cr|(lm))\s+([^\s;]+)(?(3)(?:\s+[-+]?\d+)?))(?![^\s;])",
    re.IGNORECASE,
)
_SCORELESS_LIMITS = range(2, 21)

log = logging.getLogger(__name__)


def _split(text: str) -> tuple[list[str], dict[str, str], str]:
    """The position's four fields, its options by name, and whatever else follows it."""
    fields = plain(text).replace(";", " ; ").split()
    if fields and fields[0].lower() == "cgp":
        fields.pop(0)
    if len(fields) < 4:
        raise InputError("a CGP position is `board rack/rack score/score scoreless-turns`")
    rest, options = " ".join(fields[4:]), dict[str, str]()
    for flag, name, _, value in _OPTION.findall(rest):
        if options.setdefault((flag or name).lower(), value) != value:
            raise InputError(f"CGP: {name} is given twice")
    return fields[:4], options, _OPTION.sub("", rest).strip("; ")


def cgp_rules(text: str) -> FileRules:
    options = _split(text)[1]
    bonus = options.get("bb")
    with naming("CGP: bb"):
        stated = (("bingo_bonus", parse_number(bonus, MAX_VALUE)),) if bonus else ()
    lexicon, tile_set, board, variant = map(options.get, ("lex", "ld", "bdn", "var"))
    return FileRules(lexicon, tile_set, board, variant, stated)


def parse_cgp(text: str, rules: Rules) -> Position:
    """Tiles, board and bonus are those of `rules`. `cgp_rules` gives the ones that it states."""
    fields, options, unknown = _split(text)
    board = _parse_board(fields[0], rules)
    racks = [rules.tiles.rack(rack) for rack in _pair(fields[1], "racks")]
    scores = [round(parse_number(s, _MAX_SCORE) * POINT) for s in _pair(fields[2], "scores")]
    if not re.fullmatch(r"[0-9]{1,3}", fields[3]):
        raise InputError(f"CGP: {shown(fields[3])} is not a count of scoreless turns")
    limit = _whole(options, "mcnz", MAX_SCORELESS_TURNS)
    if limit not in _SCORELESS_LIMITS:
        raise InputError(
            f"CGP: simctl cannot play mcnz {limit}: {_SCORELESS_LIMITS[0]} to "
            f"{_SCORELESS_LIMITS[-1]} scoreless turns may end a game"
        )
    hands = racks[0], () if "oru" in options else racks[1]  # the opponent's rack is unknown
    position = Position(board, hands, (scores[0], scores[1]), int(fields[3]), limit)
    position.check(rules)
    _check_exchanges(_whole(options, "etl", RACK_SIZE), position.bag_size(rules.tiles))
    if unknown:
        log.warning(f"CGP: {shown(unknown)} is not a known option, and is ignored")
    return position


def _whole(options: dict[str, str], name: str, usual: int) -> int:
    text = options.get(name, str(usual))
    if not re.fullmatch(r"[0-9]{1,3}", text):
        raise InputError(f"CGP: {name}: {shown(text)} is not a whole number")
    return int(text)


def _check_exchanges(least: int, bag: int) -> None:
    """Another limit is refused only where it decides whether the mover may exchange."""
    if (bag >= max(least, 1)) != (bag >= RACK_SIZE):
        raise InputError(
            f"CGP: simctl cannot play etl {least}: its exchanges need {RACK_SIZE} tiles "
            f"in the bag, and here there are {bag}"
        )


def _pair(field: str, what: str) -> list[str]:
    if field.count("/") != 1:
        raise InputError(f"CGP: {shown(field)} is not two {what} with a slash between them")
    return field.split("/")


def _parse_board(field: str, rules: Rules) -> dict[Square, int]:
    rows = field.split("/")
    if len(rows) != rules.layout.height:
        raise InputError(f"CGP: {len(rows)} rows, but the board has {rules.layout.height}")
    board = {}
    for row, line in enumerate(rows):
        column = 0
        for gap, letters in re.findall(r"([0-9]{1,3})|([^0-9]+)", line):
            column += int(gap or 0)
            for name in rules.tiles.split(letters):
                board[row, column] = rules.tiles.cell(name)
                column += 1
        if column != rules.layout.width:
            raise InputError(f"CGP: row {row + 1} has {column} squares, not {rules.layout.width}")
    return board


def format_cgp(position: Position, rules: Rules) -> str:
    rows = []
    for row in range(rules.layout.height):
        cells = (position.board.get((row, column)) for column in range(rules.layout.width))
        rows.append(
            "".join(
                str(len(list(run))) if cell is None else rules.tiles.cell_name(cell) * len([*run])
                for cell, run in itertools.groupby(cells)
            )
        )
    racks = "/".join(map(rules.tiles.spell, position.racks))
    scores = "/".join(format_number(score / POINT) for score in position.scores)
    limit = position.scoreless_limit
    options = f" mcnz {limit};" * (limit != MAX_SCORELESS_TURNS)
    return f"{'/'.join(rows)} {racks} {scores} {position.scoreless_turns}{options}"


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
