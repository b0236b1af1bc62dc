"""Playing games under fixed values."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Unpack

from analysis import defaults
from analysis.options import game as o
from analysis.options.declaration import Option, public
from cluster.api.results import EvaluationResult, MatchResult, Result
from cluster.console import signals
from sim.defaults import LEARN, NONE, PLAYER
from sim.errors import InputError

_GAMES = 100_000  # the rarest tile's bid is then known to about a third of a point
_BENCH_GAMES = 10_000
_Games = Annotated[int | None, o.games_option(_GAMES)]
_Side = Annotated[
    o.NameOrFile | None,
    Option("A leave file, learn, or none.", default_text="learn, with --players"),
]


class BenchOptions(o.PlayerOptions, o.Seeded):
    pass


class MatchOptions(o.VocabularyOptions, o.Seeded, o.WorkOptions):
    pass


@public
def evaluate(
    *,
    games: _Games = None,
    objective: Annotated[
        str | None,
        Option(
            "What a lucky tile raises: win or spread.", default_text="win; spread with --records"
        ),
    ] = None,
    endgame_depth: Annotated[
        int, Option("Search this many turns once the bag is empty.", least=0, most=6)
    ] = 0,
    save_games: Annotated[
        o.File | None, Option("Write the first games there as GCG.", metavar="DIR")
    ] = None,
    sample: Annotated[int, Option("How many games to save as GCG.", least=1)] = 10,
    save_data: Annotated[
        o.File | None, Option("Write every game and draw there as Parquet.", metavar="DIR")
    ] = None,
    records: Annotated[
        o.Files | None,
        Option("Use these .gcg files or folders instead of self-play. Repeatable.", metavar="PATH"),
    ] = None,
    report: Annotated[
        o.File | None,
        Option("With --records: a page that sets self-play beside them.", metavar="FILE.html"),
    ] = None,
    hidden_racks: o.HiddenRacks = False,
    leaves: o.Leaves = LEARN,
    **options: Unpack[o.PlayOptions],
) -> EvaluationResult:
    """Measure each tile's bid under fixed values, in self-play or in real games."""
    from analysis.options.run import Settings, player_named
    from analysis.play.evaluation import Evaluation
    from cluster.queries import games as measure
    from cluster.store.outputs import make_room
    from cluster.store.parquet import data_paths, read_data

    goal = None if objective is None else Settings.checked({"objective": objective}).objective
    if records is not None:
        from cluster.queries.record_bids import evaluate_records

        if save_games or save_data or endgame_depth:
            raise InputError("--records takes no --save-games, --save-data or --endgame-depth")
        usual = o.games_of(None, _GAMES, player_named(options["player"])) if report else None
        terms = games or usual, goal, hidden_racks, leaves, o.path_of(report)
        return evaluate_records(records, *terms, options)
    if report or hidden_racks:
        raise InputError("--report and --hidden-racks go with --records")
    game = o.played_game_of(options, leaves)
    games = o.games_of(games, _GAMES, game.player)
    experiment = Evaluation(game, games, options["seed"], goal or defaults.OBJECTIVE, endgame_depth)
    placement, data, saved = o.placement_of(options), o.path_of(save_data), []
    if save_games is not None:
        saved = [Path(save_games, f"game-{n + 1:04}.gcg") for n in range(min(sample, games))]
    make_room([*saved, *(data_paths(data).values() if data else ())])
    with signals.outliving_terminal(bool(saved or data)):
        state = measure.evaluate(experiment, placement, saved, data)
    rows = functools.partial(measure.rows_again, experiment, state)
    if data:
        rows = functools.partial(read_data, data.absolute())
    return EvaluationResult(experiment.document(state), experiment.measured(state).outcomes, rows)


@public
def leaves(
    *,
    out: Annotated[o.File, Option("The table to write: .klv2 or .csv.")],
    games: Annotated[int, Option("About how many games to learn from.", least=1)] = 300_000,
    **options: Unpack[o.PlayOptions],
) -> Result:
    """Learn a leave table from nothing."""
    from analysis.measure.figures import who_plays
    from cluster.queries import games as measure
    from cluster.store.outputs import make_room, write_new
    from sim.formats.leaves import WRITABLE, leaves_bytes

    path = Path(out)
    if path.suffix.lower() not in WRITABLE:
        raise InputError(f"{path}: a leave table is written as {' or '.join(WRITABLE)}")
    game, placement = o.played_game_of(options, LEARN), o.placement_of(options)
    make_room([path])
    with signals.outliving_terminal():
        table, played = measure.learn_leaves(game, placement, games, options["seed"])
        write_new(path, leaves_bytes(table, game.rules.tiles, path.suffix))
    return Result({"file": str(path), "games": played} | who_plays(game))


@public
def match(
    leaves_a: _Side = None,
    leaves_b: _Side = None,
    *,
    players: Annotated[
        str | Sequence[str] | None,
        Option("Two kinds of player, as in strong,static.", metavar="A,B", panel=o.PLAYERS),
    ] = None,
    games: _Games = None,
    **options: Unpack[MatchOptions],
) -> MatchResult:
    """Play paired games between two players or leave tables: the same deal, seats swapped."""
    from analysis.measure.figures import who_plays
    from cluster.queries import games as measure
    from sim.game import load_leaves
    from sim.lexicon.vocabulary import PEOPLE

    if (leaves_a is None) != (leaves_b is None) or (players is None and leaves_a is None):
        raise InputError("give two leave tables, or --players A,B, or both")
    names, game = _two_players(players), o.game_of(options, LEARN)
    tables = o.text_of(leaves_a or LEARN), o.text_of(leaves_b or LEARN)
    # Against a player who knows every word, the vocabulary is the other's alone.
    limited = set(PEOPLE) & set(names) or names
    first, second = (
        replace(game, leaves=load_leaves(table, game.rules.tiles)).played_by(
            name, o.file_of(options["vocabulary"]) if name in limited else None
        )
        for name, table in zip(names, tables, strict=True)
    )
    games, placement = o.games_of(games, _GAMES, *names), o.placement_of(options)
    document = measure.match((first, second), games, options["seed"], placement)
    known = [who_plays(side)["vocabulary"] for side in (first, second)]
    document |= {"players": names, "vocabularies": known, "lexicon": game.lexicon.name}
    return MatchResult(document, tables)


def _two_players(given: str | Sequence[str] | None) -> list[str]:
    from analysis.options.run import player_named

    names = given.split(",") if isinstance(given, str) else [PLAYER] * 2 if given is None else given
    if len(names) != 2:
        raise InputError("--players takes two names, as in strong,static")
    return list(map(player_named, names))


@public
def bench(
    *,
    games: Annotated[int | None, o.games_option(_BENCH_GAMES)] = None,
    leaves: o.Leaves = NONE,
    plain: Annotated[
        bool, Option("Search for the games' own moves alone, as a match does.")
    ] = False,
    **options: Unpack[BenchOptions],
) -> Result:
    """Time one core on the path that actors run, with every tally on."""
    from analysis.measure.figures import who_plays
    from cluster.queries.games import benchmark

    game = o.played_game_of(options, leaves)
    games = o.games_of(games, _BENCH_GAMES, game.player)
    return Result(benchmark(game, games, options["seed"], plain) | who_plays(game))
