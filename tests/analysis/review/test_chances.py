"""`review` with a judge who simulates: chances of winning, mistakes and turning points."""

from dataclasses import replace

import numpy as np
import pytest

from analysis.report.review_wording import game_verdict
from analysis.review.judge import SimulatingJudge
from analysis.review.results import players_totals, totals
from analysis.review.turning_points import turning_points
from analysis.review.verdicts import JudgedTurn
from cluster import api
from sim.formats.cgp import parse_cgp
from sim.play.outlook import Outlook
from sim.rules.position import Move, score_play
from sim.rules.ruleset import thousandths
from tests.sim.players.test_rollouts import played_out, table, with_bag  # noqa: F401
from tests.support.helpers import Page, game_of, game_with
from tests.support.saved_records import some


def test_a_move_is_judged_by_its_wins_over_every_deal_and_not_by_its_points(table):  # noqa: F811
    selfplay, kinds = table[0], set()
    engine, leaves, tiles = selfplay.engine, selfplay.tables.leaves, selfplay.engine.rules.tiles
    game = game_of(engine.rules, sorted(table[1].words), selfplay.conditions.values)
    judge = SimulatingJudge(replace(game, player="strong"), leaves, Outlook(), np.zeros(8), 0)

    def spreads(position, move):
        unseen = position.racks[1] + position.unseen(tiles)
        deals = ((tuple(sorted(unseen[:n] + unseen[n + 1 :])), unseen[n : n + 1]) for n in range(8))
        racks = ((replace(position, racks=(position.racks[0], hers)), bag) for hers, bag in deals)
        return np.array([played_out(table, one, move, bag) for one, bag in racks])

    for position in with_bag(table, 1, 4):
        moves = engine.moves(position, leaves)[:6]
        level = round(np.quantile(spreads(position, moves[0].move), 0.3) * 1000) + 1
        position = replace(position, scores=(position.scores[0] - level, position.scores[1]))
        for played in moves:
            verdict = judge.verdict(JudgedTurn(position, played.move, played.score))
            best, own = spreads(position, verdict.best), spreads(position, played.move)
            chances = [(np.sign(one).mean() + 1) / 2 for one in (best, own)]
            assert verdict.chances == pytest.approx(chances, abs=0.001)
            assert verdict.win_loss == pytest.approx(chances[0] - chances[1], abs=0.0011)
            assert (verdict.grade == "none") == (chances[0] == chances[1])
            kinds.add((verdict.grade, played is moves[0]))
    assert {("none", False), ("large", False)} <= kinds


def turn(number, chance, lost):
    keys = {"win_chance": chance, "win_loss": lost, "method": "simulation"}
    return {"turn": number, "seat": (number - 1) % 2, **keys}


def test_the_turning_points_are_the_losers_worst_mistakes_and_the_winners_best_rack():
    chances = [(0.55, 0.2), (0.6, 0.03), (0.7, 0), (0.3, 0.1), (0.85, 0), (0.2, 0.05), (None, None)]
    turns = [turn(number, *both) for number, both in enumerate([*chances, (0.1, 0.04)], 1)]
    assert [tuple(point.values()) for point in turning_points(turns, [400, 300])] == [
        (3, "rack", 0.43, 0.7),
        (4, "move", 0.3, 0.2),
        (6, "move", 0.2, 0.15),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("player", ["strong", "expert"])
def test_a_seasons_review(player, saved, tmp_path):
    page = tmp_path / "page.html"
    result = api.review(some(saved, 16), player=player, endgame_time=0.05, report=page)
    turns, stated, won, page = result.turns, [], [], Page(page)
    assert turns.filter(turns["method"] != "bounds")["win_chance"].null_count() == 0
    for game in result["games"]:
        lead = game["players"][0]["score"] - game["players"][1]["score"]
        for one in (one for one in game["turns"] if not one["best_outcome"] and one["grade"]):
            stated.append(one["win_chance"] - one["win_loss"])
            won.append((np.sign(lead * (-1) ** one["seat"]) + 1) / 2)
        assert all(line in page.text for line in game_verdict(game))
    assert np.mean((np.array(stated) - won) ** 2) < 0.17  # a coin would give 0.25
    for row in result["players"]:
        own = turns.filter(player=row["name"])
        assert sum(row["mistakes"].values()) == (own["win_loss"] > 0).sum()
        assert row["mistakes_per_game"] == pytest.approx(
            (own["win_loss"] > 0).mean() * len(own) / 16
        )
        assert row["luck_per_game"] == pytest.approx(row["luck"] / 16, abs=0.01)
    assert len(list(page.images)) == 32


@pytest.mark.parametrize(("known", "expected"), [(4, (None, None)), (5, (2, 0.4)), (10, (1, 0.2))])
def test_mistakes_a_game_are_not_guessed_from_a_few_turns(known, expected):
    shown = {"seat": 0, "method": "simulation", "win_chance": 0.5, "loss": 0.0}
    turns = [shown | {"grade": "large", "win_loss": 0.2}]
    turns += [shown | {"grade": "none", "win_loss": 0.0}] * (known - 1)
    turns += [shown | dict.fromkeys(("grade", "win_loss", "win_chance", "loss"))] * (10 - known)
    (row,) = players_totals([{"turns": turns, "draws": [], "players": [totals("A", turns, [])]}])
    assert (row["mistakes_per_game"], row["win_loss_per_game"]) == pytest.approx(expected)


def test_the_static_judge_counts_no_mistakes(saved):
    result = api.review(some(saved, 2), endgame_time=0.01)
    assert result.players["mistakes_per_game"].is_null().all()
    assert [game["turning_points"] for game in result["games"]] == [[], []]


def test_an_opening_played_down_is_the_same_move_as_across():
    game = game_with(player="expert", leaves="none")
    position = parse_cgp("/".join(["15"] * 15) + " EGHOTTV/ 0/0 0", game.rules)
    judge = SimulatingJudge(game, game.leaves, Outlook(), np.zeros(8), 0)
    across = judge.verdict(JudgedTurn(position, None, 0))
    down = Move(tuple((square[::-1], cell) for square, cell in across.best.placed), True)
    score = score_play(down, {}, game.rules, thousandths(game.values))
    verdict = judge.verdict(JudgedTurn(position, down, score))
    assert (verdict.best, verdict.loss, verdict.win_loss) == (down, 0, 0)
    assert verdict.chances == (across.chances[0],) * 2
