"""Self-play whose endgames are searched to a fixed depth, in the place of the static rule."""

from sim.constants import MAX_SCORELESS_TURNS, POINT
from sim.endgame.search import begin, think
from sim.endgame.solver import Solver
from sim.endgame.state import INFINITE
from sim.jit import Record, entry, inline
from sim.jit.scalar import scramble
from sim.search.engine import Engine
from sim.search.state import SIZES
from sim.selfplay.bag import bag_size
from sim.selfplay.game import choose_move, close_game, deal, make_move, rack_value

_TABLE_BITS = 16
_GRAIN = POINT // 2  # estimates are far rougher, and each halving is another search


def play_searched_games(
    engine: Engine, game: Record, sums: Record, games: range, depth: int
) -> None:
    solver = Solver(engine, _TABLE_BITS)
    solver.state["grain"] = _GRAIN
    _play(engine.state, solver.state, game, sums, games.start, games.stop, depth)


@inline
def _hold(engine: Record, hand: Record, player: Record) -> None:
    for index in range(SIZES):
        hand.tiles[index] = player.rack[index]
    hand.size, hand.value = player.size, rack_value(engine, player)


@entry
def _play(
    engine: Record, solver: Record, game: Record, sums: Record, start: int, stop: int, depth: int
) -> None:
    root = solver.nodes[0]
    for number in range(start, stop):
        deal(engine, game, number)
        while bag_size(game.bag) and not game.is_over:
            move, score = choose_move(engine, game)
            make_move(engine, game, move, score)
        while not game.is_over:
            _hold(engine, root.mover, game.players[game.turns & 1])
            _hold(engine, root.other, game.players[~game.turns & 1])
            root.after_pass = game.scoreless == MAX_SCORELESS_TURNS - 1
            begin(engine, solver, scramble(number, 1), -INFINITE, INFINITE, depth)
            think(engine, solver, INFINITE)
            make_move(engine, game, solver.move, solver.score)
        close_game(game, sums, number)
