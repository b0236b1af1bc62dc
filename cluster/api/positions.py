"""Studying one position."""

import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from analysis.options import game as o
from analysis.options.declaration import Option, public
from cluster.api.results import MovesResult, PositionResult
from sim.defaults import LEARN, NONE
from sim.errors import IllegalError, InputError

if TYPE_CHECKING:
    from analysis.positions.moves import OpenedPosition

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
) -> "OpenedPosition":
    """Under the rules, values and words that it states, where no option says otherwise."""
    from analysis.positions.moves import OpenedPosition
    from analysis.records.opening import check_lexicon, following, with_own_lexicon
    from cluster.queries.record_files import RecordFiles
    from sim.formats.cgp import cgp_rules
    from sim.records.positions import is_record, recorded_position, written_position

    source, turn, rack = str(given), options["turn"], options["rack"]
    is_given = options["lexicon"] is not None
    if is_record(source):
        opened = RecordFiles(source, options).open(Path(source))
        record, stated = opened.record, opened.stated
        position = recorded_position(record, opened.rules, opened.values, turn, rack)
        game = o.game_of(with_own_lexicon(opened.options, stated, source), leaves, stated)
        check_lexicon(stated, game, source, is_given)
        return OpenedPosition(
            replace(game, values=opened.values), position, *record.next_turn(turn)
        )
    if turn is not None:
        raise InputError("--turn goes with a .gcg file")
    options, stated = following(options, cgp_rules(source), "CGP")
    if stated.lexicon:
        options = with_own_lexicon(options, stated, "the position")
    game = o.game_of(options, leaves)
    check_lexicon(stated, game, "the position", is_given)
    return OpenedPosition(game, written_position(source, game.rules, rack))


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
    leaves: o.Leaves = LEARN,
    **options: Unpack[MovesOptions],
) -> MovesResult:
    """Rank a position's moves by score plus leave, or by simulation."""
    from analysis.positions.moves import ranked_moves
    from cluster.queries.learned import learned_outlook, leaves_of
    from sim.formats.leaves import no_leaves
    from sim.records.positions import lack_of

    if plies and not simulate:
        raise InputError("--plies goes with --simulate")
    studied = _opened(position, options, leaves)
    game, start = studied.game, studied.position
    if lack := lack_of(start, game.rules.tiles):
        if simulate:
            raise IllegalError(f"{lack}: rollouts need all of it")
        log.warning(f"{lack}: the other tiles may allow better moves")
    if not simulate:  # with the bag empty, no table has a say
        table = leaves_of(game) if start.bag_size(game.rules.tiles) else no_leaves(game.rules.tiles)
        document = {"moves": ranked_moves(game, start, table, top or None)}
    else:
        from analysis.positions.simulation import simulated_moves

        table = leaves_of(game)
        terms = learned_outlook(game, table), top or None, simulate, plies, options["seed"]
        document = simulated_moves(game, start, table, *terms)
    return MovesResult(studied.document() | document, studied.diagram())


@public
def endgame(
    position: _Position,
    *,
    outcome: Annotated[bool, Option("Find only win, tie or loss, which is faster.")] = False,
    max_time: o.MaxTime = None,
    **options: Unpack[PositionOptions],
) -> PositionResult:
    """Solve a position with the bag empty."""
    from analysis.positions.moves import solved_endgame

    seconds = o.seconds_of(max_time) or math.inf
    studied = _opened(position, options)
    document = solved_endgame(studied.game, studied.position, seconds, outcome)
    return PositionResult(document | {"lexicon": studied.game.lexicon.name}, studied.diagram())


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
    studied = _opened(position, options)
    game, start = studied.game, studied.position
    scope = parse_scope(start, game.rules, racks, opponent_racks, moves)
    tree = Tree(engine_for(game), start, scope.moves)
    document = solve_preendgame(game, tree, deals(tree, scope), placement, seconds)
    document["assumptions"] = assumptions(start, scope, game.rules.tiles)
    return MovesResult(document | {"lexicon": game.lexicon.name}, studied.diagram())
