"""Programs written against a release keep working."""

import json
import sys

import numba
import numpy as np
import pytest

from sim.jit import new_record
from tests import games
from tests.helpers import SMALL_GAME, python, simctl_json
from tests.released import fault_of, released_names


def test_every_released_name_takes_its_arguments_in_its_old_place():
    faults = {
        f"{module}.{name}": fault
        for module, names in released_names().items()
        for name, arguments in names.items()
        if (fault := fault_of(module, name, arguments))
    }
    assert not faults


def test_a_moved_module_is_the_same_module_and_other_names_stay_unknown():
    from cluster import runtime
    from sim.selfplay import shard

    assert runtime is sys.modules["cluster.execution.runtime"]
    assert not hasattr(shard, "Chair")


def test_the_product_uses_no_old_name():
    script = """
import importlib, pathlib, sys
for path in pathlib.Path().glob("[sac]*/**/*.py"):
    if "compat" not in path.parts:
        importlib.import_module(".".join(path.with_suffix("").parts).removesuffix(".__init__"))
print(*sorted(name for name in sys.modules if ".compat." in name and name[:3] in "sim ana clu"))
"""
    assert python(script)[0].split() == ["sim.compat.finder"]


@pytest.fixture
def table():
    from sim.selfplay.shard import Players, Table, no_worths

    random = games.rng(1)
    new = games.random_selfplay(*games.variant("odd board", random), random)
    worths = no_worths(new.engine.rules.tiles.kinds)
    return Table(new.engine, new.conditions, Players(new.tables.leaves, worths=worths))


def test_a_table_and_its_game(table):
    from sim.selfplay.records import game_record

    tally, samples = table.play(range(3, 4), sampling=True)
    assert sum(table.game["players"]["score"]) / 1000 == tally.sums["score"]
    assert table.game["turns"] == tally.sums["turns"] >= len(samples) > 0
    assert game_record(table, 3).count("\n>") > table.game["turns"]


def test_a_loop_of_ones_own_over_the_old_kernels(table):
    from sim.selfplay.game import choose_move, close_game, deal, make_move

    from sim.selfplay.tally import Tally

    @numba.njit
    def play(engine, game, sums):
        for number in range(20):
            deal(engine, game, number)
            while not game.is_over:
                move, score = choose_move(engine, game)
                make_move(engine, game, move, score)
            close_game(game, sums, number)
        return game.signature

    signature = play(table.engine.state, table.game, Tally().sums)
    assert signature == table.play(range(20))[0].signature


def test_the_ledgers_old_fields():
    from sim.selfplay.ledger import LANES, LEDGER

    draw = new_record(LEDGER)["draw"]
    draw["worths"] = np.arange(LANES)
    assert draw["forecasts"].tolist() == list(range(8))


def test_measurements_and_an_arena():
    from cluster.jobs import game_tables
    from cluster.workforce import Arena, Workforce

    from analysis.batches import match_batch
    from analysis.bids import match_result
    from cluster import measurements
    from cluster.progress import Progress
    from sim.game import load_game

    game, here = load_game(**SMALL_GAME), Workforce(workers=0)
    sides = games.rng(0).integers(-9000, 9000, len(game.leaves), dtype=np.int32), game.leaves
    expected = measurements.match(game, workforce=here, first=sides[0], second=sides[1], games=200)
    with here.pool() as pool:
        arena = Arena(pool, game, game_tables(game), Progress())
        played = arena.play(match_batch("match", game.values, 0, 200, *sides))
        arena.warm_up(0)
    assert (match_result(played.tally), arena.total_games) == (expected, 9200)


def test_launching_with_a_workforce(tmp_path):
    from cluster.launch import launch
    from cluster.workforce import Workforce

    from analysis.settings import Settings
    from cluster.store.run import RunDirectory

    settings = Settings(games=300, iterations=1, leaves="none").with_files(SMALL_GAME)
    summary = launch(settings, RunDirectory(tmp_path), workforce=Workforce(workers=0))
    assert summary == json.loads((tmp_path / "summary.json").read_text())


def test_a_command_called_as_a_function(capsys):
    from cluster.commands.words import prob

    prob(["BOOT"], 8, False, json=True)
    printed = json.loads(capsys.readouterr().out)
    assert printed == simctl_json("prob", "BOOT", "--draw", 8, "--no-blanks")
