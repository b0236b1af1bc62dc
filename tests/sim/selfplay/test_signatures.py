"""Pinned results. Speed work must not change them; only a deliberate change of the method may."""

import hashlib
import json
import os

import pytest

from cluster import api
from sim.game import load_game
from sim.leaves.samples import no_forecasts
from sim.rules.ruleset import Rules
from sim.search.engine import engine_for
from sim.selfplay.shard import Conditions, RackTables, SelfPlay
from tests.support.helpers import DATA, SMALL_GAME, finish, python, simctl_json, spawn

MOVES = "5c47f3066a4573d3"
NEGATIVE_MOVES = {"zero": "28c64b5554e304d5", "signed": "57850f459f9ef095"}
PLAYERS_MOVES = {
    "careless": "38d67a5ef7eae0bc",
    "casual": "4c16bdec655389cb",
    "club": "52529439557090cd",
    "earlier casual": "6652d771d6391bb3",
    "earlier club": "6ca3873db4b14442",
    "strong": "1be7682cc975f6aa",
    "expert": "4330afc465a70823",
}
LEAVES = "d9d92e323681e242"


def test_the_moves(tmp_path):
    assert simctl_json("bench", "--games", 300)["signature"] == MOVES
    rows = (f"{letter},{(n * 7 % 23 - 9) / 4}" for n, letter in enumerate(Rules().tiles.names))
    (path := tmp_path / "negative.csv").write_text("\n".join(rows))
    for rule, signature in NEGATIVE_MOVES.items():
        line = "bench", "--games", 300, "--values", path, "--leftover", rule
        assert simctl_json(*line)["signature"] == signature


@pytest.mark.parametrize(("player", "signature"), PLAYERS_MOVES.items())
def test_the_other_players_moves(player, signature):
    """Published values and win rates rest on them."""
    game = load_game(**SMALL_GAME)
    conditions = Conditions(game.values, 0, "signature", players=(player, player))
    tables = RackTables(game.leaves, no_forecasts(game.rules.tiles.kinds))
    shard = SelfPlay(engine_for(game), conditions, tables).play_shard(range(10))
    assert f"{shard.tally.signature:016x}" == signature


def lines_of(part, place="summary"):
    """A line for each table of plain figures, so that a change can be read in a diff."""
    items = part.items() if isinstance(part, dict) else enumerate(part)
    inner, plain = [], []
    for key, value in items:
        if isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value)):
            inner += lines_of(value, f"{place}.{key}")
        else:
            rounded = json.loads(json.dumps(value), parse_float=lambda x: round(float(x), 6) + 0.0)
            plain.append(f"{key}={json.dumps(rounded)}")
    return [f"{place}: {' '.join(plain)}"] * bool(plain) + inner


def test_the_leaves_and_the_whole_summary(finished, tmp_path):
    """A whole run's: every generation of leaves, each estimator and the solver bear on them."""
    lines = lines_of(json.loads((finished / "summary.json").read_text()))
    (ours := tmp_path / "summary.txt").write_text("\n".join(lines) + "\n")
    assert lines == (DATA / "summary.txt").read_text().splitlines(), f"it is now {ours}"
    assert hashlib.sha256((finished / "leaves.klv2").read_bytes()).hexdigest()[:16] == LEAVES


def test_another_process_plays_the_same_games():
    out, _ = finish(spawn("bench", "--games", 300, "--json"))
    assert json.loads(out)["signature"] == MOVES


def test_checked_mode_on_a_plain_processor_plays_the_same_games():
    """Both need kernels of their own, so they share a process. See `checked_games`."""
    api.bench(games=1, **SMALL_GAME)  # builds the tables, so that it need not compile that too
    variables = {"SIMCTL_CHECKED": "1", "NUMBA_CPU_NAME": "generic"}
    out, _ = python("import tests.support.checked_games", env=os.environ | variables)
    assert out.split() == [MOVES]
