"""CGP: a position in one line."""

import itertools
import re

from sim.constants import MAX_SCORELESS_TURNS, POINT
from sim.errors import InputError, shown
from sim.formats.cgp_options import CgpOptions
from sim.formats.file_rules import FileRules
from sim.formats.text import format_number, parse_number, plain
from sim.rules.layout import Square
from sim.rules.position import Position
from sim.rules.ruleset import Rules

_MAX_SCORE = 1e6


def cgp_rules(text: str) -> FileRules:
    return _split(text)[1].rules


def _split(text: str) -> tuple[list[str], CgpOptions]:
    fields = plain(text).replace(";", " ; ").split()
    if fields and fields[0].lower() == "cgp":
        fields.pop(0)
    if len(fields) < 4:
        raise InputError("a CGP position is `board rack/rack score/score scoreless-turns`")
    return fields[:4], CgpOptions(" ".join(fields[4:]))


def parse_cgp(text: str, rules: Rules) -> Position:
    """Tiles, board and bonus are those of `rules`. `cgp_rules` gives the ones that it states."""
    fields, options = _split(text)
    board = _parse_board(fields[0], rules)
    racks = [rules.tiles.rack(rack) for rack in _pair(fields[1], "racks")]
    scores = [round(parse_number(s, _MAX_SCORE) * POINT) for s in _pair(fields[2], "scores")]
    if not re.fullmatch(r"[0-9]{1,3}", fields[3]):
        raise InputError(f"CGP: {shown(fields[3])} is not a count of scoreless turns")
    hands = racks[0], () if options.hides_opponent else racks[1]
    scoreless = int(fields[3]), options.scoreless_limit
    position = Position(board, hands, (scores[0], scores[1]), *scoreless)
    position.check(rules)
    options.check_exchanges(position.bag_size(rules.tiles))
    options.warn_of_unknown()
    return position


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
