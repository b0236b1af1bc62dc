"""Games under fixed values: `evaluate`, `leaves`, `match` and `bench`."""

import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace

import polars as pl

from analysis.measure.game_rows import FRAMES
from analysis.measure.health import refuse_no_game
from analysis.measure.results import Evaluated, Vocabulary, WhoPlays, who_plays
from analysis.measure.skill import PairResult, pair_result
from analysis.options import commands
from analysis.options.game import GameOptions
from analysis.options.loading import load_game
from analysis.options.run import GAMES, SMOOTHED_GAMES, SMOOTHED_MATCH_GAMES
from analysis.options.stamp import Stamp
from analysis.play.batches import Batch, match_batch
from analysis.play.evaluation import (
    REPEATERS,
    Evaluation,
    EvaluationState,
    OneBatch,
    WinModelGames,
    fewer_if_slow,
)
from analysis.play.smoothing import can_smooth, smoothed
from analysis.play.warm_up import WarmUp
from cluster.console import signals
from cluster.console.progress import Progress
from cluster.execution.driver import Conductor, Driver, conduct
from cluster.execution.learning_key import learning_key
from cluster.execution.local import LocalExecutor
from cluster.execution.placement import Placement
from cluster.execution.warmed import conduct_evaluation, warmed_up
from cluster.queries.learned import leaves_of, win_model_for
from cluster.store.directory import json_file
from cluster.store.outputs import make_room, removed_on_failure, write_new
from cluster.store.parquet import EVALUATION, SavedRows, data_paths, read_data
from sim.defaults import PLAYER
from sim.errors import InputError
from sim.formats.gcg_header import gcg_header
from sim.formats.leaves import WRITABLE, leaves_bytes
from sim.game import Game
from sim.lexicon.vocabulary import PEOPLE
from sim.multisets import LeaveTable
from sim.players import kind_of
from sim.selfplay.shard import Conditions, Extras, ShardResult


class EvaluationSummary(Stamp, Evaluated):
    pass


class LearnedLeaves(Stamp, WhoPlays):
    file: str
    games: int


class PlayedMatch(Stamp, PairResult):
    games: int
    players: list[str]
    vocabularies: list[Vocabulary | None]
    lexicon: str
    board_size: int
    seats: int


class Benchmark(Stamp, WhoPlays):
    games: int
    games_per_second: float
    signature: str


def evaluate(
    options: commands.EvaluateOptions,
) -> tuple[EvaluationSummary, pl.DataFrame, Callable[[str], pl.DataFrame]]:
    """Also the sums behind the bids, and what gives a table of `FRAMES` by its name."""
    if options.report or options.hidden_racks:
        raise InputError("--report and --hidden-racks go with --records")
    game, placement, data = load_game(options), Placement.of(options), options.save_data
    refuse_no_game(game)
    if options.repeats and game.player not in REPEATERS:
        raise InputError(f"--repeats is for these players only: {', '.join(REPEATERS)}")
    (games, match_games), folder = _sizes(options, game), options.save_games
    saved = range(1, min(options.sample, games) + 1)
    records = [folder / f"game-{number:04}.gcg" for number in saved] if folder else []
    make_room([*records, *([*data_paths(data).values(), data / EVALUATION] if data else ())])
    extras = Extras(rows=data is not None, transcripts=len(records))
    goal, depth = options.objective, options.endgame_depth
    experiment = Evaluation(
        game, games, options.seed, goal, depth, extras, None, match_games, options.repeats
    )
    header = gcg_header(game.rules, game.values, game.lexicon.name, game.lexicon.digest)
    saving = SavedRows(data, game.rules) if data else contextlib.nullcontext()
    texts: list[str] = []
    with signals.outliving_terminal(bool(records or data)), saving as saved_rows:

        def save(shard: ShardResult) -> None:
            texts.extend(shard.transcripts)
            if saved_rows:
                saved_rows.add(shard)

        state = conduct_evaluation(experiment, placement, save)
        result: EvaluationSummary = {**options.stamp(), **experiment.result(state)}
        with removed_on_failure() as named:
            for path, text in zip(records, texts, strict=True):
                write_new(path, (header + text).encode(), named)
            if data and saved_rows:
                write_new(data / EVALUATION, json_file(result), named)
                saved_rows.write()
    rows = functools.partial(_rows_again, experiment, state)
    rows = functools.partial(read_data, data.absolute()) if data else rows
    return result, experiment.measured(state).outcomes, rows


def _sizes(options: commands.EvaluateOptions, game: Game) -> tuple[int, int | None]:
    """The games of self-play, and those of each unequal pair if they do not follow from that."""
    if options.games is None and options.objective == "win" and can_smooth(game):
        return SMOOTHED_GAMES, options.match_games or SMOOTHED_MATCH_GAMES
    return options.games or fewer_if_slow(GAMES, game), options.match_games


def _rows_again(experiment: Evaluation, state: EvaluationState, table: str) -> pl.DataFrame:
    """A game depends only on its number, so rows that were not saved are had by playing the same
    games again, here."""
    game, frames = experiment.game, []
    batch = replace(experiment, extras=Extras(rows=True)).batches(replace(state, tallies=()))[0]

    def keep(shard: ShardResult) -> None:
        assert shard.rows is not None
        frames.append(FRAMES[table](shard.rows, game.rules))

    conduct(OneBatch(game, batch), Placement(workers=0), keep)
    return pl.concat(frames)


def learn_leaves(options: commands.LeavesOptions) -> LearnedLeaves:
    if (path := options.out).suffix.lower() not in WRITABLE:
        raise InputError(f"{path}: a leave table is written as {' or '.join(WRITABLE)}")
    game, placement = load_game(options), Placement.of(options)
    refuse_no_game(game)
    make_room([path])
    with signals.outliving_terminal():
        state = conduct(warm_up := WarmUp(game, options.seed, options.games), placement)
        write_new(path, leaves_bytes(warm_up.tables(state)[0], game.rules.tiles, path.suffix))
    return {**options.stamp(), "file": str(path), "games": state.games, **who_plays(game)}


def match(options: commands.MatchOptions) -> PlayedMatch:
    """Paired games. A side that has no leaves learns them from her own games."""
    given, both = (options.leaves_a, options.leaves_b), GameOptions.within(options)
    if options.players and "player" in options.given:
        raise InputError("give --players A,B, or --player A for her against static, but not both")
    if given.count(None) == 1 or not (
        options.players or options.leaves_a or "player" in both.given
    ):
        raise InputError("give two leave tables, or --players A,B, or both")
    players = options.players or (options.player, PLAYER)
    # Against a player who knows every word, the vocabulary is the other's alone.
    limited = set(PEOPLE) & set(players) or players
    first, second = sides = [
        load_game(both.changed(player=player, leaves=leaves, vocabulary=known))
        for player, leaves in zip(players, given, strict=True)
        for known in [options.vocabulary if player in limited else None]
    ]
    names = first.player, second.player
    for side in sides:
        refuse_no_game(side)
    games, seed = options.games or fewer_if_slow(GAMES, *sides), options.seed
    with Conductor(Placement.of(options)) as conductor:
        learned: dict[str, LeaveTable] = {}
        for side in sides:
            if side.leaves is None and (key := learning_key(side)) not in learned:
                learned[key] = WarmUp(side, seed).tables(warmed_up(side, seed, conductor))[0]
        tables = [learned[learning_key(s)] if s.leaves is None else s.leaves for s in sides]
        terms = "match", first.values, seed, games, first.rules.seats, tables[0], tables[1]
        batch = match_batch(*terms, names, first.effort)
        programs = first.program, second.program
        batch = replace(batch, conditions=replace(batch.conditions, programs=programs))
        if second.words.digest != first.words.digest:
            batch = replace(batch, rival_words=second.words)
        for seat in [seat for seat in range(2) if kind_of(names[seat]).has_win_model][:1]:
            sample = WinModelGames(sides[seat], tables[seat])
            win_model = sample.measured(conductor.complete(sample)).win_model
            batch = replace(batch, conditions=replace(batch.conditions, win_model=win_model))
        tally = conductor.complete(OneBatch(first, batch))
    return {
        **options.stamp(),
        "games": tally.games,
        **pair_result(tally),
        "players": list(names),
        "vocabularies": [who_plays(side)["vocabulary"] for side in sides],
        "lexicon": first.lexicon.name,
        "board_size": first.rules.layout.height,
        "seats": first.rules.seats,
    }


def bench(options: commands.BenchOptions) -> Benchmark:
    """All that an actor does is on the clock."""
    game, executor = load_game(options.changed(leaves=options.leaves)), LocalExecutor()
    refuse_no_game(game)
    games = options.games or fewer_if_slow(commands.BENCH_GAMES, game)
    leaves = leaves_of(game)
    conditions = Conditions(
        *(game.values, options.seed, "bench"),
        players=(game.player, game.player),
        win_model=win_model_for(game, leaves),
        bids="plain" if options.plain else "reduced",
        effort=game.effort,
    )
    batch = smoothed(Batch("bench", conditions, games, leaves, extras=Extras(samples=True)), game)
    with Progress() as progress:
        driver = Driver(executor, progress)
        driver.complete(OneBatch(game, replace(batch, games=1)))  # compiles or loads the kernels
        executor.seconds = 0
        tally = driver.complete(OneBatch(game, batch))
    rate, signature = games / executor.seconds, f"{tally.signature:016x}"
    return {
        **options.stamp(),
        "games": games,
        "games_per_second": rate,
        "signature": signature,
        **who_plays(game),
    }
