"""A finished design as its summary."""

from typing import TypedDict, cast

from analysis.design.experiment import Design, DesignState
from analysis.design.limits import LimitResult, final_limits
from analysis.design.local_search import LocalSearch
from analysis.design.space import Plan, Space
from analysis.design.trials import Trial
from analysis.fair.exports import styles_for
from analysis.measure.figures import Figures
from analysis.measure.results import Evaluated
from analysis.options.game import GameOptions
from analysis.options.stamp import Stamp
from sim.defaults import BAG, DEALT
from sim.rules.ruleset import points, thousandths


class DesignedTile(TypedDict):
    value: float
    count: int
    old_value: float
    old_count: int


class DesignedSet(TypedDict):
    options: list[str]
    tiles: dict[str, DesignedTile]
    blanks: str
    blank_penalty: float


class DesignStep(Figures):
    """Its figures are null if time ran out before it was measured."""

    change: str


class Alternative(DesignedSet, Figures):
    name: str
    is_allowed: bool


class DesignSummary(Stamp, DesignedSet):
    edition: str
    player: str
    lexicon: str
    leftover: str
    warnings: list[str]
    exports: list[str]
    bingo_bonus: float
    before: Evaluated
    after: Evaluated
    limits: dict[str, LimitResult]
    changes: list[DesignStep]
    alternatives: list[Alternative]
    trials: int
    total_games: int
    stop_reason: str


def summary(design: Design, state: DesignState, game: GameOptions, stamp: Stamp) -> DesignSummary:
    """The contents of summary.json. `game` is that which the design began with."""
    search, winner = design.search(state), design.winner(state)
    before, after = design.before(state), design.after(state, winner)
    limits, trial = final_limits(design.settings, before, after), state.trials[winner.number]
    chosen = _set(design.space, trial)
    game = game.changed(tiles=None, values=None)
    game = game if min(trial.values) < 0 else game.changed(leftover=None)
    return {
        **stamp,
        **chosen,
        "options": game.without_defaults().as_typed() + chosen["options"],
        "edition": game.edition,
        "player": after["player"],
        "lexicon": after["lexicon"],
        "leftover": after["leftover"],
        "warnings": after["warnings"],
        "exports": styles_for(design.space.rules(trial.plan), trial.values),
        "bingo_bonus": game.bingo_bonus,
        "before": before,
        "after": after,
        "limits": {limit.key: limit.result(after) for limit in limits},
        "changes": _path(search, winner.number),
        "alternatives": _alternatives(search, winner.number) if trial.figures else [],
        "trials": sum(bool(trial.figures) for trial in state.trials),
        "total_games": state.total_games,
        "stop_reason": "time" if state.is_hurried else "finished",
    }


def _set(space: Space, trial: Trial) -> DesignedSet:
    plan, tiles = trial.plan, space.tiles
    rules = GameOptions(blanks=DEALT if plan.is_dealt else BAG, blank_penalty=plan.penalty)
    new, old = thousandths(trial.values), thousandths(space.old_values)
    return {
        "options": rules.without_defaults().as_typed(),
        "tiles": {
            tiles.names[tile]: {
                "value": points(new[tile]),
                "count": plan.counts[tile],
                "old_value": points(old[tile]),
                "old_count": tiles.counts[tile],
            }
            for tile in tiles.file_order
        },
        "blanks": rules.blanks,
        "blank_penalty": plan.penalty,
    }


def _figures(trial: Trial) -> Figures:
    return cast(Figures, dict.fromkeys(Figures.__annotations__) | (trial.figures or {}))


def _path(search: LocalSearch, winner: int) -> list[DesignStep]:
    """From the set before to the winner, in the smallest steps that were measured. The search
    itself took detours, so these are all the trials that lie on the way."""
    goal, at = search.at(winner).plan, search.root
    others = [t for n, t in enumerate(search.trials) if n in search.standing and not t.is_wild]
    steps: list[DesignStep] = [{"change": "The set before", **_figures(at)}]

    def distance(first: Plan, second: Plan) -> float:
        swaps = sum(abs(a - b) for a, b in zip(first.counts, second.counts, strict=True))
        return (
            swaps + (first.is_dealt != second.is_dealt) + abs(first.penalty - second.penalty) / 64
        )

    while at is not search.at(winner):
        left = distance(at.plan, goal)
        ahead = [
            (distance(at.plan, trial.plan), abs(trial.plan.total - at.plan.total), number)
            for number, trial in enumerate(others)
            if distance(at.plan, trial.plan) + distance(trial.plan, goal) == left
            and (distance(trial.plan, goal) > 0 or trial.plan == search.space.start)
            and (distance(at.plan, trial.plan) > 0 or at is search.root)
        ]
        trial = others[min(ahead)[-1]] if ahead else search.at(winner)
        steps.append({"change": _described(search.space, at, trial), **_figures(trial)})
        at = trial
    return steps


def trial_line(search: LocalSearch, number: int) -> str:
    """Of a trial that has ended, for those who watch."""
    trial, count = search.trials[number], number + 1
    source = f"from {trial.parent + 1}" if trial.parent >= 0 else "from the set before"
    line = (
        f"candidate {count} of at most {search.space.settings.trials}, {source}. "
        f"{_described(search.space, search.at(trial.parent), trial)}. "
        "Luck {luck_share:.1%}, {bingos_per_player:.2f} bingos a player"
    )
    best = (f"; the best so far is {leader + 1}" for leader in search.ranking()[:1])
    return line.format(**_figures(trial)) + "".join(best)


def _described(space: Space, parent: Trial, trial: Trial) -> str:
    old, new = parent.plan, trial.plan
    parts = _rule_changes(old, new)
    counts = zip(space.tiles.names, old.counts, new.counts, strict=True)
    moved = [(abs(b - a), "blanks" if name == "?" else name, a, b) for name, a, b in counts]
    if moved := sorted((entry for entry in moved if entry[0]), key=lambda entry: -entry[0]):
        parts.append("Counts: " + ", ".join("{1} {2} \u2192 {3}".format(*entry) for entry in moved))
    if not parts and old.total != new.total:
        way = "Higher" if new.total > old.total else "Lower"
        parts.append(f"{way} values: the bag is worth {new.total}, not {old.total}")
    return ". ".join(parts) or "New values"


def _rule_changes(old: Plan, new: Plan) -> list[str]:
    parts = []
    if old.is_dealt != new.is_dealt:
        parts.append("Each player is dealt a blank" if new.is_dealt else "Blanks are in the bag")
    if old.penalty != new.penalty:
        parts.append(f"A blank takes {new.penalty:g} off a bingo's bonus")
    return parts


def _alternatives(search: LocalSearch, winner: int) -> list[Alternative]:
    """The best trial under each of several briefs, from the narrowest. None comes twice."""
    start = search.space.start
    plans = {n: search.trials[n].plan for n in search.standing if not search.trials[n].is_wild}
    good = {number for number in plans if not search.miss(number, 0)}
    same_tiles = {number for number in plans if plans[number].counts == start.counts}
    same_rules = {number for number in plans if not _rule_changes(start, plans[number])}
    briefs = {
        "Values only": same_tiles & same_rules,
        "Values and blank rules": same_tiles & good,
        "Values and counts": same_rules & good,
        "The design": {winner},
        "Anything goes": set(search.wild),
    }
    best = {name: min(sorted(found), key=search.luck) for name, found in briefs.items() if found}
    names = {number: name for name, number in reversed(best.items())} | {winner: "The design"}
    return [
        {
            "name": name,
            **_set(search.space, search.trials[number]),
            **_figures(search.trials[number]),
            "is_allowed": number in good and number in search.allowed(),
        }
        for name, number in best.items()
        if names[number] == name
    ]
