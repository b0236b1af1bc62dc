"""`simctl replay`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit

from cluster.commands import options as o
from cluster.terminal import print_json, say


def replay(
    files: Annotated[list[Path], Argument(metavar="FILE.gcg...", help="Game records.")],
    turn: o.Turn = None,
    tiles: o.Tiles = None,
    board: o.Board = None,
    bingo_bonus: o.BingoBonus = 50,
    values: o.Values = "standard",
    json: o.Json = False,
) -> None:
    """Check the scores in game records, and score them again under --values."""
    from sim.formats.cgp import format_cgp
    from sim.formats.gcg import read_gcg
    from sim.formats.values import load_values
    from sim.game import load_rules
    from sim.rules.replay import replay
    from sim.rules.ruleset import points

    rules = load_rules(tiles, board, bingo_bonus)
    wanted = load_values(values, rules.tiles)
    games: list[dict[str, Any]] = []
    for path in files:
        record = read_gcg(path, rules.tiles)
        checked = rescored = replay(record, rules, record.values or rules.tiles.face_values)
        if values != "standard":
            rescored = replay(record, rules, wanted)
        # A record that agrees with --values throughout was played under them.
        mismatches = checked.mismatches if rescored.mismatches else []
        games.append(
            {
                "file": str(path),
                "players": record.names,
                "scores": [points(score) for score in rescored.scores],
                "mismatches": [
                    {
                        "line": m.line,
                        "what": m.what,
                        "recorded": points(m.recorded),
                        "computed": points(m.computed),
                    }
                    for m in mismatches
                ],
                "cgp": format_cgp(rescored.position(turn, path), rules),
            }
        )
    if json:
        print_json({"games": games})
    for game in () if json else games:
        say("{}: {} to {}".format(game["file"], *game["scores"]), f"  {game['cgp']}")
        for mismatch in game["mismatches"]:
            say(
                "  line {line}: the {what} is recorded as {recorded}, but is {computed}".format(
                    **mismatch
                )
            )
    if any(game["mismatches"] for game in games):
        raise Exit(1)
