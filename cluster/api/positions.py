"""Studying one position, and checking game records."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from cluster.api import options as o
from cluster.api.declaration import Option, public
from cluster.api.results import MovesResult, ReplayResult, Result
from sim.defaults import NONE, STANDARD_VALUES
from sim.errors import InputError

if TYPE_CHECKING:
    from sim.game import Game
    from sim.rules.position import Position

_SCOPE = "The scope"
_MOST_ROLLOUTS, _MOST_PLIES = 1_000_000, 100
_Position = Annotated[o.NameOrFile, Option("A CGP string, or a .gcg file.")]


class PositionOptions(o.GameOptions, total=False):
    turn: o.Turn
    rack: Annotated[str | None, Option("The mover's rack, with ? for a blank.")]


class MovesOptions(PositionOptions, o.Seeded):
    pass


class PreendgameOptions(PositionOptions, o.WorkOptions):
    pass


def _position(source: o.NameOrFile, game: "Game", options: PositionOptions) -> "Position":
    from sim.records.replay import load_position

    return load_position(str(source), game.rules, game.values, options["turn"], options["rack"])


@public
def moves(
    position: _Position,
    *,
    top: Annotated[int, Option("How many to list; 0 is all.", least=0)] = 10,
    simulate: Annotated[
        int | None,
        Option("Weigh each listed move by so many rollouts.", least=1, most=_MOST_ROLLOUTS),
    ] = None,
    plies: Annotated[
        int | None,
        Option(
            "The turns that a rollout plays after the move.",
            least=1,
            most=_MOST_PLIES,
            default_text="2, and late in a game all",
        ),
    ] = None,
    leaves: o.Leaves = NONE,
    **options: Unpack[MovesOptions],
) -> MovesResult:
    """Rank a position's moves by score plus leave, or by simulation."""
    from analysis.positions import ranked_moves

    if plies and not simulate:
        raise InputError("--plies goes with --simulate")
    game = o.game_of(options, leaves)
    start, table = _position(position, game, options), game.leaves
    if table is None:
        from cluster.measure import leaves_of

        table = leaves_of(game)
    if not simulate:
        return MovesResult({"moves": ranked_moves(game, start, table, top or None)})
    from analysis.simulation import simulated_moves
    from cluster.measure import learned_outlook

    terms = learned_outlook(game, table), top or None, simulate, plies, options["seed"]
    return MovesResult(simulated_moves(game, start, table, *terms))


@public
def endgame(
    position: _Position,
    *,
    outcome: Annotated[bool, Option("Find only win, tie or loss, which is faster.")] = False,
    max_time: o.MaxTime = None,
    **options: Unpack[PositionOptions],
) -> Result:
    """Solve a position with the bag empty."""
    from analysis.positions import solved_endgame

    game, seconds = o.game_of(options), o.seconds_of(max_time) or math.inf
    return Result(solved_endgame(game, _position(position, game, options), seconds, outcome))


@public
def preendgame(
    position: _Position,
    *,
    racks: Annotated[
        str | None,
        Option(
            "What the opponent thinks the mover may hold: A,B.",
            default_text="the actual rack",
            panel=_SCOPE,
        ),
    ] = None,
    opponent_racks: Annotated[
        str | None, Option("What she may hold: A,B.", default_text="any", panel=_SCOPE)
    ] = None,
    moves: Annotated[
        str | None,
        Option('The mover\'s options: "8K DITZ,H11 DITZ".', default_text="all", panel=_SCOPE),
    ] = None,
    max_time: o.MaxTime = None,
    **options: Unpack[PreendgameOptions],
) -> MovesResult:
    """Find equilibrium play, bluffs included, with one or two tiles in the bag."""
    from analysis.preendgame.scope import assumptions, deals, parse_scope
    from analysis.preendgame.tree import Tree
    from cluster.execution.endgames import solve_preendgame
    from sim.search.engine import engine_for

    game, seconds, placement = o.game_of(options), o.seconds_of(max_time), o.placement_of(options)
    start = _position(position, game, options)
    scope = parse_scope(start, game.rules, racks, opponent_racks, moves)
    tree = Tree(engine_for(game), start, scope.moves)
    document = solve_preendgame(game, tree, deals(tree, scope), placement, seconds)
    return MovesResult(document | {"assumptions": assumptions(start, scope, game.rules.tiles)})


@public
def replay(
    files: Annotated[
        list[Path] | Sequence[o.File] | o.File, Option("Game records.", metavar="FILE.gcg...")
    ],
    *,
    turn: o.Turn = None,
    **options: Unpack[o.ScoringOptions],
) -> ReplayResult:
    """Check the scores in game records, and score them again under --values."""
    from analysis.records import checked_record
    from sim.formats.values import load_values

    rules, source = o.rules_of(options), str(options["values"])
    values = None if source == STANDARD_VALUES else load_values(source, rules.tiles)
    paths = map(Path, [files] if isinstance(files, o.File) else files)
    return ReplayResult({"games": [checked_record(path, rules, values, turn) for path in paths]})
