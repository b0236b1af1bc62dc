"""Solving the whole game: grow a restricted one by best responses until neither player gains."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from analysis.preendgame.program import NEGLIGIBLE, RestrictedGame, Results, Strategy
from analysis.preendgame.response import Bounds, Response
from analysis.preendgame.scope import Deals
from analysis.preendgame.tree import Action, Endgame, History, Tree

_TOLERANCE = 10 * NEGLIGIBLE
_MOST_BREADTH = 64  # by hand; it affects only how many endgames are asked for at once


@dataclass(frozen=True)
class Equilibrium:
    """`responses` bound what each player could get against the other's strategy."""

    strategy: Strategy
    responses: tuple[Bounds, Bounds]

    @property
    def exploitability(self) -> float:
        """The most that the two players together could gain by deviating."""
        return max(0.0, round(self.responses[0].high + self.responses[1].high, 9))

    @property
    def is_exact(self) -> bool:
        return self.exploitability <= 4 * _TOLERANCE


class DoubleOracle:
    """The caller solves the endgames that `requests` yields, and adds them to `results`."""

    def __init__(self, tree: Tree, deals: Deals, results: Results) -> None:
        self.tree, self.deals, self.results = tree, deals, results
        self._allowed: dict[History, set[Action]] = defaultdict(set)
        self._solved: RestrictedGame | None = None

    def requests(self) -> Iterator[list[Endgame]]:
        """Ends once the equilibrium is proven. Endgames left unsolved are asked for again."""
        evenly = False
        while True:
            game = RestrictedGame(self.tree, self.deals, self._allowed)
            while unsolved := [end for end in game.endgames if end not in self.results]:
                yield unsolved
            self._solved = game
            value, strategy = game.solve(self.results, evenly)
            has_grown, breadth = False, 2
            while not has_grown:
                responses = self._responses(strategy, breadth)
                for response, share in zip(responses, (value, -value), strict=True):
                    if response.low > share + _TOLERANCE:
                        has_grown |= self._allow(response.plan)
                # The opponent's replies first: until they are sound, any move looks good.
                wanted = responses[1].wanted or responses[0].wanted
                if has_grown or not wanted:
                    break
                yield list(dict.fromkeys(wanted))
                breadth = min(2 * breadth, _MOST_BREADTH)
            if evenly and not has_grown:
                return
            evenly = evenly or not has_grown

    def equilibrium(self) -> Equilibrium:
        """The best that the endgames solved so far support."""
        strategy = self._solved.solve(self.results, evenly=True)[1] if self._solved else {}
        return Equilibrium(strategy, self._responses(strategy, 1))

    def _responses(self, strategy: Strategy, breadth: int) -> tuple[Bounds, Bounds]:
        first, second = (
            Response(self.tree, strategy, self.results, player, breadth).to(self.deals)
            for player in (0, 1)
        )
        return first, second

    def _allow(self, plan: list[tuple[History, Action]]) -> bool:
        """For every rack that can make them, so that an even equilibrium is not shut out."""
        new = [
            (history, action) for history, action in plan if action not in self._allowed[history]
        ]
        for history, action in new:
            self._allowed[history].add(action)
        return bool(new)
