"""The exact ending of a game in which each player has one turn with the bag empty.

Tiles that are left count nothing, so the very last turn takes the highest score. The turn before it
takes the best difference between its own score and that reply's.
"""

from sim.constants import LAST_TURNS
from sim.endgame.moves import list_plays, take_hand
from sim.endgame.state import INFINITE, POOLED
from sim.jit import Struct, kernel
from sim.jit.scalar import at, copy_struct, each_bit
from sim.search import codes
from sim.search.best import search_turn
from sim.search.board import place
from sim.search.state import LANES

# Finding a reply counts as so many of the solver's nodes, which take about as long.
_NODES_A_REPLY = 20


@kernel
def begin(engine: Struct, solver: Struct) -> None:
    """With the hands in node 0. The highest score is tried first, which rules out most others."""
    root, best = solver.nodes[0], engine.search.best
    root.next = root.stop = 0
    if root.turns_left != LAST_TURNS:
        _find_highest(engine, root.mover)
        root.best, root.best_move, root.best_score = best.score, best.move, best.score
        return
    take_hand(engine, root.mover)
    count = list_plays(engine, solver, 0, 1, root.mover.size)
    at(solver.pool, count, POOLED).move, at(solver.pool, count, POOLED).score = codes.PASS, 0
    highest = at(solver.pool, 0, POOLED)
    for index in range(count + 1):
        if at(solver.pool, index, POOLED).score > highest.score:
            highest = at(solver.pool, index, POOLED)
    for lane in range(LANES):
        copy_struct(root.squares[lane], engine.board.squares[lane])
    root.best, root.stop, root.target = -INFINITE, count + 1, highest.score
    _try(engine, solver, highest.move, highest.score)


@kernel
def think(engine: Struct, solver: Struct, lower: int, upper: int, nodes: int) -> bool:
    """Go on for about so many nodes, and leave the solver as `search.think` would. Returns whether
    every move is settled. A reply scores no less than a pass, so only a move that scores more than
    the best difference so far can beat it, and none can gain more than the highest score."""
    root, limit = solver.nodes[0], solver.visited + nodes
    while root.next < root.stop and solver.visited < limit:
        play = at(solver.pool, root.next, POOLED)
        if play.score > root.best:
            _try(engine, solver, play.move, play.score)
        root.next += 1
    is_done: bool = root.next == root.stop
    solver.lower = solver.low = solver.estimate = max(lower, min(root.best, upper))
    solver.upper = solver.lower if is_done else max(lower, min(root.target, upper))
    solver.move = solver.proven_move = root.best_move
    solver.score = solver.proven_score = root.best_score
    solver.ply = -1
    return is_done


@kernel
def _find_highest(engine: Struct, hand: Struct) -> None:
    """With the bag empty no leave is read, so any address will do for their table."""
    search_turn(engine, hand.tiles, hand.size, engine.lexicon.rack_completions, 0, 0, 0)


@kernel
def _try(engine: Struct, solver: Struct, move: int, score: int) -> None:
    root = solver.nodes[0]
    solver.visited += _NODES_A_REPLY
    changed = place(engine, move) if codes.is_play(move) else 0
    _find_highest(engine, root.other)
    if score - engine.search.best.score > root.best:
        root.best, root.best_move, root.best_score = score - engine.search.best.score, move, score
    engine.board.stale |= changed
    for lane in each_bit(changed):
        copy_struct(engine.board.squares[lane], root.squares[lane])
