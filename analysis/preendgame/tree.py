"""The game's tree, unfolded on demand. Player 0 is the position's mover.

Moves are public. A player knows her own tiles, but not which of the others are in the bag.
A branch ends when the bag empties, for then both know everything and an endgame remains.
"""

import functools
import itertools
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from analysis.preendgame.budget import Budget
from sim.constants import RACK_SIZE
from sim.formats.leaves import no_leaves
from sim.rules.position import Move, Position, without
from sim.rules.tiles import Rack
from sim.search.engine import Engine

Action = int  # a move's number in `Tree.moves`
PASS: Action = 0
History = tuple[Action, ...]
_VISIT_WORK, _CHOICE_WORK = 15, 25  # of following a move, and of listing one


class World(NamedTuple):
    """Everything, hidden or not. `lead` is player 0's."""

    history: History
    dealt: tuple[Rack, Rack]
    racks: tuple[Rack, Rack]
    bag: Rack
    lead: int
    passes_to_end: int

    @property
    def turn(self) -> int:
        return len(self.history) % 2

    def view(self, player: int) -> "View":
        return self.history, self.dealt[player], self.racks[player]


View = tuple[History, Rack, Rack]  # all that a player knows: an information set


class Endgame(NamedTuple):
    """The bag is empty after `plays`. Racks and lead are those of `mover` first."""

    plays: History
    mover: int
    racks: tuple[Rack, Rack]
    lead: int


Outcome = World | Endgame | int  # an int is the result for player 0
Choices = dict[Action, int]  # each action's score, the highest first


class Tree:
    """`first_moves`, if given, are the only ones that player 0 may open with. Walking the tree
    draws on its `budget`."""

    def __init__(
        self, engine: Engine, position: Position, first_moves: Sequence[Move] | None
    ) -> None:
        self.engine, self.position, self.tiles = engine, position, engine.rules.tiles
        self._passes_after_play = min(engine.rules.scoreless_limit(True), engine.rules.pass_limit)
        self.moves = [Move()]
        self._numbers = {Move().placed: PASS}
        self._used: list[Rack] = [()]
        self._leaves = no_leaves(self.tiles)
        self._first = None if first_moves is None else set(map(self.action, first_moves))
        self._choices = functools.cache(self._list_choices)
        self._outcomes = functools.cache(self._list_outcomes)
        self.budget = Budget()

    def action(self, move: Move) -> Action:
        """A one-tile play is the same action, whichever way it is written."""
        if move.placed not in self._numbers:
            self._numbers[move.placed] = len(self.moves)
            self.moves.append(move)
            self._used.append(move.tiles_used(self.tiles))
        return self._numbers[move.placed]

    def board(self, history: History) -> dict[tuple[int, int], int]:
        placed = (pair for action in history for pair in self.moves[action].placed)
        return {**self.position.board, **dict(placed)}

    def choices(self, view: View) -> Choices:
        history, _, rack = view
        return self._choices(tuple(filter(None, history)), rack, not history)

    def _list_choices(self, plays: History, rack: Rack, is_first: bool) -> Choices:
        found = self.engine.moves(Position(self.board(plays), (rack, ())), self._leaves)
        self.budget.spend(_CHOICE_WORK * len(found))
        ranked = sorted(found, key=lambda ranked: (not ranked.move.placed, -ranked.score))
        choices = {self.action(ranked.move): ranked.score for ranked in ranked}
        if is_first and self._first is not None:
            return {action: score for action, score in choices.items() if action in self._first}
        return choices

    def outcomes(self, world: World, action: Action) -> list[tuple[float, Rack, Outcome]]:
        """Each with its chance and the tiles drawn."""
        self.budget.spend(_VISIT_WORK)
        return self._outcomes(world, action)

    def _list_outcomes(self, world: World, action: Action) -> list[tuple[float, Rack, Outcome]]:
        turn, history = world.turn, (*world.history, action)
        if action == PASS:
            if to_end := world.passes_to_end - 1:
                return [(1.0, (), world._replace(history=history, passes_to_end=to_end))]
            lead = (
                world.lead
                - self.engine.leftover_of(world.racks[0])
                + self.engine.leftover_of(world.racks[1])
            )
            return [(1.0, (), (lead > 0) - (lead < 0))]
        kept, sign = without(world.racks[turn], self._used[action]), 1 - 2 * turn
        lead = world.lead + sign * self.choices(world.view(turn))[action]
        draws = Counter(
            itertools.combinations(world.bag, min(len(world.bag), RACK_SIZE - len(kept)))
        )
        outcomes: list[tuple[float, Rack, Outcome]] = []
        for drawn, ways in draws.items():
            rack, other = tuple(sorted(kept + drawn)), world.racks[1 - turn]
            outcome: Outcome = Endgame(
                tuple(filter(None, history)), 1 - turn, (other, rack), -sign * lead
            )
            if bag := without(world.bag, drawn):
                racks = (other, rack) if turn else (rack, other)
                outcome = World(history, world.dealt, racks, bag, lead, self._passes_after_play)
            outcomes.append((ways / draws.total(), drawn, outcome))
        return outcomes

    def endgame_position(self, endgame: Endgame) -> Position:
        """Only the lead counts, so the scores are that and zero."""
        return Position(self.board(endgame.plays), endgame.racks, (endgame.lead, 0))
