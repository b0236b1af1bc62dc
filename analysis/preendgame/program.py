"""The game with only some actions allowed, solved as a sequence-form linear programme."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from analysis.preendgame.scope import Deals
from analysis.preendgame.tree import Action, Endgame, Outcome, Tree, View, World
from sim.errors import RunError
from sim.rules.ruleset import Floats

Strategy = dict[View, dict[Action, float]]  # both players'; absent views take their first choice
Results = Mapping[Endgame, int]  # for player 0
NEGLIGIBLE = 1e-7  # HiGHS's default feasibility tolerance


class _Sequences:
    """One player's sequences of own actions. Number 0 is the empty one."""

    def __init__(self) -> None:
        self.count = 1
        self.views: dict[View, tuple[int, dict[Action, int]]] = {}  # its parent and its children

    def children(self, view: View, parent: int, actions: list[Action]) -> dict[Action, int]:
        if view not in self.views:
            self.views[view] = parent, {action: self.count + n for n, action in enumerate(actions)}
            self.count += len(actions)
        return self.views[view][1]

    def flow(self) -> Any:
        """Row 0 makes the empty sequence certain; each other row shares a parent's probability."""
        matrix = sparse.lil_array((len(self.views) + 1, self.count))
        matrix[0, 0] = 1
        for row, (parent, children) in enumerate(self.views.values(), 1):
            matrix[row, parent], matrix[row, list(children.values())] = -1, 1
        return matrix.tocsr()


class RestrictedGame:
    """Each view has its first choice, and those `allowed` after its history."""

    def __init__(self, tree: Tree, deals: Deals, allowed: Mapping[Any, set[Action]]) -> None:
        self._tree, self._allowed = tree, allowed
        self._players = _Sequences(), _Sequences()
        self._ends: dict[tuple[int, int, Endgame | int], float] = defaultdict(float)
        for chance, world in deals:
            self._unfold(world, chance, (0, 0))

    @property
    def endgames(self) -> list[Endgame]:
        return list(dict.fromkeys(end for *_, end in self._ends if isinstance(end, Endgame)))

    def _unfold(self, node: Outcome, chance: float, sequences: tuple[int, int]) -> None:
        if not isinstance(node, World):
            self._ends[*sequences, node] += chance
            return
        view, extra = node.view(node.turn), self._allowed.get(node.history, ())
        actions = [a for n, a in enumerate(self._tree.choices(view)) if not n or a in extra]
        children = self._players[node.turn].children(view, sequences[node.turn], actions)
        for action, child in children.items():
            following = (sequences[0], child) if node.turn else (child, sequences[1])
            for share, _, outcome in self._tree.outcomes(node, action):
                self._unfold(outcome, chance * share, following)

    def solve(self, results: Results, evenly: bool) -> tuple[float, Strategy]:
        """The value for player 0, and an equilibrium: with `evenly`, the most even one."""
        payoffs = sparse.lil_array((self._players[0].count, self._players[1].count))
        for (row, column, end), chance in self._ends.items():
            payoffs[row, column] += chance * (results[end] if isinstance(end, Endgame) else end)
        strategy: Strategy = {}
        values = []
        for player, matrix in enumerate((payoffs, -payoffs.T)):
            own, other = self._players[player], self._players[1 - player]
            value, plan = _best_plan(own, other, matrix, evenly)
            values.append(value)
            for view, (_, children) in own.views.items():
                weights = {
                    a: plan[child] for a, child in children.items() if plan[child] > NEGLIGIBLE
                }
                if weights:
                    strategy[view] = {
                        a: float(w / sum(weights.values())) for a, w in weights.items()
                    }
        return values[0], strategy


def _best_plan(
    own: _Sequences, other: _Sequences, payoffs: Any, evenly: bool
) -> tuple[float, Floats]:
    """Variables: each own sequence's probability, a value for each row of the other's flow (the
    first is the game's), and the floor that `evenly` raises."""
    rows = len(other.views) + 1
    size, floor = own.count + rows + 1, own.count + rows
    guarantees = sparse.hstack([-payoffs.T, other.flow().T, sparse.csr_array((other.count, 1))])
    flow: Any = sparse.hstack([own.flow(), sparse.csr_array((len(own.views) + 1, rows + 1))])
    bounds: Any = np.array([(0, np.inf)] * own.count + [(-np.inf, np.inf)] * rows + [(0, 1)])

    def maximise(variable: int, raised: list[int]) -> Any:
        floors = sparse.lil_array((len(raised), size))
        for row, sequence in enumerate(raised):
            floors[row, sequence], floors[row, floor] = -1, 1
        at_most: Any = sparse.vstack([guarantees, floors])
        certain = np.eye(1, flow.shape[0])[0]
        goal = -np.eye(1, size, variable)[0]
        result = linprog(
            goal, at_most, np.zeros(at_most.shape[0]), flow, certain, bounds, "highs-ds"
        )
        if not result.success:
            raise RunError(f"the linear programme failed: {result.message}")
        return result

    result = maximise(own.count, [])
    value = bounds[own.count, 0] = float(result.x[own.count])
    # Raise the least likely first actions together, fix those that can go no higher, and repeat.
    mixed = (
        children for parent, children in own.views.values() if not parent and len(children) > 1
    )
    rising = [child for children in mixed for child in children.values()] if evenly else []
    while rising:
        result = maximise(floor, rising)
        prices = np.abs(result.ineqlin.marginals[other.count :])
        is_held = prices >= min(NEGLIGIBLE, prices.max())
        bounds[np.array(rising)[is_held], 0] = max(0.0, result.x[floor])
        rising = np.array(rising)[~is_held].tolist()
    return value, result.x[: own.count]
