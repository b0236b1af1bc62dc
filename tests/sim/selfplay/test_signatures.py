"""Pinned results. Speed work must not change them; only a deliberate change of the method may."""

import hashlib
import json
import os
from dataclasses import replace

import pytest

from cluster import api
from sim.leaves.samples import no_forecasts
from sim.players import PLAYERS
from sim.rules.ruleset import Rules
from sim.search.engine import engine_for
from sim.selfplay.shard import Conditions, Extras, RackTables, SelfPlay
from tests.support.helpers import DATA, SMALL_GAME, finish, game_with, python, simctl_json, spawn

MOVES = "15c170ae524adb46"
NEGATIVE_MOVES = {"zero": "083d60e9bef96b93", "signed": "4a9bde3b0258506e"}
PLAYERS_MOVES = {
    "careless": "06dcb017bf48a99e",
    "casual": "5b579ecf087d1a9e",
    "club": "052dde514fd9a352",
    "unlearned": "1754198e9a6f8de3",
    "blinkered": "4f8b8094a992a1e6",
    "wavering": "56e678bc4c8a53a7",
    "solver": "5f22e45bdae4b61e",
    "strong": "1f47132e1044fd34",
    "expert": "5db8acbbe045462c",
}
LEAVES = "3d4320c8b24e174c"
NEGATIVE_VALUES = tuple((n * 7 % 23 - 9) / 4 for n in range(Rules().tiles.kinds))


def test_the_moves(tmp_path):
    assert simctl_json("bench", "--games", 300)["signature"] == MOVES
    rows = (f"{n},{value}" for n, value in zip(Rules().tiles.names, NEGATIVE_VALUES, strict=True))
    (path := tmp_path / "negative.csv").write_text("\n".join(rows))
    for rule, signature in NEGATIVE_MOVES.items():
        line = "bench", "--games", 300, "--values", path, "--leftover", rule
        assert simctl_json(*line)["signature"] == signature


def play(game, games, player="static", depth=0):
    conditions = Conditions(game.values, 0, "signature", players=(player, player))
    tables = RackTables(game.leaves, no_forecasts(game.rules.tiles.kinds))
    selfplay = SelfPlay(engine_for(game), replace(conditions, endgame_depth=depth), tables)
    return selfplay.play_shard(range(games), Extras(transcripts=1))


@pytest.mark.parametrize(("player", "signature"), PLAYERS_MOVES.items())
def test_the_other_players_moves(player, signature):
    """Published values and win rates rest on them."""
    shard = play(game_with(**SMALL_GAME), 10, player)
    assert f"{shard.tally.signature:016x}" == signature


def assert_pinned(lines, name, folder):
    (ours := folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    pinned = (DATA / name).read_text("utf-8").splitlines()
    assert lines == pinned, f"the new text is in {ours}; if it is meant, copy it to {DATA / name}"


def test_whole_games(tmp_path):
    """A hash says that some move changed. These say which, in a diff."""
    small, english = game_with(**SMALL_GAME), game_with()
    shards = {f"the small game: {player}": play(small, 1, player) for player in PLAYERS}
    shards["the small game: static, with endgames searched"] = play(small, 1, depth=2)
    shards["English: standard values"] = play(english, 1)
    for rule in NEGATIVE_MOVES:
        game = replace(english, rules=replace(english.rules, leftover=rule), values=NEGATIVE_VALUES)
        shards[f"English: negative values, leftover {rule}"] = play(game, 1)
    text = "\n".join(f"# {title}\n{shard.transcripts[0]}" for title, shard in shards.items())
    assert_pinned(text.splitlines(), "games.txt", tmp_path)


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
    summary = json.loads((finished / "summary.json").read_text())
    lines = lines_of({key: summary[key] for key in summary if key not in ("version", "command")})
    assert_pinned(lines, "summary.txt", tmp_path)
    assert hashlib.sha256((finished / "leaves.klv2").read_bytes()).hexdigest()[:16] == LEAVES


def test_another_process_plays_the_same_games():
    out, _ = finish(spawn("bench", "--games", 300, "--json"))
    assert json.loads(out)["signature"] == MOVES


@pytest.mark.slow
def test_checked_mode_on_a_plain_processor_plays_the_same_games():
    """Both need kernels of their own, so they share a process. See `checked_games`."""
    api.bench(games=1, **SMALL_GAME)  # builds the tables, so that it need not compile that too
    variables = {"SIMCTL_CHECKED": "1", "NUMBA_CPU_NAME": "generic"}
    out, _ = python("import tests.support.checked_games", env=os.environ | variables)
    assert out.split() == [MOVES]
