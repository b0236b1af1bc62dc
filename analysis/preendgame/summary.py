"""An equilibrium as the result that `preendgame` prints."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NotRequired, TypedDict

from analysis.options.stamp import Stamp
from analysis.preendgame.chances import MoveChance
from analysis.preendgame.equilibrium import Equilibrium
from analysis.preendgame.program import Results, Strategy
from analysis.preendgame.response import mix
from analysis.preendgame.scope import Deals, Scope, assumptions
from analysis.preendgame.tree import Action, Endgame, History, Outcome, Tree, View, World
from sim.endgame.solver import Solver, line_text
from sim.rules.position import move_text
from sim.rules.ruleset import points
from sim.rules.tiles import Rack

_LINES = 12  # that are shown
# Seconds, and whether only the outcome counts: the best line if that is quick, else a sound one.
_LINE_SEARCHES = (1.0, False), (20.0, True)
_RESULTS = {1: "win", 0: "tie", -1: "loss"}


class MixedMove(TypedDict):
    text: str
    probability: float
    same_as: NotRequired[list[str]]


class DrawValue(TypedDict):
    tiles: str
    probability: float
    value: float | None


class RackStrategy(TypedDict):
    """The mover's has a value, and the opponent's says what she replies to."""

    rack: str
    moves: list[MixedMove]
    value: NotRequired[float | None]
    after: NotRequired[str]


class PlayedLine(TypedDict):
    rack: str
    draw: str
    opponent_rack: str
    moves: list[str]
    result: str
    scores: list[float] | None
    scores_exact: bool
    in_equilibrium: bool


class SolvedPreendgame(Stamp):
    lexicon: str
    chances: list[MoveChance]
    scope_value_bounds: list[float]
    value: float | None
    exploitability: float | None
    exact: bool
    moves: list[MixedMove]
    draws: list[DrawValue]
    racks: list[RackStrategy]
    replies: list[RackStrategy]
    lines: list[PlayedLine]
    undecided: dict[str, int]
    endgames_solved: int
    assumptions: list[str]


@dataclass(frozen=True)
class _Path:
    """One way from a deal to an endgame or to the end."""

    dealt: tuple[Rack, Rack]
    chance: float
    history: History = ()
    drawn: Rack = ()  # by the mover, on the first move
    scores: tuple[int, int] = (0, 0)  # gained on the way


def _chance(ends: list[tuple[_Path, Endgame | int]]) -> float:
    return sum(path.chance for path, _ in ends)


def chances_alone(
    chances: list[MoveChance], solved: int, cause: str, lexicon: str, stamp: Stamp
) -> SolvedPreendgame:
    """Where there is no equilibrium, for this `cause`."""
    least = max((2 * move["bounds"][0] - 1 for move in chances), default=-1)
    return {
        **stamp,
        "lexicon": lexicon,
        "chances": chances,
        "scope_value_bounds": [round(least, 6), 1],
        "value": None,
        "exploitability": None,
        "exact": False,
        "moves": [],
        "draws": [],
        "racks": [],
        "replies": [],
        "lines": [],
        "undecided": {"moves": sum(not move["is_proven"] for move in chances), "replies": 0},
        "endgames_solved": solved,
        "assumptions": [cause],
    }


class EquilibriumSummary:
    """The search for its lines stops at the `deadline`, by `time.monotonic`."""

    def __init__(
        self,
        tree: Tree,
        deals: Deals,
        results: Results,
        equilibrium: Equilibrium,
        deadline: float = math.inf,
    ) -> None:
        self._deadline = deadline
        self.tree, self.deals, self.results, self.equilibrium = tree, deals, results, equilibrium
        self.strategy: Strategy = equilibrium.strategy
        self.rack, self.spell = tree.position.racks[0], tree.tiles.spell

    def result(self, scope: Scope, known: SolvedPreendgame) -> SolvedPreendgame:
        """`known` is what `chances_alone` gives."""
        starts = [(world, _Path(world.dealt, chance)) for chance, world in self.deals]
        ends = [end for start in starts for end in self._ends(*start)]
        own = [(path, end) for path, end in ends if path.dealt[0] == self.rack]
        views = {world.racks[0]: world.view(0) for _, world in self.deals}
        responses = self.equilibrium.responses
        return {
            **known,
            "scope_value_bounds": [round(-responses[1].high, 9), round(responses[0].high, 9)],
            "value": self._mean(own),
            "exploitability": self.equilibrium.exploitability,
            "exact": self.equilibrium.is_exact,
            "moves": self._mix(views[self.rack]),
            "draws": [
                {
                    "tiles": self.spell(drawn),
                    "probability": round(_chance(part) / _chance(own), 9),
                    "value": self._mean(part),
                }
                for drawn in sorted({path.drawn for path, _ in own if path.chance})
                for part in [[(path, end) for path, end in own if path.drawn == drawn]]
            ],
            "racks": [
                {
                    "rack": self.spell(rack),
                    "value": self._mean([(p, end) for p, end in ends if p.dealt[0] == rack]),
                    "moves": self._mix(view),
                }
                for rack, view in views.items()
            ],
            "replies": self._replies(ends),
            "lines": self._lines(ends, Solver(self.tree.engine)),
            "undecided": {"moves": responses[0].open_actions, "replies": responses[1].open_actions},
            "endgames_solved": len(self.results),
            "assumptions": assumptions(self.tree.position, scope, self.tree.tiles),
        }

    def _ends(self, node: Outcome, path: _Path) -> Iterator[tuple[_Path, Endgame | int]]:
        """The opponent's highest-scoring reply is among them, if only at chance 0."""
        if not isinstance(node, World):
            yield path, node
            return
        view = node.view(node.turn)
        choices, actions = self.tree.choices(view), mix(self.tree, self.strategy, view)
        if len(node.history) == 1:
            actions = {next(iter(choices)): 0.0, **actions}
        for action, probability in actions.items():
            scores = list(path.scores)
            scores[node.turn] += choices[action]
            for share, drawn, outcome in self.tree.outcomes(node, action):
                following = _Path(
                    path.dealt,
                    path.chance * probability * share,
                    (*path.history, action),
                    path.drawn if path.history else drawn,
                    (scores[0], scores[1]),
                )
                yield from self._ends(outcome, following)

    def _result(self, end: Endgame | int) -> int | None:
        return self.results.get(end) if isinstance(end, Endgame) else end

    def _mean(self, ends: list[tuple[_Path, Endgame | int]]) -> float | None:
        """None if it depends on an endgame that the equilibrium had no need to solve."""
        results = [(path.chance, self._result(end)) for path, end in ends if path.chance]
        if any(result is None for _, result in results):
            return None
        total = sum(chance * (result or 0) for chance, result in results)
        return round(total / sum(chance for chance, _ in results), 9) + 0.0

    def _text(self, history: History, action: Action) -> str:
        return move_text(self.tree.moves[action], self.tree.board(history), self.tree.tiles)

    def _mix(self, view: View) -> list[MixedMove]:
        ranked = sorted(
            mix(self.tree, self.strategy, view).items(), key=lambda item: -round(item[1], 9)
        )
        return [{"text": self._text(view[0], a), "probability": round(p, 9)} for a, p in ranked]

    def _replies(self, ends: list[tuple[_Path, Endgame | int]]) -> list[RackStrategy]:
        """Her mix wherever she cannot see the bag. Replies with the same results are grouped."""
        payoffs: dict[View, dict[Action, list[Any]]] = defaultdict(lambda: defaultdict(list))
        for path, end in ends:
            if len(path.history) > 1 and path.chance:
                view = path.history[:1], path.dealt[1], path.dealt[1]
                payoffs[view][path.history[1]].append((path.dealt, path.drawn, self._result(end)))
        documents: list[RackStrategy] = []
        for view, replies in payoffs.items():
            chances, groups = mix(self.tree, self.strategy, view), defaultdict(list)
            for action, results in replies.items():
                groups[tuple(results)].append(action)
            moves: list[MixedMove] = [
                {
                    "text": self._text(view[0], first),
                    "probability": round(sum(chances[a] for a in (first, *others)), 9),
                    "same_as": [self._text(view[0], action) for action in others],
                }
                for first, *others in groups.values()
            ]
            moves.sort(key=lambda move: -move["probability"])
            documents.append(
                {"after": self._text((), view[0][0]), "rack": self.spell(view[1]), "moves": moves}
            )
        return documents

    def _lines(self, ends: list[tuple[_Path, Endgame | int]], solver: Solver) -> list[PlayedLine]:
        """The endgames whose results are the least usual, the actual rack's first."""
        usual: dict[int | None, float] = defaultdict(float)
        for path, end in ends:
            usual[self._result(end)] += path.chance
        commonest = max(usual, key=lambda result: usual[result])
        distinct: dict[Endgame, _Path] = {}
        for path, end in sorted(
            ends,
            key=lambda pair: (
                self._result(pair[1]) == commonest,
                pair[0].dealt[0] != self.rack,
                -pair[0].chance,
            ),
        ):
            if isinstance(end, Endgame) and end in self.results:
                distinct.setdefault(end, path)
        unusual = sum(self.results[end] != commonest for end in distinct)
        chosen = list(distinct.items())[: min(_LINES, unusual + 2)]
        return [self._line(path, end, solver) for end, path in chosen]

    def _line(self, path: _Path, end: Endgame, solver: Solver) -> PlayedLine:
        start = [a + b for a, b in zip(self.tree.position.scores, path.scores, strict=True)]
        position = replace(
            self.tree.endgame_position(end), scores=(start[end.mover], start[1 - end.mover])
        )
        for seconds, outcome_only in _LINE_SEARCHES:
            left = self._deadline - time.monotonic()
            solution = solver.solve(position, min(seconds, left), outcome_only)
            scores = solution.scores[::-1] if end.mover else solution.scores
            # A line found in haste is shown only if it ends as the endgame is proven to.
            if agrees := (scores[0] > scores[1]) - (scores[0] < scores[1]) == self.results[end]:
                break
        texts = [self._text(path.history[:n], action) for n, action in enumerate(path.history)]
        return {
            "rack": self.spell(path.dealt[0]),
            "draw": self.spell(path.drawn),
            "opponent_rack": self.spell(path.dealt[1]),
            "moves": texts + (line_text(solution, position, solver.engine.rules) if agrees else []),
            "result": _RESULTS[self.results[end]],
            "scores": [points(score) for score in scores] if agrees else None,
            "scores_exact": solution.is_exact or (agrees and self.results[end] == 0),
            "in_equilibrium": path.chance > 0,
        }
