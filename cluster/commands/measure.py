"""Commands that play games under fixed values."""

import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from cluster.commands import options as o
from cluster.terminal import print_json, print_table, say
from sim.errors import InputError

Contender = Annotated[str, Argument(help="A leave file, learn, or none.")]

log = logging.getLogger(__name__)


def evaluate(
    games: o.Games = 100_000,
    objective: o.Objective = "win",
    endgame_depth: Annotated[
        int, Option(min=0, max=6, help="Search this many turns once the bag is empty.")
    ] = 0,
    save_games: Annotated[
        Path | None, Option(metavar="DIR", help="Write the first games there as GCG.")
    ] = None,
    sample: Annotated[int, Option(min=1, help="How many games to save.")] = 10,
    lexicon: o.Lexicon = None,
    tiles: o.Tiles = None,
    board: o.Board = None,
    bingo_bonus: o.BingoBonus = 50,
    values: o.Values = "standard",
    leaves: o.Leaves = "learn",
    seed: o.Seed = 0,
    workers: o.Workers = None,
    address: o.Address = None,
    max_wait: o.MaxWait = o.MAX_WAIT,
    json: o.Json = False,
) -> None:
    """Measure each tile's bid under fixed values."""
    from analysis.settings import Settings
    from cluster import measurements
    from sim.game import load_game

    goal = Settings.checked({"objective": objective}).objective
    game = load_game(lexicon, tiles, board, bingo_bonus, values, leaves)
    workforce, paths = o.workforce(workers, address, max_wait), []
    if save_games:
        paths = [save_games / f"game-{n + 1:04}.gcg" for n in range(min(sample, games))]
        _make_room(paths)
    document = measurements.evaluate(game, workforce, games, seed, goal, endgame_depth, paths)
    if json:
        print_json(document)
    else:
        _print_evaluation(document)


def _make_room(paths: list[Path]) -> None:
    """Refuse now what would fail, or lose a file, after the games."""
    for path in paths:
        if path.exists():
            raise InputError(f"{path} already exists")
    try:
        paths[0].parent.mkdir(parents=True, exist_ok=True)
        paths[0].touch()
        paths[0].unlink()
    except OSError as error:
        raise InputError(f"{paths[0]}: {str(error.strerror).lower()}") from None


def _print_evaluation(document: dict[str, Any]) -> None:
    rows = (
        (
            letter,
            f"{tile['value']:g}",
            f"{tile['bid']:+.2f} ± {tile['bid_se']:.2f}",
            f"{tile['bid_spread']:+.2f} ± {tile['bid_spread_se']:.2f}",
            f"{tile['drawn_by_winner']:.3f}",
            f"{tile['drawn_by_loser']:.3f}",
        )
        for letter, tile in document["tiles"].items()
    )
    print_table(("tile", "value", "bid", "bid by spread", "winner drew", "loser drew"), rows)
    say(
        "",
        "{games:,} games: error {error:.2f}, mean score {mean_score:.1f}, "
        "{bingos_per_player:.2f} bingos a player, first player wins "
        "{first_player_win_rate:.1%}.".format(**document),
        "Luck: the tiles drawn explain {luck_share:.1%} of the spread's variance "
        "(its deviation is {spread_sd:.1f}).".format(**document),
        "Skill: with leaves a player wins {skill_win_rate:.1%} against one without.".format(
            **document
        ),
    )


def leaves(
    out: Annotated[Path, Option(help="The table to write: .klv2 or .csv.")],
    games: Annotated[int, Option(min=1, help="About how many games to learn from.")] = 300_000,
    lexicon: o.Lexicon = None,
    tiles: o.Tiles = None,
    board: o.Board = None,
    bingo_bonus: o.BingoBonus = 50,
    values: o.Values = "standard",
    seed: o.Seed = 0,
    workers: o.Workers = None,
    address: o.Address = None,
    max_wait: o.MaxWait = o.MAX_WAIT,
    json: o.Json = False,
) -> None:
    """Learn a leave table from nothing."""
    from cluster import measurements
    from sim.cache import write_atomically
    from sim.formats.leaves import WRITABLE, leaves_bytes
    from sim.game import LEARN, load_game

    if out.suffix.lower() not in WRITABLE:
        raise InputError(f"{out}: a leave table is written as {' or '.join(WRITABLE)}")
    game = load_game(lexicon, tiles, board, bingo_bonus, values, LEARN)
    workforce = o.workforce(workers, address, max_wait)
    _make_room([out])
    table, played = measurements.learn_leaves(game, workforce, games, seed)
    write_atomically(out, leaves_bytes(table, game.rules.tiles, out.suffix))
    if json:
        print_json({"file": str(out), "games": played})
    else:
        say(f"Wrote {out}, learned from {played:,} games.")


def match(
    leaves_a: Contender,
    leaves_b: Contender,
    games: o.Games = 100_000,
    lexicon: o.Lexicon = None,
    tiles: o.Tiles = None,
    board: o.Board = None,
    bingo_bonus: o.BingoBonus = 50,
    values: o.Values = "standard",
    seed: o.Seed = 0,
    workers: o.Workers = None,
    address: o.Address = None,
    max_wait: o.MaxWait = o.MAX_WAIT,
    json: o.Json = False,
) -> None:
    """Play paired games between two leave tables: the same deal, seats swapped."""
    from cluster import measurements
    from sim.game import LEARN, load_game, load_leaves

    game = load_game(lexicon, tiles, board, bingo_bonus, values, LEARN)
    first, second = (load_leaves(source, game.rules.tiles) for source in (leaves_a, leaves_b))
    workforce = o.workforce(workers, address, max_wait)
    document = measurements.match(game, workforce, first, second, games, seed)
    if json:
        print_json(document)
    else:
        rate = "{win_rate:.2%} ± {win_rate_se:.2%} of {games:,} games".format(**document)
        say(f"{leaves_a} wins {rate} against {leaves_b}.")


def bench(
    games: o.Games = 10_000,
    lexicon: o.Lexicon = None,
    tiles: o.Tiles = None,
    board: o.Board = None,
    bingo_bonus: o.BingoBonus = 50,
    values: o.Values = "standard",
    leaves: o.Leaves = "none",
    seed: o.Seed = 0,
    json: o.Json = False,
) -> None:
    """Time one core on the path that actors run, with every tally on."""
    from cluster.local import benchmark
    from sim.game import load_game

    document = benchmark(load_game(lexicon, tiles, board, bingo_bonus, values, leaves), games, seed)
    if json:
        print_json(document)
    else:
        say(
            "{games:,} games, {games_per_second:,.0f} games/s, signature {signature}".format(
                **document
            )
        )
