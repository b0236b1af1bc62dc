"""Playing games under fixed values."""

import functools
from pathlib import Path
from typing import Annotated, Unpack

from analysis import defaults
from cluster import signals
from cluster.api import options as o
from cluster.api.declaration import Option, public
from cluster.api.results import EvaluationResult, MatchResult, Result
from sim.defaults import LEARN, NONE
from sim.errors import InputError

_GAMES = 100_000  # the rarest tile's bid is then known to about a third of a point
_Side = Annotated[o.NameOrFile, Option("A leave file, learn, or none.")]


class BenchOptions(o.GameOptions, o.Seeded):
    pass


@public
def evaluate(
    *,
    games: o.Games = _GAMES,
    objective: o.Objective = defaults.OBJECTIVE,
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
    leaves: o.Leaves = LEARN,
    **options: Unpack[o.PlayOptions],
) -> EvaluationResult:
    """Measure each tile's bid under fixed values."""
    from analysis.experiments.fixed import Evaluation
    from analysis.settings import Settings
    from cluster import measure
    from cluster.store.game_data import data_paths, read_data
    from cluster.store.outputs import make_room

    goal = Settings.checked({"objective": objective}).objective
    experiment = Evaluation(o.game_of(options, leaves), games, options["seed"], goal, endgame_depth)
    placement, data, records = o.placement_of(options), o.path_of(save_data), []
    if save_games is not None:
        records = [Path(save_games, f"game-{n + 1:04}.gcg") for n in range(min(sample, games))]
    make_room([*records, *(data_paths(data).values() if data else ())])
    with signals.outliving_terminal(bool(records or data)):
        state = measure.evaluate(experiment, placement, records, data)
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
    from cluster import measure
    from cluster.store.outputs import make_room, write_new
    from sim.formats.leaves import WRITABLE, leaves_bytes

    path = Path(out)
    if path.suffix.lower() not in WRITABLE:
        raise InputError(f"{path}: a leave table is written as {' or '.join(WRITABLE)}")
    game, placement = o.game_of(options, LEARN), o.placement_of(options)
    make_room([path])
    with signals.outliving_terminal():
        table, played = measure.learn_leaves(game, placement, games, options["seed"])
        write_new(path, leaves_bytes(table, game.rules.tiles, path.suffix))
    return Result({"file": str(path), "games": played})


@public
def match(
    leaves_a: _Side, leaves_b: _Side, *, games: o.Games = _GAMES, **options: Unpack[o.PlayOptions]
) -> MatchResult:
    """Play paired games between two leave tables: the same deal, seats swapped."""
    from analysis.experiments.fixed import Match
    from cluster.execution.driver import conduct
    from sim.game import load_leaves

    game, sides = o.game_of(options, LEARN), (str(leaves_a), str(leaves_b))
    first, second = (load_leaves(side, game.rules.tiles) for side in sides)
    experiment = Match(game, games, options["seed"], (first, second))
    return MatchResult(experiment.document(conduct(experiment, o.placement_of(options))), sides)


@public
def bench(
    *, games: o.Games = 10_000, leaves: o.Leaves = NONE, **options: Unpack[BenchOptions]
) -> Result:
    """Time one core on the path that actors run, with every tally on."""
    from cluster.measure import benchmark

    return Result(benchmark(o.game_of(options, leaves), games, options["seed"]))
