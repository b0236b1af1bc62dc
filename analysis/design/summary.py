"""A finished design as its summary, and in words."""

from analysis.design.experiment import Design, DesignState
from analysis.design.limits import final_limits
from analysis.design.local_search import LocalSearch
from analysis.design.space import Plan, Space
from analysis.design.trials import Trial
from analysis.fair.exports import styles_for
from analysis.fair.summary import game_line, players_line
from analysis.measure.figures import Document
from analysis.measure.health import game_warnings, gone_wrong
from sim.defaults import BAG, DEALT, SIGNED
from sim.formats.text import format_number

_FIGURES = (
    "games",
    "luck_share",
    "rack_luck_share",
    "bingos_per_player",
    "exchanges_per_player",
    "stuck_game_rate",
    "mean_score",
)
# Each limit's key: what it is called, and how its figure is written.
LIMITS = {
    "bingos_per_player": ("bingos a player", ".2f"),
    "exchanges_per_player": ("exchanges a player", ".2f"),
    "stuck_game_rate": ("stuck games", ".1%"),
    "better_player_win_rate": ("wins of the better player", ".1%"),
}


def summary(design: Design, state: DesignState, options: list[str]) -> Document:
    """The contents of summary.json. `options` are those for the game that the design began with."""
    search, winner = design.search(state), design.winner(state)
    before, after = design.before(state), design.after(state, winner)
    limits, trial = final_limits(design.settings, before, after), state.trials[winner.number]
    document = _set(design.space, trial)
    if design.game.rules.leftover == SIGNED and min(trial.values) < 0:
        options = [*options, "--leftover", SIGNED]
    return document | {
        "options": options + document["options"],
        "edition": design.settings.edition,
        "player": design.game.player,
        "lexicon": design.game.lexicon.name,
        "leftover": design.game.rules.leftover,
        "warnings": game_warnings(after, before["turns"]),
        "exports": styles_for(design.space.rules(trial.plan), trial.values),
        "bingo_bonus": design.game.rules.bingo_bonus,
        "before": before,
        "after": after,
        "limits": {limit.key: limit.document(after) for limit in limits},
        "changes": _path(search, winner.number),
        "alternatives": _alternatives(search, winner.number) if trial.figures else [],
        "trials": sum(bool(trial.figures) for trial in state.trials),
        "total_games": state.total_games,
        "stop_reason": "time" if state.is_hurried else "finished",
    }


def _set(space: Space, trial: Trial) -> Document:
    plan, tiles = trial.plan, space.tiles
    options = ["--blanks", DEALT] * plan.is_dealt
    options += ["--blank-penalty", format_number(plan.penalty)] * (plan.penalty > 0)
    rows = {
        tiles.names[tile]: {
            "value": _plain(trial.values[tile]),
            "count": plan.counts[tile],
            "old_value": _plain(space.game.values[tile]),
            "old_count": tiles.counts[tile],
        }
        for tile in tiles.file_order
    }
    rules = {"blanks": DEALT if plan.is_dealt else BAG, "blank_penalty": plan.penalty}
    return {"options": options, "tiles": rows, **rules}


def _plain(value: float) -> int | float:
    return int(value) if value == int(value) else float(value)


def _figures(trial: Trial) -> Document:
    return {key: (trial.figures or {}).get(key) for key in _FIGURES}


def _path(search: LocalSearch, winner: int) -> list[Document]:
    """From the set before to the winner, in the smallest steps that were measured. The search
    itself took detours, so these are all the trials that lie on the way."""
    goal, at = search.at(winner).plan, search.root
    others = [t for n, t in enumerate(search.trials) if n in search.standing and not t.is_wild]
    steps = [{"change": "The set before", **_figures(at)}]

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


def trial_line(search: LocalSearch) -> str:
    """Of the trial that has just ended, for those who watch."""
    trial, count = search.trials[-1], len(search.trials)
    source = f"from {trial.parent + 1}" if trial.parent >= 0 else "from the set before"
    line = (
        f"candidate {count} of at most {search.space.settings.trials}, {source}. "
        f"{_described(search.space, search.at(trial.parent), trial)}. "
        "Luck {luck_share:.1%}, {bingos_per_player:.2f} bingos a player"
    )
    best = (f"; the best so far is {number + 1}" for number in search.ranking()[:1])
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


def _alternatives(search: LocalSearch, winner: int) -> list[Document]:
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


def rules_lines(document: Document) -> list[str]:
    """What the players of this set must do differently."""
    lines = []
    if document["blanks"] == DEALT:
        lines.append(
            "Before the first draw, give each player one blank. Each then draws six tiles."
        )
    if penalty := document["blank_penalty"]:
        lines.append(
            f"The bonus for playing seven tiles is {penalty:g} less for each blank in them."
        )
    return lines


def verdict(document: Document) -> list[str]:
    """What a reader of this summary must know, as sentences."""
    before, after = document["before"], document["after"]
    lines = [
        *gone_wrong(game_warnings(after, before["turns"])),
        f"The luck of single tiles goes from {before['luck_share']:.1%} to "
        f"{after['luck_share']:.1%} of the spread's variance, in {after['games']:,} fresh games.",
        *rules_lines(document),
        players_line(after),
        game_line(after),
    ]
    missed = []
    for key, limit in document["limits"].items():
        (name, style), side = LIMITS[key], "least" if "least" in limit else "most"
        if not limit["kept"]:
            missed.append(
                f"{name} are {limit['after']:{style}}, not at {side} {limit[side]:{style}}"
            )
    if missed:
        lines.append(f"No set that was tried keeps every limit. In this one, {'; '.join(missed)}.")
    else:
        lines.append("It keeps the limits on bingos, exchanges, stuck games and the better player.")
    if document["stop_reason"] == "time":
        lines.append(
            f"The search ran out of time after {document['trials']} candidates, so these figures "
            "are rough. `simctl resume` goes on with it."
        )
    return lines
