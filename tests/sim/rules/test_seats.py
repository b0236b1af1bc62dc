"""Three and four seats, against a naive oracle that keeps score by the rules in the box."""

import itertools
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from cluster import api
from sim.jit import entry, new_struct
from sim.multisets import ranks
from sim.play.result import RESULT, settle
from sim.play.state import GAME_STATE
from sim.search.codes import decode
from sim.selfplay.shard import SelfPlay
from sim.shape import Shape
from tests.support import games
from tests.support.helpers import SMALL, SMALL_GAME, refusal, simctl, simctl_json
from tests.support.oracle import Oracle, less, play_of

OPTIONS = {**SMALL_GAME, "leaves": "none", "workers": 0}
EMPTY = "/".join(["15"] * 15) + " CEHLORT/ 0/0 0"


def best_equity(oracle, selfplay, plays, rack, others, bag):
    """Of the plays. With the bag empty, a rack is worth what it does to her spread."""
    tiles, share = selfplay.engine.rules.tiles, 1 / (selfplay.engine.rules.seats - 1)

    def worth(kept):
        if bag:
            leave = np.array([tiles.rack(kept)], dtype=np.uint8)
            return selfplay.tables.leaves[ranks(leave, tiles.kinds)[0]]
        return -10_000 - (1 + share) * oracle.worth(kept) if kept else (1 + share) * others

    return max(score + worth(less(rack, [c for _, c in play])) for play, score in plays.items())


@pytest.mark.slow
@pytest.mark.parametrize("seats", [3, 4])
@pytest.mark.parametrize(("low", "high"), [(0, 10), (-30, 2)])
def test_games_follow_the_box(seats, low, high):
    rules, words = games.variant("odd board", random := games.rng(seats))
    tiles, komi = games.tile_set("AEINRST", [7, 8, 6, 5, 5, 3, 5, 1]), (4, 9.5, -3)[: seats - 1]
    box = {"seats": seats, "passes": 2 * seats, "scoreless_turns": "any", "komi": komi}
    selfplay = games.random_selfplay(replace(rules, tiles=tiles, **box), words, random, low, high)
    rules, values, endings = selfplay.engine.rules, selfplay.conditions.values, Counter()
    oracle = Oracle(rules, words, values)
    for number in range(12):
        selfplay.play_shard(range(number, number + 1))
        game, cells, board = selfplay.state["game"], {}, {}
        scores, bonuses = np.array([0, *komi]) * 1000, np.array([0, *komi]) * 1000
        kept, kinds = [""] * seats, ""
        for index, turn in enumerate(selfplay.log[: game["turns"]]):
            seat, rack = index % seats, tiles.write(turn["rack"][: turn["size"]])
            move, bag = decode(int(turn["move"]), cells, rules), int(turn["bag_size"])
            assert bag == max(tiles.total - len(board) - 7 * seats, 0)
            assert not Counter(kept[seat]) - Counter(rack)
            assert len(rack) == 7 or not bag
            plays, play = oracle.plays(board, rack), play_of(move, tiles)
            unseen = less(tiles.write(np.repeat(range(8), tiles.counts)), [*board.values(), *rack])
            if plays:
                best = best_equity(oracle, selfplay, plays, rack, oracle.worth(unseen), bag)
                assert turn["equity"] == pytest.approx(best, abs=1) or not play
                assert turn["equity"] >= best - 1
            assert turn["score"] == (plays[play] if play else 0)
            assert move.kind != "exchange" or bag >= 7
            scores[seat] += turn["score"]
            bonuses[seat] += oracle.bonus * (len(play) == 7)
            kept[seat], kinds = (
                less(rack, tiles.write(move.tiles_used(tiles))),
                kinds + move.kind[1],
            )
            cells, board = cells | dict(move.placed), board | dict(play)
        racks = [tiles.write(held["rack"][: held["size"]]) for held in game["seats"]]
        ending = re.search(f"a{{{2 * seats}}}|[ax]{{24}}", kinds)  # passes, or exchanges too
        assert ending.end() == len(kinds) if ending else racks[seat] == ""
        left = np.array(list(map(oracle.worth, racks)))
        scores -= left
        scores[seat] += 0 if ending else left.sum()
        assert game["seats"]["score"].tolist() == scores.tolist()
        by_tiles = scores - bonuses
        usage = selfplay.state["recorders"]["usage"][:, : tiles.kinds] @ np.array(values) * 1000
        assert usage == pytest.approx((seats * by_tiles - by_tiles.sum()) / (seats - 1), abs=0.01)
        totals = dict(re.findall(r">(\w+): .* (\S+)\n", selfplay.transcript()))
        assert [float(total) for total in totals.values()] == (scores / 1000).tolist()
        endings[bool(ending)] += 1
    assert endings[low < 0] > 0


@entry
def settled(game, result):
    settle(game, result)


@pytest.mark.parametrize(
    ("scores", "before", "wins"),
    [
        ((300, 310, 290), (320, 300, 290), (0, 1, 0)),
        ((310, 310, 290), (305, 312, 330), (0, 1, 0)),
        ((310, 290, 310), (312, 290, 312), (0.5, 0, 0.5)),
        ((310, 310), (305, 312), (0.5, 0.5)),
    ],
)
def test_the_box_gives_a_tie_to_the_higher_score_before_the_racks_count(scores, before, wins):
    shape = Shape(seats=len(scores))
    game, result = map(new_struct, shape.of((GAME_STATE, RESULT)))
    game["seats"]["score"], game["seats"]["tie_break"] = scores, before
    shape.of(settled)(game, result)
    assert tuple(result["wins"]) == wins


@pytest.mark.slow
def test_in_a_match_she_takes_each_seat_once_on_each_deal():
    rules, words = games.variant("odd board", random := games.rng(2))
    selfplay = games.random_selfplay(replace(rules, seats=3), words, random)
    tables = replace(selfplay.tables, rival=selfplay.tables.leaves)
    sums = SelfPlay(selfplay.engine, selfplay.conditions, tables).play_shard(range(300)).tally.sums
    assert sums["pair_wins_squared"] == pytest.approx(0, abs=1e-9)
    assert sums["edge"] == pytest.approx(0, abs=1e-6)
    assert sums["blocks"]["spread_squared"].sum() > 0


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    options = {"counts": "E=14,A=12", "match_games": 1000, "save_games": folder, "sample": 1}
    return api.evaluate(seats=3, komi=[2, 3], games=4000, **options, **OPTIONS), folder


@pytest.mark.slow
def test_the_figures_are_those_of_the_saved_games(three):
    result, names = three[0], ("first", "second", "third")
    scores, wins = (
        result.games.select(f"{name}_{what}" for name in names).to_numpy()
        for what in ("score", "win")
    )
    assert ((wins > 0) <= (scores == scores.max(axis=1, keepdims=True))).all()
    assert result["seat_win_rates"] == pytest.approx(wins.mean(axis=0))
    assert sum(result["seat_win_rates"]) == pytest.approx(1)
    assert result["mean_score"] == pytest.approx(scores.mean() - 5 / 3)
    spreads = 1.5 * (scores - scores.mean(axis=1, keepdims=True))
    assert result["spread_sd"] == pytest.approx(spreads.var(axis=0).mean() ** 0.5)
    assert result["bingos_per_player"] == pytest.approx(result.moves["is_bingo"].sum() / 12_000)
    changes = comebacks = 0
    for turns, won in zip(result.moves.partition_by("game"), wins, strict=True):
        whole = turns.height // 3
        rounds = turns["score"].to_numpy()[: 3 * whole].reshape(-1, 3).cumsum(axis=0)
        rounds += (0, 2, 3)
        read = [*(rounds if turns.height % 3 else rounds[:-1]), won]
        leaders = [row.argmax() for row in read if (row == row.max()).sum() == 1]
        changes += sum(a != b for a, b in itertools.pairwise(leaders))
        half = rounds[(whole - 1) // 2]
        comebacks += won.max() == 1 and half[won.argmax()] < half.max()
    assert (result["lead_changes"], result["comeback_rate"]) == (changes / 4000, comebacks / 4000)
    draws = result.draws.with_columns(won=wins[result.draws["game"], result.draws["seat"]] - 1 / 3)
    product = ((pl.col("drawn") - pl.col("expected")) * pl.col("won")).sum() / pl.sum("drawn")
    by_hand = dict(draws.group_by("letter").agg(product).rows())
    units = [by_hand[name] / tile["bid_plain"] for name, tile in result["tiles"].items()]
    assert units == pytest.approx([units[0]] * len(units))
    assert units[0] == pytest.approx(result["win_rate_per_point"], rel=0.05)


@pytest.mark.slow
def test_the_panel_seats_one_better_player_among_worse_ones(three):
    for name in ("words", "finding", "board"):
        pair = three[0]["skill"][name]
        assert 1 / 3 + 2 * pair["win_rate_se"] < pair["win_rate"] < 0.8
    assert three[0]["skill_win_rate"] == 1 / 3


@pytest.mark.slow
def test_the_komi_evens_the_seats():
    options = {"seats": 3, "counts": "E=14,A=12", "games": 20_000, "match_games": 3, **OPTIONS}
    before = api.evaluate(**options)
    after = api.evaluate(komi=before["seat_komi"][1:], seed=1, **options)
    assert before["seat_komi"][:2] == [0, before["komi"]]
    assert before["seat_win_rates"][0] > 0.38
    assert after["seat_win_rates"] == pytest.approx([1 / 3] * 3, abs=0.012)


@pytest.mark.slow
def test_a_saved_game_names_every_seat_and_is_not_misread(three):
    text = (path := three[1] / "game-0001.gcg").read_text()
    assert {"#player3 third Third", "#description simctl komi 2 3"} <= set(text.splitlines())
    assert "a third player" in refusal("replay", path)


@pytest.mark.slow
def test_a_run_says_what_each_seat_is_worth(tmp_path):
    line = "launch", *SMALL, "--seats", 3, "--tolerance", 5, "--games", 1000, "--workers", 0
    result = simctl_json(*line, "--out", tmp_path / "run")
    assert (result["converged"], result["seats"], len(result["seat_komi"])) == (True, 3, 3)
    assert result["leave_check"]["win_rate"] == pytest.approx(1 / 3, abs=0.05)
    assert "the seats win" in (tmp_path / "run" / "report.html").read_text()
    resumed = simctl("resume", tmp_path / "run", "--tolerance", 4, "--workers", 0)[0]
    assert "All 3 seats are the static player" in " ".join(resumed.split())


@pytest.mark.slow
def test_one_comparison_mixes_seats(tmp_path):
    options = {"games": 300, "match_games": 30, "out": tmp_path / "out", **OPTIONS}
    base, variant = api.compare(variant=[{"seats": 3}], **options)["variants"]
    assert (base["seats"], variant["seats"]) == (2, 3)
    assert variant["difference"]["mean_score"]["is_beyond_chance"]
    assert not variant["difference"]["skill_win_rate"]["is_beyond_chance"]  # nobody has leaves
    assert f"{variant['seat_win_rates'][2]:.1%}" in (tmp_path / "out/report.html").read_text()


@pytest.mark.slow
def test_a_sweep_keeps_the_komi_that_was_given_apart_from_each_seats(tmp_path):
    lines = (f"{key} = '{path}'" for key, path in SMALL_GAME.items())
    settings = "\n".join([*lines, "seats = 3", "games = 300", "iterations = 1", "leaves = 'none'"])
    (grid := tmp_path / "grid.toml").write_text(f"{settings}\n[grid]\nkomi = [[0, 0], [7, 20]]")
    cells = api.sweep(grid, out=tmp_path / "out", workers=0)["cells"]
    table = pl.read_csv(tmp_path / "out/comparison.csv")
    assert table["given_komi"].to_list() == ["0 0", "7 20"]
    third = [cell["result"]["seat_komi"][2] for cell in cells]
    assert table["third_player_komi"].to_list() == pytest.approx(third, abs=1e-4)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (("evaluate", "--seats", 5), "5 is more than 4"),
        (("evaluate", "--seats", 3, "--player", "strong"), "the strong player is for two seats"),
        (("match", "--seats", 3, "--player", "expert"), "the expert player is for two seats"),
        (("evaluate", "--seats", 3, "--endgame-depth", 2), "--endgame-depth is for two seats"),
        (("evaluate", "--seats", 3, "--repeats", 2), "--repeats is for two seats"),
        (("evaluate", "--seats", 3, "--records", "."), "--records is for two seats"),
        (("evaluate", "--seats", 3, "--komi", 5), "give --komi 2 times"),
        (("evaluate", "--komi", 5, "--komi", 6), "give --komi once"),
        (("evaluate", "--seats", 3, "--blanks", "dealt"), "each player takes 3"),
        (("bench", *SMALL, "--seats", 4, "--counts", "E=0,A=0,O=0"), "that leaves no bag"),
        *(((name, EMPTY, "--seats", 3), "two seats alone") for name in ("moves", "endgame")),
        *(((name, "a.gcg", "--seats", 4), "two seats alone") for name in ("review", "preendgame")),
    ],
)
def test_what_cannot_be_played_is_refused_by_name(line, cause):
    assert cause in refusal(*line)
