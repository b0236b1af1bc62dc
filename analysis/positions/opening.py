"""A position that a command is given: a CGP string, or a turn of a record."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict

from analysis.options.commands import PositionOptions
from analysis.options.game import GameOptions
from analysis.options.loading import load_game
from analysis.records.opening import check_lexicon, open_record, under_own_rules, with_own_lexicon
from sim.errors import InputError
from sim.formats.cgp import cgp_rules, format_cgp, game_options
from sim.game import Game
from sim.records.positions import Onward, is_record, recorded_position, written_position
from sim.records.trying import tried
from sim.rules.position import Position, coordinate
from sim.rules.ruleset import points


class PositionFacts(TypedDict):
    lexicon: str
    turn: int | None
    mover: str | None
    rack: str
    bag: int
    cgp: str


@dataclass(frozen=True, eq=False)
class OpenedPosition:
    """`turn` is the one to be played, from 1 as in a review. It and `mover` come from a record."""

    game: Game
    position: Position
    turn: int | None = None
    mover: str | None = None
    tried: tuple[str, ...] = ()  # the moves that were made first

    def facts(self) -> PositionFacts:
        rules = self.game.rules
        return {
            "lexicon": self.game.lexicon.name,
            "turn": self.turn,
            "mover": self.mover,
            "rack": rules.tiles.spell(self.position.racks[0]),
            "bag": self.position.bag_size(rules.tiles),
            "cgp": format_cgp(self.position, rules) + game_options(rules, self.game.lexicon.name),
        }

    def diagram(self) -> list[str]:
        """The board, with its premiums as a layout file marks them, and who is to play what."""
        layout, tiles, board = self.game.rules.layout, self.game.rules.tiles, self.position.board
        rows = [["", *(coordinate((0, column))[1:] for column in range(layout.width))]]
        for row, symbols in enumerate(layout.rows):
            cells = (
                tiles.cell_name(board[row, column]).strip("[]") if (row, column) in board else mark
                for column, mark in enumerate(symbols.replace(" ", "."))
            )
            rows.append([str(row + 1), *cells])
        width = max(len(cell) for row in rows for cell in row[1:])
        lines = [f"{name:>2} " + " ".join(c.ljust(width) for c in cells) for name, *cells in rows]
        facts, (own, other) = self.facts(), map(points, self.position.scores)
        mover = "The mover"
        if self.tried:
            mover = f"After {', '.join(self.tried)}: {self.mover or 'the mover'}"
        elif self.turn:
            mover = f"Turn {self.turn} (--turn {self.turn - 1}, the turns before it): {self.mover}"
        return [
            *map(str.rstrip, lines),
            "",
            f"{mover} holds {facts['rack']} at {own} to {other}, with {facts['bag']} in the bag.",
            f"Lexicon: {facts['lexicon']}.",
        ]


def open_position(given: PositionOptions) -> OpenedPosition:
    """Under the rules, values and words that it states, where no option says otherwise."""
    options, source = GameOptions.within(given), given.position
    if is_record(source):
        opened = open_record(Path(source), options)
        game = load_game(with_own_lexicon(opened.options, opened.stated, source))
        game, record = replace(game, values=opened.values), opened.record
        terms = given.turn, given.rack, _onward(game, given.play)
        position = recorded_position(record, opened.rules, opened.values, *terms)
        check_lexicon(opened.stated, game, source, "lexicon" in options.given)
        turn, mover = record.next_turn(given.turn, len(given.play))
        return OpenedPosition(game, position, turn, mover, given.play)
    if given.turn is not None:
        raise InputError("--turn goes with a .gcg file")
    own = under_own_rules(options, stated := cgp_rules(source), "CGP")
    game = load_game(with_own_lexicon(own, stated, "the position") if stated.lexicon else own)
    check_lexicon(stated, game, "the position", "lexicon" in options.given)
    position = written_position(source, game.rules, given.rack, _onward(game, given.play))
    return OpenedPosition(game, position, tried=given.play)


def _onward(game: Game, moves: tuple[str, ...]) -> Onward | None:
    if not moves:
        return None
    return lambda table: tried(table, moves, game.rules, game.values, game.lexicon)
