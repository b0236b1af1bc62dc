"""The best move while the bag holds tiles, and what another one loses against it."""

import functools
import math
from dataclasses import replace

import numpy as np

from analysis.review.endgames import EndgameJudge
from analysis.review.verdicts import EQUITY, SIMULATION, JudgedTurn, Verdict
from sim.constants import POINT
from sim.game import Game
from sim.jit import address
from sim.multisets import LeaveTable, ranks
from sim.play.outlook import Outlook
from sim.players import PLAYERS
from sim.players.expert import plies_for
from sim.players.player import Choice, Player
from sim.players.simulation import Simulation, view_of
from sim.players.static import StaticPlayer
from sim.rules.position import Move, Position, is_same, without
from sim.rules.ruleset import Floats
from sim.search import codes
from sim.search.engine import engine_for
from sim.search.state import FOUND

_DEALS = 1000  # for each of two moves: their difference to about a point
_EFFORT = 8  # a judge has time: the expert then takes a second or two for a game
_SHOWN = 2  # standard errors, within which two moves' chances count as equal
_DECIMALS = 3  # of a chance


class Judge:
    """She plays as the static player does, with the words of the game's player."""

    def __init__(self, game: Game, leaves: LeaveTable) -> None:
        self.tiles, self.leaves, self.engine = game.rules.tiles, leaves, engine_for(game)
        self.player: Player = StaticPlayer(self.engine, leaves)
        self.seed = 0

    def verdict(self, played: JudgedTurn) -> Verdict:
        """While the bag holds tiles."""
        choice = self._choice(played.position)
        best = self._move_of(choice, played)
        if played.move is None or is_same(played.move, best):
            return Verdict(best, None if played.move is None else 0.0, EQUITY)
        loss = max(choice[2] - self._as_choice(played)[2], 0) / POINT
        return Verdict(best if loss else played.move, loss, EQUITY)

    def _choice(self, position: Position) -> Choice:
        self.engine.set_board(position.board)
        view = view_of(position, self.engine.rules, self.seed)
        return type(self.player).choose(self.engine.state, view, address(self.player.state))

    def _move_of(self, choice: Choice, played: JudgedTurn) -> Move:
        """An opening play is listed only across, and stands for its mirror image too."""
        best = codes.decode(choice[0], played.position.board, self.tiles)
        if played.move and not played.position.board and self.engine.rules.layout.is_symmetric:
            mirrored = tuple(((column, row), cell) for (row, column), cell in best.placed)
            if is_same(played.move, replace(best, placed=mirrored)):
                return played.move
        return best

    def _as_choice(self, played: JudgedTurn) -> Choice:
        """As the search has it: a pass is worth the worst exchange of one tile."""
        rack, move = played.position.racks[0], played.move
        assert move is not None
        used = [move.tiles_used(self.tiles)] if move.kind != "pass" else [(tile,) for tile in rack]
        kept = np.array([without(rack, tiles) for tiles in used], dtype=np.uint8)
        leave = int(self.leaves[ranks(kept, self.tiles.kinds)].min())
        return codes.encode(move, self.tiles), played.score, played.score + leave

    @functools.cached_property
    def endgames(self) -> EndgameJudge:
        return EndgameJudge(self.engine)


class SimulatingJudge(Judge):
    """She plays as the game's player does, and goes by the chance of winning. `mean_leaves` are by
    the number of tiles kept."""

    def __init__(
        self, game: Game, leaves: LeaveTable, outlook: Outlook, mean_leaves: Floats, seed: int
    ) -> None:
        super().__init__(game, leaves)
        self.outlook, self.mean_leaves, self.seed = outlook, mean_leaves, seed
        self.player = PLAYERS[game.player](self.engine, leaves)
        self.player.expect(outlook)
        self.player.exert(_EFFORT * game.effort)

    def verdict(self, played: JudgedTurn) -> Verdict:
        position, choice = played.position, self._choice(played.position)
        best = self._move_of(choice, played)
        if played.move is None or is_same(played.move, best):
            chance = round(float(self.results(played, [choice])[0, :, 0].mean()), _DECIMALS)
            loss, after = (None, None) if played.move is None else (0.0, chance)
            return Verdict(best, loss, self._method(position), loss, chances=(chance, after))
        results = self.results(played, [choice, self._as_choice(played)])
        gaps, chances = results[0] - results[1], results[..., 0].mean(axis=1)
        lost, loss = gaps.mean(axis=0).tolist()
        is_shown = abs(lost) > _SHOWN * gaps[:, 0].std() / math.sqrt(len(gaps))
        before, after = chances.round(_DECIMALS).tolist()
        before = max(before, after) if is_shown else after
        win_loss = round(before - after, _DECIMALS)
        # A move that makes a win safer loses nothing, whatever points it gives up.
        loss = 0.0 if is_shown and lost < 0 else round(max(loss, 0.0), 3)
        best = best if loss or win_loss else played.move
        return Verdict(best, loss, self._method(position), win_loss, chances=(before, after))

    def _method(self, position: Position) -> str:
        return SIMULATION if position.bag_size(self.tiles) <= self.player.simulated_bag else EQUITY

    def results(self, turn: JudgedTurn, moves: list[Choice], deals: int = _DEALS) -> Floats:
        """As `Simulation` gives them. That deals the opponent a random rack, but she has chosen
        the tiles that she kept. So she is given as many points as such tiles are usually worth."""
        own, hers = turn.position.scores
        hers += round(self.mean_leaves[turn.opponent_kept] * POINT)
        position, bag = (
            replace(turn.position, scores=(own, hers)),
            turn.position.bag_size(self.tiles),
        )
        plies, deals = (plies_for(bag), deals) if self._method(position) == SIMULATION else (0, 1)
        # Other deals than those that chose the best move, which would flatter it.
        simulation = Simulation(self.engine, self.leaves, self.outlook, position, plies, ~self.seed)
        return np.concatenate(list(simulation.slices(np.array(moves, FOUND), deals)), axis=1)
