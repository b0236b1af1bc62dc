"""The score of a written play. Needs no lexicon, so phonies score too."""

from collections.abc import Sequence

from sim.constants import BLANK_FLAG, POINT, RACK_SIZE
from sim.rules.position import Board, Move, word_through
from sim.rules.ruleset import Rules


def score_play(move: Move, board: Board, rules: Rules, values: Sequence[int]) -> int:
    """Values and the result are thousandths."""
    placed = dict(move.placed)
    after = {**board, **placed}
    words = [word_through(after, move.placed[0][0], move.down)]
    words += [word_through(after, square, not move.down) for square in placed]
    blanks = sum(cell >= BLANK_FLAG for cell in placed.values())
    bonus = round(rules.bingo_bonus * POINT) - blanks * round(rules.blank_penalty * POINT)
    score = bonus if len(placed) == RACK_SIZE else 0
    for squares in words:
        if len(squares) < 2:
            continue
        letters, multiplier = 0, 1
        for square in squares:
            letter, word = rules.layout.multipliers(square) if square in placed else (1, 1)
            letters += letter * values[rules.tiles.tile_of(after[square])]
            multiplier *= word
        score += letters * multiplier
    return score
