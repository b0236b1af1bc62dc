"""Playing through a game record: its scores under any values, and its positions."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from sim.constants import BLANK_FLAG, MAX_SCORELESS_TURNS
from sim.errors import IllegalError, InputError, at_line
from sim.formats.cgp import parse_cgp
from sim.formats.gcg import Event, GameRecord, read_gcg
from sim.rules.position import Board, Move, Position, holds, parse_play
from sim.rules.ruleset import Rules, Values, thousandths
from sim.rules.scoring import score_play
from sim.rules.tiles import Rack

_TURNS = ("play", "exchange", "pass")


@dataclass(frozen=True)
class Mismatch:
    """`what` is "score" or "total". Amounts are thousandths."""

    line: int
    what: str
    recorded: int
    computed: int


@dataclass
class Replay:
    """`positions[n]` is the position after n turns, with the racks that the record shows."""

    scores: list[int] = field(default_factory=lambda: [0, 0])
    mismatches: list[Mismatch] = field(default_factory=list)
    positions: list[Position] = field(default_factory=list)

    def position(self, turn: int | None, path: Path) -> Position:
        if turn is not None and turn >= len(self.positions):
            raise InputError(f"{path} has only {len(self.positions) - 1} turns, not {turn}")
        return self.positions[-1 if turn is None else turn]


def replay(record: GameRecord, rules: Rules, values: Values) -> Replay:
    worth = thousandths(values).tolist()
    result, totals = Replay(), [0, 0]
    board: Board = {}
    before: tuple[Board, int, int, int] | None = None  # what a withdrawal restores
    scoreless = mover = 0
    has_loss = any(event.kind == "loss" for event in record.events)

    def note_position(index: int) -> None:
        racks = _next_rack(record, index, mover), _next_rack(record, index, 1 - mover)
        scores = result.scores[mover], result.scores[1 - mover]
        result.positions.append(Position(board, racks, scores, scoreless))

    for index, event in enumerate(record.events):
        score = 0
        if event.kind in _TURNS:
            mover = event.player
            note_position(index)
            mover, scoreless, before = 1 - mover, min(scoreless + 1, MAX_SCORELESS_TURNS), None
        if event.kind == "play":
            move = _move(record, event, board, rules)
            score = score_play(move, board, rules, worth)
            before = board, scoreless, score, event.player
            board, scoreless = {**board, **dict(move.placed)}, 0
        elif event.kind == "withdrawal":
            if before is None or before[3] != event.player:
                raise at_line(record.path, event.line, "there is no play to withdraw")
            board, scoreless, score, before = before[0], before[1], -before[2], None
        elif event.kind == "adjustment":
            score = event.score
        elif event.kind in ("gain", "loss"):
            times = -1 if event.kind == "loss" else 1 if has_loss else 2
            score = times * sum(worth[tile] for tile in event.tiles)
        result.scores[event.player] += score
        # One wrong score is one mismatch, whether or not later totals carry it along.
        expected = totals[event.player] + score
        # Quackle writes a withdrawal as +0, and takes the play off the total alone.
        if score != event.score and (event.kind, event.score) != ("withdrawal", 0):
            result.mismatches.append(Mismatch(event.line, "score", event.score, score))
        elif event.total not in (expected, result.scores[event.player]):
            result.mismatches.append(Mismatch(event.line, "total", event.total, expected))
        totals[event.player] = event.total
    note_position(len(record.events))
    return result


def _next_rack(record: GameRecord, index: int, player: int) -> Rack:
    """A rack stays as it is until its holder's next turn."""
    for event in record.events[index:]:
        if event.player == player and event.kind in _TURNS:
            return event.rack
        if (event.kind, event.player == player) in (("loss", True), ("gain", False)):
            return event.tiles
    return record.last_racks[player]


def _move(record: GameRecord, event: Event, board: Board, rules: Rules) -> Move:
    tiles = rules.tiles
    try:
        move = parse_play(event.place, event.word, board, rules)
        blanks = sum(cell >= BLANK_FLAG for _, cell in move.placed)
        available = event.rack.count(tiles.blank) if event.rack else tiles.counts[tiles.blank]
        if event.word.islower() and blanks > available:  # the case is not meant to mark blanks
            move = parse_play(event.place, tiles.upper(event.word), board, rules)
            if tiles.blank in event.rack and not holds(event.rack, move.tiles_used(tiles)):
                raise InputError(f"{event.word} is all lower case: write only its blank that way")
    except InputError as error:
        raise at_line(record.path, event.line, error) from None
    return move


def load_position(
    source: str, rules: Rules, values: Values, turn: int | None, rack: str | None
) -> Position:
    """A CGP string, or a turn of a .gcg file as its mover saw it."""
    if source.lower().endswith(".gcg"):
        path = Path(source)
        position = replay(read_gcg(path, rules.tiles), rules, values).position(turn, path)
        position = replace(position, racks=(position.racks[0], ()))
    elif turn is not None:
        raise InputError("--turn goes with a .gcg file")
    else:
        position = parse_cgp(source, rules)
    if rack is not None:
        position = replace(position, racks=(rules.tiles.typed_rack(rack), position.racks[1]))
    position.check(rules)
    if not position.racks[0]:
        raise IllegalError("the mover's rack is not known: give it with --rack")
    return position
