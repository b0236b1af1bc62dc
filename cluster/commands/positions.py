"""Commands that study one position."""

import math
from typing import Annotated, Any

from typer import Option

from cluster.commands import options as o
from cluster.terminal import print_json, print_table, say

_SCOPE = "The scope"


def moves(
    position: o.Position,
    top: Annotated[int, Option(min=0, help="How many to list; 0 is all.")] = 10,
    turn: o.Turn = None,
    rack: o.Rack = None,
    lexicon: o.Lexicon = None,
    tiles: o.Tiles = None,
    board: o.Board = None,
    bingo_bonus: o.BingoBonus = 50,
    values: o.Values = "standard",
    leaves: o.Leaves = "none",
    json: o.Json = False,
) -> None:
    """Rank a position's moves by score plus leave."""
    from sim.game import load_game
    from sim.rules.position import move_text
    from sim.rules.replay import load_position
    from sim.rules.ruleset import points
    from sim.search.engine import engine_for

    game = load_game(lexicon, tiles, board, bingo_bonus, values, leaves)
    start = load_position(position, game.rules, game.values, turn, rack)
    table = game.leaves
    if table is None:
        from cluster.local import leaves_of

        table = leaves_of(game)
    rows = [
        {
            "kind": ranked.move.kind,
            "text": move_text(ranked.move, start.board, game.rules.tiles),
            "score": points(ranked.score),
            "equity": points(ranked.equity),
        }
        for ranked in engine_for(game).moves(start, table)[: top or None]
    ]
    if json:
        print_json({"moves": rows})
    else:
        cells = ((str(row["text"]), f"{row['score']}", f"{row['equity']:.3f}") for row in rows)
        print_table(("move", "score", "equity"), cells)


def endgame(
    position: o.Position,
    outcome: Annotated[
        bool, Option("--outcome", help="Find only win, tie or loss, which is faster.")
    ] = False,
    max_time: o.MaxTime = None,
    turn: o.Turn = None,
    rack: o.Rack = None,
    lexicon: o.Lexicon = None,
    tiles: o.Tiles = None,
    board: o.Board = None,
    bingo_bonus: o.BingoBonus = 50,
    values: o.Values = "standard",
    json: o.Json = False,
) -> None:
    """Solve a position with the bag empty."""
    from sim.endgame.solver import Solver, endgame_position, line_text
    from sim.game import load_game
    from sim.rules.replay import load_position
    from sim.rules.ruleset import points
    from sim.search.engine import engine_for

    game, seconds = load_game(lexicon, tiles, board, bingo_bonus, values), o.seconds(max_time)
    start = load_position(position, game.rules, game.values, turn, rack)
    start = endgame_position(start, game.rules.tiles)
    solution = Solver(engine_for(game)).solve(start, seconds or math.inf, outcome)
    bounds = [
        None if bound is None else points(bound) for bound in (solution.lower, solution.upper)
    ]
    document = {
        "value": points(solution.value),
        "exact": solution.is_exact,
        "line": line_text(solution, start, game.rules.tiles),
        "bounds": bounds,
        "outcome": {1: "win", 0: "tie", -1: "loss", None: None}[solution.outcome],
        "scores": [points(score) for score in solution.scores],
    }
    if json:
        print_json(document)
    else:
        _print_endgame(document)


def _print_endgame(document: dict[str, Any]) -> None:
    for number, text in enumerate(document["line"], 1):
        say(f"{number:>2}. {text}")
    say("This line ends {} to {}.".format(*document["scores"]))
    if document["exact"]:
        say(f"Exact: the mover's spread changes by {document['value']:+}.")
    else:
        low, high = ("unknown" if bound is None else f"{bound:+}" for bound in document["bounds"])
        say(f"Not exact: about {document['value']:+}; lower bound {low}, upper bound {high}.")
    if document["outcome"]:
        say(f"With best play the mover's result is a {document['outcome']}.")


def preendgame(
    position: o.Position,
    racks: Annotated[
        str | None,
        Option(
            help="What the opponent thinks the mover may hold: A,B.",
            show_default="the actual rack",
            rich_help_panel=_SCOPE,
        ),
    ] = None,
    opponent_racks: Annotated[
        str | None,
        Option(help="What she may hold: A,B.", show_default="any", rich_help_panel=_SCOPE),
    ] = None,
    moves: Annotated[
        str | None,
        Option(
            help='The mover\'s options: "8K DITZ,H11 DITZ".',
            show_default="all",
            rich_help_panel=_SCOPE,
        ),
    ] = None,
    max_time: o.MaxTime = None,
    turn: o.Turn = None,
    rack: o.Rack = None,
    lexicon: o.Lexicon = None,
    tiles: o.Tiles = None,
    board: o.Board = None,
    bingo_bonus: o.BingoBonus = 50,
    values: o.Values = "standard",
    workers: o.Workers = None,
    address: o.Address = None,
    max_wait: o.MaxWait = o.MAX_WAIT,
    json: o.Json = False,
) -> None:
    """Find equilibrium play, bluffs included, with one or two tiles in the bag."""
    from analysis.preendgame.scope import assumptions, deals, parse_scope
    from analysis.preendgame.tree import Tree
    from cluster.endgames import solve_preendgame
    from sim.game import load_game
    from sim.rules.replay import load_position
    from sim.search.engine import engine_for

    game, seconds = load_game(lexicon, tiles, board, bingo_bonus, values), o.seconds(max_time)
    workforce = o.workforce(workers, address, max_wait)
    start = load_position(position, game.rules, game.values, turn, rack)
    scope = parse_scope(start, game.rules, racks, opponent_racks, moves)
    tree = Tree(engine_for(game), start, scope.moves)
    document = solve_preendgame(game, tree, deals(tree, scope), workforce, seconds)
    document["assumptions"] = assumptions(start, scope, game.rules.tiles)
    if json:
        print_json(document)
    else:
        _print_preendgame(document)


def _mix(moves: list[dict[str, Any]]) -> str:
    texts = (" or ".join([move["text"], *move.get("same_as", ())]) for move in moves)
    return ", ".join(
        f"{text} {move['probability']:.1%}" for text, move in zip(texts, moves, strict=True)
    )


def _print_preendgame(document: dict[str, Any]) -> None:
    draws = ", ".join(
        f"{draw['tiles'] or 'none'} {draw['value']:+.3f}" for draw in document["draws"]
    )
    say(f"Play: {_mix(document['moves'])}")
    say(f"Value: {document['value']:+.4f} (wins less losses). By the tiles drawn: {draws}")
    proof = "exact"
    if not document["exact"]:
        proof = "NOT exact: {moves:,} moves and {replies:,} replies are undecided".format(
            **document["undecided"]
        )
    say(f"Exploitability: {document['exploitability']:.2g} ({proof})")
    if len(document["racks"]) > 1:
        say("", "The mover, by rack:")
        say(*(f"  {r['rack']} ({r['value']:+.3f}): {_mix(r['moves'])}" for r in document["racks"]))
    if document["replies"]:
        say("", "The opponent:")
        say(
            *(
                f"  after {r['after']}, with {r['rack']}: {_mix(r['moves'])}"
                for r in document["replies"]
            )
        )
    say("", "Lines that matter:")
    for line in document["lines"]:
        ending = " {} to {}".format(*line["scores"]) if line["scores"] else ""
        ending += "" if line["scores_exact"] else " (spread not proven)"
        ending += "" if line["in_equilibrium"] else " (she avoids this)"
        deal = "{rack} draws {draw} against {opponent_rack}".format(**line)
        say(f"  {deal}: {', '.join(line['moves'])}: {line['result']}{ending}")
    say("", "This assumes:", *(f"  {line}" for line in document["assumptions"]))
