"""Studying one position."""

import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from cluster.api import options as o
from cluster.api.declaration import Option, public
from cluster.api.results import MovesResult, Result
from sim.defaults import NONE
from sim.errors import IllegalError, InputError

if TYPE_CHECKING:
    from sim.game import Game
    from sim.rules.position import Position

_SCOPE = "The scope"
_MOST_ROLLOUTS, _MOST_PLIES = 1_000_000, 100
_Position = Annotated[o.NameOrFile, Option("A CGP string, or a .gcg file.")]

log = logging.getLogger(__name__)


class PositionOptions(o.GameOptions, total=False):
    turn: o.Turn
    rack: Annotated[str | None, Option("The mover's rack, with ? for a blank.")]


class MovesOptions(PositionOptions, o.Seeded):
    pass


class PreendgameOptions(PositionOptions, o.WorkOptions):
    pass


def _opened(
    given: o.NameOrFile, options: PositionOptions, leaves: o.NameOrFile = NONE
) -> tuple["Game", "Position"]:
    """Under the rules and values that it states, where no option says otherwise."""
    from cluster.api.stated import check_lexicon, following
    from sim.formats.cgp import cgp_rules
    from sim.formats.gcg import gcg_rules, parse_gcg
    from sim.formats.text import read_text
    from sim.records.positions import is_record, load_position

    source = str(given)
    text = read_text(Path(source)) if is_record(source) else None
    stated = cgp_rules(source) if text is None else gcg_rules(text)
    game = o.game_of(following(options, stated, "CGP" if text is None else source), leaves)
    check_lexicon(stated, game)
    if text is not None and options["values"] is None:
        own = parse_gcg(text, Path(source), game.rules.tiles).values
        game = replace(game, values=own or game.values)
    return game, load_position(source, game.rules, game.values, options["turn"], options["rack"])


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
    from sim.records.positions import lack_of

    if plies and not simulate:
        raise InputError("--plies goes with --simulate")
    game, start = _opened(position, options, leaves)
    if lack := lack_of(start, game.rules.tiles):
        if simulate:
            raise IllegalError(f"{lack}: rollouts need all of it")
        log.warning(f"{lack}: the other tiles may allow better moves")
    if (table := game.leaves) is None:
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

    seconds = o.seconds_of(max_time) or math.inf
    return Result(solved_endgame(*_opened(position, options), seconds, outcome))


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

    seconds, placement = o.seconds_of(max_time), o.placement_of(options)
    game, start = _opened(position, options)
    scope = parse_scope(start, game.rules, racks, opponent_racks, moves)
    tree = Tree(engine_for(game), start, scope.moves)
    document = solve_preendgame(game, tree, deals(tree, scope), placement, seconds)
    return MovesResult(document | {"assumptions": assumptions(start, scope, game.rules.tiles)})
