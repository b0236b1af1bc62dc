"""Each edition's rules for exchanges, passes and the end, on a small game."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from sim.endgame.solver import Solver
from sim.formats.cgp import format_cgp, parse_cgp
from sim.records.replay import replay
from sim.rules.editions import EDITIONS
from sim.rules.ruleset import Rules
from sim.selfplay.shard import SelfPlay
from sim.selfplay.tally import PLAIN_SPREAD, PLAIN_WIN, REDUCED_SPREAD, REDUCED_WIN
from tests.support import games
from tests.support.helpers import (
    SMALL,
    english_words,
    read_gcg,
    refusal,
    shared,
    simctl,
    simctl_json,
)
from tests.support.oracle import Oracle, board_of, play_of

# From their sources: the tiles that an exchange needs, the most exchanges, and the passes and the
# scoreless turns that end a game, on an empty board and after that. 24 end any game.
RULES = {
    "scrabble": (7, 99, 99, (6, 6)),
    "spanish": (1, 99, 4, (24, 12)),
    "german": (7, 99, 4, (24, 24)),
    "polish": (7, 3, 4, (24, 24)),
    "wwf": (1, 99, 99, (24, 3)),
    "wordfeud": (7, 99, 3, (24, 24)),
    "crossplay": (7, 99, 4, (24, 24)),
    "early": (9, 99, 99, (6, 6)),  # Scrabble's, with --ending 8
}
LAST_BAGS = {"crossplay": 0, "early": 8}
EMPTY = "15/" * 14 + "15"


def small_game(edition, seed, low=0, high=9):
    random = games.rng(seed)
    tiles = games.tile_set("AEINQST", [5, 5, 4, 3, 2, 3, 3, 1])
    rules = EDITIONS[edition].rules if edition in EDITIONS else Rules(ending=LAST_BAGS[edition])
    rules = replace(rules, tiles=tiles, layout=games.random_layout(random, 9))
    words = games.words_from(tiles.letters, 5)[:: 1 + seed % 2]
    selfplay = games.random_selfplay(rules, words, random, low, high)
    return selfplay, Oracle(rules, words, selfplay.conditions.values)


def referee(edition, selfplay, oracle, played):
    """Go through a game by `RULES`. Returns how it ended, and each seat's score."""
    least, most, most_passes, most_scoreless = RULES[edition]
    tiles, scores, kinds, last_turns = selfplay.engine.rules.tiles, [0, 0], [], 0
    for number, (position, move, _) in enumerate(played):
        board, rack = board_of(position, tiles), tiles.spell(position.racks[0])
        bag = max(0, tiles.total - len(board) - 14)
        may = bag >= least and kinds[number % 2 :: 2].count("exchange") < most
        sizes = range(1, min(bag, 7) + 1) if may else ()
        legal = {some for n in sizes for some in itertools.combinations(position.racks[0], n)}
        listed = selfplay.engine.moves(position, selfplay.tables.leaves)
        assert {one.move.returned for one in listed if one.move.returned} == legal
        plays = {play_of(one.move, tiles): one.score for one in listed if one.move.placed}
        assert plays == oracle.plays(board, rack)
        assert move == listed[0].move
        if is_last := bag <= LAST_BAGS.get(edition, -1):
            assert listed[0].score == max([0, *plays.values()])
        scores[number % 2] += plays.get(play_of(move, tiles), 0)
        kinds.append(move.kind)
        last_turns += is_last
        passes = len(list(itertools.takewhile("pass".__eq__, reversed(kinds))))
        scoreless = len(list(itertools.takewhile("play".__ne__, reversed(kinds))))
        is_out = not bag and len(move.placed) == len(position.racks[0])
        is_ended = last_turns == 2 if edition in LAST_BAGS else is_out
        is_stuck = passes == most_passes or scoreless == most_scoreless["play" in kinds]
        assert (is_ended or is_stuck) == (number == len(played) - 1)
    held = [tiles.spell(s["rack"][: s["size"]]) for s in selfplay.state["game"]["seats"]]
    for seat in range(2):
        gain = 2 * oracle.worth(held[1 - seat]) * (not held[seat])
        scores[seat] += gain if is_ended else -oracle.worth(held[seat])
    return is_ended, scores


@pytest.mark.parametrize(
    "edition", ["scrabble", *(pytest.param(one, marks=pytest.mark.slow) for one in list(RULES)[1:])]
)
def test_games_agree_with_a_naive_referee(edition, tmp_path):
    endings, exchanges = set(), []
    for seed, low, high in ((0, 0, 9), (1, -3, 6), (2, -9, 0), (3, -30, -5), (4, 0, 2), (5, 0, 1)):
        selfplay, oracle = small_game(edition, seed, low, high)
        rules = selfplay.engine.rules
        for number in range(4):
            played = games.turns(selfplay, number)
            is_ended, scores = referee(edition, selfplay, oracle, played)
            assert scores == selfplay.state["game"]["seats"]["score"].tolist()
            (path := tmp_path / "game.gcg").write_text(games.transcript(selfplay))
            again = replay(record := read_gcg(path, rules.tiles), rules, record.values)
            assert (again.scores, again.mismatches, again.faults) == (scores, [], [])
            for (position, _, _), read in zip(played, again.positions, strict=False):
                assert replace(read, racks=position.racks) == position
                assert parse_cgp(format_cgp(position, rules), rules) == position
            sums = selfplay.play_shard(range(number, number + 1)).tally.sums
            assert sums["blocks"]["stuck"].sum() == (not is_ended)
            endings.add(is_ended)
            exchanges += [p.bag_size(rules.tiles) for p, move, _ in played if move.returned]
    assert endings == {True, False}
    assert (min(exchanges) < 7) == (edition in ("spanish", "wwf"))


@pytest.mark.slow
@pytest.mark.parametrize("edition", list(RULES)[1:-1])
@pytest.mark.parametrize("seed", range(3))
def test_endgames_equal_brute_force(edition, seed):
    selfplay, oracle = small_game(edition, seed, -4 * (seed == 2), 9)
    rules, solver = selfplay.engine.rules, Solver(selfplay.engine, table_bits=12)
    for number, sizes in enumerate([(2, 2), (3, 2), (1, 4), (3, 1), (2, 3), (2, 1)]):
        position = games.turns(selfplay, number)[-1][0]
        passes = number % {"crossplay": 2, "wwf": 3, "wordfeud": 3}.get(edition, 4)
        sizes = (7, 5) if edition == "crossplay" else sizes
        position = replace(
            position,
            racks=tuple(
                rack[:size] or (0,) for rack, size in zip(position.racks, sizes, strict=True)
            ),
            scoreless_turns=passes,
            passes=passes * (rules.passes != "any"),
            turns_left=2 - passes * rules.has_last_turns,
        )
        board = frozenset(board_of(position, rules.tiles).items())
        racks = map(rules.tiles.spell, position.racks)
        value = oracle.minimax(board, *racks, passes, passes, position.turns_left)
        solution = solver.solve(position)
        assert (solution.value, solution.is_exact) == (value, True)
        lead = position.scores[0] - position.scores[1]
        assert solution.scores[0] - solution.scores[1] == lead + value
        for margin in (-1, 0, 1):
            assert solver.outcome(replace(position, scores=(margin - value, 0))) == margin


@pytest.mark.slow
def test_last_turns_can_be_stopped_and_their_bounds_hold():
    selfplay, _ = small_game("crossplay", 0)
    solver, stopped = Solver(selfplay.engine, table_bits=12, slice_nodes=1), 0
    for number in range(20):
        position = games.turns(selfplay, number)[-2][0]
        if position.turns_left == 2 and not position.bag_size(selfplay.engine.rules.tiles):
            whole, brief = solver.solve(position), solver.solve(position, seconds=0)
            assert whole.is_exact
            assert brief.lower == brief.value <= whole.value <= brief.upper
            assert solver.prove(position, -(10**6), 10**6, work=0).lower == brief.lower
            stopped += not brief.is_exact
    assert stopped > 5


@pytest.mark.slow
@pytest.mark.parametrize("edition", list(RULES)[1:])
def test_reduced_bids_have_the_plain_mean(edition):
    selfplay = small_game(edition, 0, -2, 9)[0]
    forecasts = games.rng(0).integers(-80, 80, len(selfplay.tables.forecasts), np.int16)
    conditions = replace(selfplay.conditions, spread_sd=60.0)
    selfplay = SelfPlay(selfplay.engine, conditions, replace(selfplay.tables, forecasts=forecasts))
    tallies = [selfplay.play_shard(range(n * 200, (n + 1) * 200)).tally for n in range(300)]
    series = np.array([tally.sums["series"][:, :8] for tally in tallies])
    gaps = series[:, [REDUCED_WIN, REDUCED_SPREAD]] - series[:, [PLAIN_WIN, PLAIN_SPREAD]]
    deviations = gaps.mean(axis=0) / gaps.std(axis=0, ddof=1) * len(gaps) ** 0.5
    assert abs(deviations).max() < 4  # 80 of them in all: a chance of 0.5%


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(
    "rules", ["--edition=crossplay", "--edition=spanish", "--edition=polish", "--ending=3"]
)
@pytest.mark.parametrize("player", [("--player", "expert"), ("--endgame-depth", 2)])
def test_players_who_search_keep_the_rules(rules, player, tmp_path):
    (words := tmp_path / "words.txt").write_text("\n".join(english_words()))
    game = "--lexicon", words, "--leaves", "none"
    saved = "--games", 4, "--save-games", tmp_path
    simctl("evaluate", *SMALL, rules, *game, *player, *saved)
    quick = "--endgame-time", "1s", "--player", "strong", "--effort", 0.02
    reviewed = simctl_json("review", tmp_path, *game, *quick)["games"]
    assert not any(game["impossible"] or game["mismatches"] for game in reviewed)
    if "crossplay" in rules:
        last = [turn for game in reviewed for turn in game["turns"][-2:]]
        assert {turn["method"] for turn in last} == {"exact"}
        assert "expert" in player or {turn["loss"] for turn in last} == {0}


@pytest.mark.usefixtures("in_process")
def test_a_crossplay_record_is_whole_after_its_last_turns(tmp_path):
    game = "--edition", "crossplay", "--leaves", "none", "--games", 10
    played = simctl_json("evaluate", *game, "--save-games", tmp_path)
    read = simctl_json("evaluate", "--records", tmp_path)
    assert read["games"] == 10
    assert read["tiles"]["Q"]["bid_spread"] == pytest.approx(
        played["tiles"]["Q"]["bid_spread_plain"]
    )
    first = tmp_path / "game-0001.gcg"
    first.write_text(first.read_text().rpartition("\n>")[0])
    assert simctl_json("evaluate", "--records", tmp_path)["skipped"] == {"unfinished": 1}


def exchanging(save, times):
    lines = [f">{name}: AEINRST -A +0 0" for _ in range(times) for name in "ab"]
    return save("\n".join(["#player1 a A", "#player2 b B", *lines]), "game.gcg")


def test_a_fourth_exchange_is_impossible_in_polish(save):
    path = exchanging(save, 4)
    [game] = simctl_json("replay", path, "--edition", "polish", status=1)["games"]
    assert [fault["line"] for fault in game["impossible"]] == [9, 10]
    assert not simctl_json("replay", path, "--edition", "german")["games"][0]["impossible"]


def test_a_late_exchange_is_legal_in_spanish():
    path = shared("cases/languages/spanish-late-exchange.gcg")
    assert not simctl_json("replay", path)["games"][0]["impossible"]
    [game] = simctl_json("replay", path, "--exchange-bag", 7, status=1)["games"]
    assert "needs 7 tiles" in game["impossible"][0]["cause"]


def test_what_cannot_be_told_or_solved_is_refused_by_name(save):
    def late(tiles, *options):
        table = save(f"tile,count,value\nA,{tiles},1\nT,1,1\n", "tiles.csv")
        cgp = f"{'15/' * 7}7AT6/{'15/' * 6}15 AAAAAAA/ 0/0 0"
        return cgp, "--tiles", table, "--lexicon", save("at\naa\n"), *options

    assert "exchange-bag 1" in refusal(
        "preendgame", *late(16, "--edition", "spanish", "--racks", "AAAAAAA")
    )
    assert "no pre-endgame" in refusal("preendgame", *late(16, "--ending", 1))
    assert "not out, last-turn or a number" in refusal("evaluate", "--ending", "soon")
    assert "add `left 1;`" in refusal("endgame", *late(14, "--edition", "crossplay"))
    assert "over after 4 passes" in refusal("moves", f"{EMPTY} AT/ 0/0 4 passes 4;", "--passes", 4)
