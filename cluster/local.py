"""The actors' work done in this process, for commands that start no Ray."""

import logging
import time
from typing import Any

from analysis.batches import Learner, warm_up_batch, warm_up_length
from analysis.bids import Measurement
from cluster import actor
from cluster.actor import Shared, Worker, engine_version
from cluster.jobs import game_tables
from sim.cache import Arrays, cached, digest
from sim.formats.leaves import LeaveTable
from sim.game import Game
from sim.selfplay.shard import Conditions, Players, Table, no_worths
from sim.selfplay.tally import Tally

_SHARD_GAMES = 1000

log = logging.getLogger(__name__)


def leaves_of(game: Game) -> LeaveTable:
    """The game's leave table. One that has to be learned is kept in the cache."""
    if game.leaves is not None:
        return game.leaves

    def learn() -> Arrays:
        log.info("Learning leaves for this game (once)")
        setup, worker, tiles = game_tables(game), Worker(), game.rules.tiles
        learner = Learner.untrained(tiles.kinds)
        for step in range(warm_up_length(None)):
            batch = warm_up_batch(learner, step, game.values, 0, None, None)
            players = Players(*actor.expand(worker, setup, learner.model))
            table = Table(worker.engine(setup), batch.conditions, players)
            tally, samples = table.play(range(batch.games), sampling=True)
            fitted = actor.fit(worker, setup, learner.model, samples, batch.forgetting)
            learner = learner.taught(Measurement(tally, tiles), fitted)
        return {"table": actor.expand(worker, setup, learner.model)[0]}

    key = digest(engine_version(), repr((game.rules, game.values)), game.lexicon.digest)
    return cached("learned", key, learn)["table"]


def benchmark(game: Game, games: int, seed: int = 0) -> dict[str, Any]:
    """Tallies, ghost draws, second endings and leave samples are all on the clock."""
    setup, worker = game_tables(game), Worker()
    tables: Arrays = {"leaves": leaves_of(game), "worths": no_worths(game.rules.tiles.kinds)}
    args = actor.play, setup, Shared.of(tables, game.rules), Conditions(game.values, seed, "bench")
    worker.run(*args, range(1), True)  # compiles or loads the kernels
    total, began = Tally(), time.perf_counter()
    for start in range(0, games, _SHARD_GAMES):
        total += worker.run(*args, range(start, min(start + _SHARD_GAMES, games)), True)[0]
    rate = games / (time.perf_counter() - began)
    return {"games": games, "games_per_second": rate, "signature": f"{total.signature:016x}"}
