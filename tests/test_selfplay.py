import json
import os
from collections import Counter

import numpy as np
import pytest

from sim.formats.gcg import read_gcg
from sim.rules.replay import replay
from sim.rules.ruleset import Rules
from sim.selfplay.records import game_record
from sim.selfplay.shard import Players, Table
from tests import games
from tests.helpers import finish, shared, simctl_json, spawn

# Speed work must not change these. Only a deliberate change of the rules or the players may.
SIGNATURE = "5c47f3066a4573d3"
SIGNED_SIGNATURE = "57850f459f9ef095"


@pytest.mark.parametrize("name", ["english", "odd board", "four blanks"])
@pytest.mark.parametrize(("low", "high"), [(-12, 12), (-30, -5), (0, 10)])
def test_properties_of_games(name, low, high, tmp_path):
    random = games.rng(high + 5)
    rules, words = games.variant(name, random)
    table, tiles = games.random_table(rules, words, random, low, high), rules.tiles
    values = np.rint(np.array(table.conditions.values) * 1000)
    for number in range(15):
        played = games.turns(table, number)
        game, (last, last_move, _) = table.game, played[-1]
        board = last.board | dict(last_move.placed)
        racks = [player["rack"][: player["size"]].tolist() for player in game["players"]]
        bag = game["bag"]["tiles"][game["bag"]["front"] : game["bag"]["back"]].tolist()
        everything = Counter([*map(tiles.tile_of, board.values()), *racks[0], *racks[1], *bag])
        assert everything == Counter(dict(enumerate(tiles.counts)))
        went_out = not all(racks) and not bag
        assert went_out or (last.scoreless_turns == 5 and not last_move.placed)
        assert all(p.bag_size(tiles) >= 7 for p, move, _ in played if move.kind == "exchange")
        bingos = sum((-1) ** n for n, (_, move, _) in enumerate(played) if len(move.placed) == 7)
        scores = game["players"]["score"].tolist()
        linear = game["usage"][: tiles.kinds] @ values + bingos * rules.bingo_bonus * 1000
        assert scores[0] - scores[1] == linear
        (path := tmp_path / "game.gcg").write_text(game_record(table, number))
        record = read_gcg(path, tiles)
        replayed = replay(record, rules, record.values)
        assert (replayed.scores, replayed.mismatches) == (scores, [])


def test_an_exchange_draws_before_it_returns():
    random = games.rng(0)
    table = games.random_table(*games.variant("english", random), random, -30, -20)
    exchanged = 0
    for number in range(300):
        played = games.turns(table, number)
        for (_, move, _), (later, _, _) in zip(played, played[2:], strict=False):
            unique = {tile for tile in move.returned if Rules().tiles.counts[tile] == 1}
            assert not unique & set(later.racks[0])
            exchanged += len(unique)
    assert exchanged > 100


def test_a_game_depends_only_on_its_number():
    random = games.rng(1)
    table = games.random_table(*games.variant("odd board", random), random)
    whole = table.play(range(200))[0]
    parts = table.play(range(150, 200))[0] + table.play(range(150))[0]
    assert whole.signature == parts.signature
    np.testing.assert_allclose(whole.flat, parts.flat, atol=1e-6)


def test_a_table_draws_every_pair_with_itself():
    random = games.rng(2)
    table = games.random_table(*games.variant("odd board", random), random)
    players = Players(table.players.leaves, table.players.worths, table.players.leaves)
    sums = Table(table.engine, table.conditions, players).play(range(200))[0].sums
    assert sums["pair_wins_squared"] == 0 < sums["spread_squared"]


def test_the_signature_is_pinned(tmp_path):
    assert simctl_json("bench", "--games", 300)["signature"] == SIGNATURE
    rows = (f"{letter},{(n * 7 % 23 - 9) / 4}" for n, letter in enumerate(Rules().tiles.names))
    (path := tmp_path / "signed.csv").write_text("\n".join(rows))
    assert simctl_json("bench", "--games", 300, "--values", path)["signature"] == SIGNED_SIGNATURE


@pytest.mark.parametrize("variables", [{}, {"NUMBA_CPU_NAME": "generic"}], ids=["warm", "generic"])
def test_another_process_plays_the_same_games(variables):
    out, _ = finish(spawn("bench", "--games", 300, "--json", env=os.environ | variables))
    assert json.loads(out)["signature"] == SIGNATURE


@pytest.mark.usefixtures("cluster")
def test_reference_self_play():
    reference = json.loads(shared("reference/selfplay_nwl23.json").read_text())
    options = "--lexicon", shared("lexica/nwl23.dawg"), "--leaves", shared("leaves/NWL23.klv2")
    result = simctl_json("evaluate", "--games", 30_000, *options)
    error = (1 / 30_000 + 1 / reference["games"]) ** 0.5
    for key, deviation in (
        ("mean_score", 33),
        ("first_player_win_rate", 0.5),
        ("bingos_per_player", 0.6),
    ):
        assert result[key] == pytest.approx(reference[key], abs=4 * deviation * error)
    for letter, theirs in reference["tiles"].items():
        ours = result["tiles"][letter]
        for key in ("bid", "bid_spread"):
            assert abs(ours[key] - theirs[key]) < 4 * np.hypot(
                ours[f"{key}_se"], theirs[f"{key}_se"]
            )
            assert ours[f"{key}_se"] ** 2 < ours[f"{key}_plain_se"] ** 2 / 2
    assert result["win_rate_per_point"] == pytest.approx(0.0040, rel=0.04)
    assert result["luck_share"] == pytest.approx(0.28, abs=0.02)
    # MAGPIE's result in 20,000 paired games against a table of zeros.
    assert result["skill_win_rate"] == pytest.approx(0.659, abs=0.015)
