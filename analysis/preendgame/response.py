"""A best response in the whole game. It shares no code with the linear programme.

Endgames that are not solved yet count as anything from a loss to a win, so a response comes as
bounds, with the endgames that would narrow them. An action is dropped as soon as its upper bound
is no better than another's lower bound, which spares most endgames for good.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from analysis.preendgame.program import NEGLIGIBLE, Results, Strategy
from analysis.preendgame.scope import Deals
from analysis.preendgame.tree import Action, Endgame, History, Tree, View, World


@dataclass
class Bounds:
    """On the responder's expected result. `plan` holds the actions that achieve `low`."""

    low: float = 0.0
    high: float = 0.0
    wanted: list[Endgame] = field(default_factory=list)
    plan: list[tuple[History, Action]] = field(default_factory=list)
    open_actions: int = 0  # at the responder's first decisions: those that might still be better


def mix(tree: Tree, strategy: Strategy, view: View) -> dict[Action, float]:
    return strategy.get(view) or {next(iter(tree.choices(view))): 1.0}


class Response:
    """`breadth` is how many undecided actions of one view may ask for endgames at a time."""

    def __init__(
        self, tree: Tree, strategy: Strategy, results: Results, player: int, breadth: int = 1
    ) -> None:
        self.tree, self.strategy, self.results = tree, strategy, results
        self.player, self.breadth = player, breadth

    def to(self, deals: Deals) -> Bounds:
        return _total(map(self._at, self._by_view(deals)), ask_all=True)

    def _by_view(self, worlds: Deals) -> Iterable[Deals]:
        groups: dict[View, Deals] = defaultdict(list)
        for weight, world in worlds:
            groups[world.view(self.player)].append((weight, world))
        return groups.values()

    def _at(self, worlds: Deals) -> Bounds:
        """For worlds that the responder cannot tell apart."""
        first = worlds[0][1]
        if first.turn == self.player:
            return self._choose(worlds, first.view(self.player))
        branches: dict[Action, Deals] = defaultdict(list)
        for weight, world in worlds:
            for action, chance in mix(self.tree, self.strategy, world.view(world.turn)).items():
                branches[action].append((weight * chance, world))
        return _total(
            (self._after(part, action) for action, part in branches.items()), ask_all=True
        )

    def _choose(self, worlds: Deals, view: View) -> Bounds:
        most = sum(weight for weight, _ in worlds)
        slack = NEGLIGIBLE * most
        options: list[Bounds] = []
        best, chosen = Bounds(-2 * most), 0
        # The actions in use come first, so that they win ties.
        for action in {**self.strategy.get(view, {}), **self.tree.choices(view)}:
            options.append(option := self._after(worlds, action))
            if option.low > best.low + slack:
                best, chosen = option, action
            if best.low >= most - slack:
                break
        rivals = [option for option in options if option.high > best.low + slack]
        high = max((option.high for option in rivals), default=best.low)
        wanted = [endgame for option in rivals[: self.breadth] for endgame in option.wanted]
        return Bounds(best.low, high, wanted, [(view[0], chosen), *best.plan], len(rivals))

    def _after(self, worlds: Deals, action: Action) -> Bounds:
        sign, settled = 1 - 2 * self.player, 0.0
        unsolved: dict[Endgame, float] = defaultdict(float)
        going_on = []
        for weight, world in worlds:
            for share, _, outcome in self.tree.outcomes(world, action):
                if isinstance(outcome, World):
                    going_on.append((weight * share, outcome))
                elif isinstance(outcome, int):
                    settled += weight * share * sign * outcome
                elif outcome in self.results:
                    settled += weight * share * sign * self.results[outcome]
                else:
                    unsolved[outcome] += weight * share
        parts = [Bounds(-weight, weight, [endgame]) for endgame, weight in unsolved.items()]
        parts += [Bounds(settled, settled), *map(self._at, self._by_view(going_on))]
        return _total(parts, ask_all=False)


def _total(parts: Iterable[Bounds], ask_all: bool) -> Bounds:
    """Unless `ask_all`, only the widest part asks: it may make the others needless."""
    total, widest = Bounds(), 0.0
    for part in parts:
        total.low += part.low
        total.high += part.high
        total.plan += part.plan
        total.open_actions += part.open_actions
        if ask_all:
            total.wanted += part.wanted
        elif part.wanted and part.high - part.low > widest:
            total.wanted, widest = part.wanted, part.high - part.low
    return total
