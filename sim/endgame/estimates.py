"""The heuristic evaluation. It orders moves and stands in at the horizon, but proves nothing."""

from sim.constants import BOARD_SIZE, POINT
from sim.endgame.ceilings import covered
from sim.endgame.moves import kept_tiles
from sim.endgame.state import NO_PLAY, POOLED
from sim.jit import Struct, inline, kernel
from sim.jit.scalar import at
from sim.search import codes
from sim.search.subracks import SLOT_OF, sum_leftovers

# All set by hand, for English. Exact results do not depend on them, only the time that those take.
_TURN = 14 * POINT  # about what a player makes of a turn, beyond her tiles' value
_SLOW = 10 * POINT  # the cost of needing a further turn to go out
_PER_TILE = 20 * POINT  # more than a player usually makes of a tile
_LATE_TILES = 4  # the most that an opponent holds late in a line
_FEW_TILES = 2  # against more, going out soon makes a smaller tree than passing


@kernel
def weigh_leaves(engine: Struct, solver: Struct, node: Struct) -> None:
    """Guess what each set of tiles kept will bring, from the plays that it has now.

    The engine must still hold the mover's hand.
    """
    whole = (1 << node.mover.size) - 1
    sum_leftovers(engine)
    for tiles in range(whole + 1):
        solver.best_scores[tiles] = NO_PLAY
        solver.kept_values[tiles] = engine.rack.leftover[SLOT_OF[tiles]]
    for index in range(node.first, node.stop):
        play = at(solver.pool, index, POOLED)
        used = _leftmost(node.mover, whole ^ kept_tiles(play))
        if play.score > solver.best_scores[used]:
            solver.best_scores[used], solver.best_moves[used] = play.score, play.move
    for tiles in range(1, whole):
        same = _leftmost(node.mover, tiles)
        solver.best_scores[tiles] = solver.best_scores[same]
        solver.best_moves[tiles] = solver.best_moves[same]
        prospect, part = -2 * solver.kept_values[tiles] - _SLOW, tiles & (tiles - 1)
        while part:
            prospect = max(
                prospect, solver.best_scores[part] + solver.prospects[tiles ^ part] - _SLOW - _TURN
            )
            part = (part - 1) & tiles
        solver.prospects[tiles] = max(prospect, solver.best_scores[tiles] + node.other.value)
    solver.prospects[whole] = -2 * node.mover.value - _SLOW
    solver.best_scores[whole] = NO_PLAY


@inline
def _leftmost(hand: Struct, tiles: int) -> int:
    """The same tiles, taking equal ones from the left."""
    repeats = 0
    for index in range(hand.size - 1):
        repeats |= (hand.tiles[index] == hand.tiles[index + 1]) << index
    movable = tiles >> 1 & repeats & ~tiles
    while movable:
        tiles ^= movable * 3
        movable = tiles >> 1 & repeats & ~tiles
    return tiles


@inline
def estimate(engine: Struct, solver: Struct, node: Struct, play: Struct, kept: int) -> int:
    """For a move after which neither side has gone out."""
    value: int = play.score + solver.prospects[kept] - _TURN - node.other.value
    if solver.best_scores[kept] != NO_PLAY and _collides(
        engine, solver.best_moves[kept], codes.lane_of(play.move), covered(engine, play.move)
    ):
        value -= 2 * _SLOW
    return value


@inline
def is_far_ahead(node: Struct) -> bool:
    """Whether nearly any play should do. Early in a line, a good one still saves more work."""
    tiles = node.other.size
    return bool(tiles <= _LATE_TILES and tiles * _PER_TILE + 2 * node.mover.value < -node.target)


@inline
def can_afford_to_pass(node: Struct) -> bool:
    """Whether the mover looks so far ahead that the opponent's last tiles cannot catch up.

    Passing is then the cheapest proof: it takes no listing, and her plays transpose.
    """
    tiles, value = node.other.size, max(node.other.value, 0)
    hers = _TURN * (tiles + 1) + 3 * value + 2 * node.mover.value
    return bool(tiles <= _FEW_TILES and hers < -node.target)


@inline
def _collides(engine: Struct, move: int, lane: int, squares: int) -> bool:
    """Roughly whether tiles on these squares are in the play's way."""
    own_lane, own = codes.lane_of(move), covered(engine, move)
    own |= own << 1 | own >> 1
    if (own_lane < BOARD_SIZE) == (lane < BOARD_SIZE):
        return abs(own_lane - lane) <= 1 and own & squares != 0
    near = squares | squares << 1 | squares >> 1
    return bool(own >> lane % BOARD_SIZE & near >> own_lane % BOARD_SIZE & 1)
