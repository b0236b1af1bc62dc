"""`evaluate --records` and `review`, on self-play's own records."""

import itertools
import re
import shutil
from collections import Counter

import numpy as np
import pytest

from analysis.review.judge import Judge, Played
from analysis.review.luck import mean_forecast
from cluster import api
from sim.formats.cgp import parse_cgp
from sim.formats.leaves import no_leaves
from sim.game import load_game
from sim.leaves.samples import FORECAST_UNIT, no_forecasts
from sim.multisets import LEAVE_SIZE, ranks, table_size
from sim.play.outlook import Outlook
from sim.rules.position import Move
from sim.rules.ruleset import Rules
from sim.search import codes
from tests import games
from tests.helpers import DATA, SMALL, SMALL_GAME, Page, game_of, refusal, simctl, simctl_json
from tests.oracle import Oracle, board_of

GAMES = 1000
QUICK = {**SMALL_GAME, "endgame_time": 0.01}


def evaluated(folder, games, **options):
    options |= {"save_games": folder, "sample": games, "workers": 0, **SMALL_GAME}
    return api.evaluate(games=games, **options)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The folder, and the evaluation that played its games."""
    return (folder := tmp_path_factory.mktemp("saved")), evaluated(folder, GAMES)


def some(saved, count):
    return sorted(saved[0].iterdir())[:count]


def without_racks(text, name):
    text = re.sub(rf"(?m)^>{name}: \S+ -(\S+) \+", lambda f: f">{name}: -{len(f[1])} +", text)
    return re.sub(rf"(?m)^>{name}: [A-Z?]+ (?!\()", f">{name}: ", text)


def assert_plain_bids(records, evaluation):
    assert records["games"] == evaluation["games"]
    for name, tile in records["tiles"].items():
        plain = evaluation["tiles"][name]
        assert tile["bid_spread"] == pytest.approx(plain["bid_spread_plain"], abs=1e-6)
        assert tile["bid_spread_se"] == pytest.approx(plain["bid_spread_plain_se"])
        assert abs(tile["bid"] - plain["bid_plain"]) < plain["bid_plain_se"] + 0.2 * abs(
            tile["bid"]
        )


def test_records_give_the_plain_bids_of_their_evaluation(saved):
    result = simctl_json("evaluate", "--records", saved[0], *SMALL)
    assert_plain_bids(result, saved[1])
    assert (result["skipped"], result["simulated"]) == ({}, None)
    assert result["mean_score"] == pytest.approx(saved[1]["mean_score"])
    for name, tile in result["by_rack"]["tiles"].items():
        assert (
            abs(tile["bid_spread"] - saved[1]["tiles"][name]["bid_spread"])
            < 4 * tile["bid_spread_se"]
        )


def test_the_same_with_dealt_blanks_exchanges_and_other_values(tmp_path, save):
    names = Rules().tiles.names
    tiles = api.evaluate(games=1, leaves="none", workers=0, **SMALL_GAME)["tiles"]
    values = save("\n".join(f"{name},{names.index(name) % 7 - 5}" for name in tiles))
    rules = {"blanks": "dealt", "counts": "?=3"}
    evaluation = evaluated(tmp_path / "games", 200, values=values, leaves="none", **rules)
    assert evaluation["exchanges_per_player"] > 0.2
    assert_plain_bids(api.evaluate(records=tmp_path / "games", **rules, **SMALL_GAME), evaluation)


def test_each_skipped_file_has_its_reason(saved, tmp_path):
    texts = [path.read_text() for path in some(saved, 12)]
    pragma = "#tile-values " + " ".join(f"{name}=1" for name in saved[1]["tiles"])
    odd = {
        "duplicate": texts[0],
        "partial racks": without_racks(texts[3], "second"),
        "unfinished": "\n".join(texts[4].splitlines()[:6]),
        "impossible": texts[5] + ">first: -7\n",
        "scores do not fit the rules": texts[6].replace(" +", " +1"),
        "unreadable": "\0" * 9,
        "other rules": f"{pragma}\n{texts[7]}",
    }
    (tmp_path / "deep").mkdir()
    for number, text in enumerate(texts[:3]):
        (tmp_path / "deep" / f"{number}.GCG").write_text(text)
    for reason, text in odd.items():
        (tmp_path / f"odd {reason}.gcg").write_text(text)
    (tmp_path / "smog.gcg").write_text("#game-type wordsmog\n" + texts[8])
    result = simctl_json("evaluate", "--records", tmp_path, *SMALL)
    assert (result["games"], result["by_rack"]["games"]) == (3, 4)
    assert result["skipped"] == dict.fromkeys(odd, 1) | {"other rules": 2}
    assert all(row["reason"] in row["file"] for row in result["skipped_files"][:-1])
    assert result["tiles"] == api.evaluate(records=some(saved, 3), **SMALL_GAME)["tiles"]
    assert "Skipped 2: other rules" in simctl("evaluate", "--records", tmp_path, *SMALL)[0]
    lone = "evaluate", *SMALL, "--records"
    assert "unfinished: 1" in refusal(*lone, tmp_path / "odd unfinished.gcg")
    assert "no such file" in refusal(*lone, tmp_path / "missing")
    assert "takes no --save-games" in refusal(*lone, tmp_path, "--save-games", tmp_path)


def test_one_rack_alone_is_labelled_and_nearly_right(saved, tmp_path):
    for path in some(saved, GAMES):
        (tmp_path / path.name).write_text(without_racks(path.read_text(), "second"))
    result = api.evaluate(records=tmp_path, **SMALL_GAME)
    assert (result["by_rack"]["games"], result["games"]) == (GAMES, 0)
    assert result["tiles"]["?"]["bid_spread"] is None
    for name, tile in result["by_rack"]["tiles"].items():
        assert (
            abs(tile["bid_spread"] - saved[1]["tiles"][name]["bid_spread"])
            < 4 * tile["bid_spread_se"]
        )


@pytest.mark.usefixtures("in_process")
def test_the_report_sets_self_play_beside_the_records(saved, tmp_path):
    shutil.copy(DATA / "game.gcg", odd := tmp_path / "<script>\x1b[2J.gcg")
    options = "--records", saved[0], "--records", odd, "--games", GAMES, *SMALL
    out, _ = simctl("evaluate", *options, "--report", tmp_path / "report.html")
    page, bid = Page(tmp_path / "report.html"), saved[1]["tiles"]["?"]["bid_spread"]
    assert f"{bid:+.1f}" in page.text
    assert f"{bid:+.1f}" in out
    assert "script" not in page.tags
    assert "\x1b" not in out
    assert "already exists" in refusal("evaluate", *options, "--report", tmp_path / "report.html")


def test_the_static_player_loses_nothing_and_has_no_luck_on_average(saved):
    result = api.review(some(saved, 300), **QUICK)
    turns, draws = result.turns, result.draws
    early = turns.filter(method="equity")
    assert early.height > 1000
    assert (early["loss"] == 0).all()
    assert (early["best"] == early["played"]).all()
    assert not turns["loss"].has_nulls()
    assert not turns["is_phony"].any()
    assert draws["is_bag_known"].all()
    luck = draws["luck"]
    assert abs(luck.mean()) < 3 * luck.std() / len(luck) ** 0.5
    assert turns["luck"].sum() == pytest.approx(luck.sum()) == result.players["luck"].sum()
    leads = [
        [game["players"][0][key] - game["players"][1][key] for key in ("luck", "score")]
        for game in result["games"]
    ]
    assert np.corrcoef(np.transpose(leads))[0, 1] > 0.3


@pytest.mark.parametrize("seed", range(12))
def test_the_mean_forecast_equals_brute_force(seed):
    random, kinds = games.rng(seed), 6
    forecasts = no_forecasts(kinds)
    forecasts[:] = random.integers(-300, 300, len(forecasts))
    kept, pool = (random.integers(kinds, size=size).tolist() for size in (seed % 7, 11))
    racks = np.array([[*kept, *drawn] for drawn in itertools.combinations(pool, 7 - len(kept))])
    mean = forecasts[ranks(racks, kinds) - table_size(kinds, LEAVE_SIZE)].mean() / FORECAST_UNIT
    assert mean_forecast(Counter(kept), Counter(pool), forecasts, kinds) == pytest.approx(mean)


def test_every_moves_loss_is_its_gap_in_the_list():
    random = games.rng(2)
    rules, words = games.variant("odd board", random)
    selfplay = games.random_selfplay(rules, words, random)
    leaves, kinds = selfplay.tables.leaves, set()
    judge = Judge(game_of(rules, words, selfplay.conditions.values), leaves, Outlook(), 0)
    for position, _, _ in games.turns(selfplay, 0)[:3]:
        moves = selfplay.engine.moves(position, leaves)
        for ranked in [*moves[:: len(moves) // 60], *(m for m in moves if m.move.kind == "pass")]:
            verdict = judge.verdict(Played(position, ranked.move, ranked.score))
            assert verdict.loss == (moves[0].equity - ranked.equity) / 1000
            code = codes.encode(ranked.move, rules.tiles)
            assert codes.decode(code, position.board, rules.tiles) == ranked.move
            kinds.add(ranked.move.kind)
    assert kinds == {"play", "exchange", "pass"}


@pytest.mark.parametrize("seed", range(3))
def test_endgame_losses_equal_brute_force(seed):
    random = games.rng(seed)
    tiles = games.tile_set("AEINQST", [4, 4, 3, 3, 1, 2, 3, 0])
    rules, words = Rules(tiles, games.random_layout(random, 7)), games.words_from("AEINQST", 4)[::2]
    selfplay = games.random_selfplay(rules, words, random, -2, 9)
    values, losses = selfplay.conditions.values, []
    judge = Judge(game_of(rules, words, values), no_leaves(tiles), Outlook(), 0)
    oracle = Oracle(rules, words, values)

    def value(position):
        board = frozenset(board_of(position, tiles).items())
        return oracle.minimax(board, *map(tiles.spell, position.racks), position.scoreless_turns)

    for number in range(12):
        late = [Played(*t) for t in games.turns(selfplay, number) if sum(map(len, t[0].racks)) < 9]
        final = selfplay.state["game"]["seats"]["score"].tolist()
        verdicts = judge.endgame_verdicts(late, 60)
        for played, following, verdict in zip(late, late[1:], verdicts, strict=False):
            loss = value(played.position) - played.score + value(following.position)
            assert (verdict.loss, verdict.method) == (loss / 1000, "exact")
            losses.append(loss)
        if late:
            last, seat = late[-1].position, (selfplay.state["game"]["turns"] - 1) % 2
            gain = final[seat] - final[1 - seat] - (last.scores[0] - last.scores[1])
            assert verdicts[-1].loss == (value(last) - gain) / 1000
    assert any(losses)


def test_an_endgame_with_no_time_is_an_estimate():
    cgp = (
        "6MOO1VIRLS/1EJECTA6A1/2I2AEON4R1/2BAH6X1N1/2SLID4GIFTS/4DONG1OR1R1i/7HOURLY1Z/"
        "FE4DINT1A2Y/RECLINE2I1N3/EW1ATAP2E1G3/M10U3/D3PATOOTIE3/15/15/15 ?AEEKSU/ 0/0 0"
    )
    game = load_game()
    judge = Judge(game, game.leaves, Outlook(), 0)
    [verdict] = judge.endgame_verdicts([Played(parse_cgp(cgp, game.rules), Move(), 0)], 0)
    assert (verdict.method, verdict.best.kind) == ("estimate", "play")
    assert 0 <= verdict.loss < 200


@pytest.mark.parametrize("player", ["club", "strong", "expert"])
def test_other_players_judge(player, saved):
    turns = api.review(some(saved, 6), player=player, **QUICK).turns
    simulated = turns.filter(method="simulation")
    assert (turns["loss"] >= 0).all()
    assert (turns["method"][0] == "simulation") == (player == "expert")
    assert simulated.is_empty() if player == "club" else simulated["loss"].max() > 0


def test_what_a_record_does_not_show_is_null(saved, save):
    [whole] = api.review(path := some(saved, 1)[0], **QUICK)["games"]
    [game] = api.review(save(without_racks(path.read_text(), "second"), "a.gcg"), **QUICK)["games"]
    first, second = game["turns"][:2]
    assert len(second["rack"]) < 7
    assert (second["best"], second["loss"], second["luck"]) == (None, None, None)
    assert (first["best"], first["loss"]) == (whole["turns"][0]["best"], 0)
    assert game["draws"][0] == whole["draws"][0]
    assert not game["draws"][2]["is_bag_known"]
    assert game["players"][1]["turns_known"] < game["players"][1]["turns"]


def test_the_same_game_under_other_values(saved, save):
    values = save("\n".join(f"{name},2" for name in saved[1]["tiles"]))
    [game] = api.review(some(saved, 1), values=values, **QUICK)["games"]
    [rescored] = api.replay(some(saved, 1), values=values, **SMALL_GAME)["games"]
    assert [player["score"] for player in game["players"]] == rescored["scores"]
    assert rescored["scores"] != api.replay(some(saved, 1), **SMALL_GAME)["games"][0]["scores"]


def test_names_and_notes_stay_text_and_a_bad_file_stops_nothing(saved, save, tmp_path):
    name, note = "<b>$\\frac$[red]\x1b[2J{x}", "<img src=http://x onerror=y>\n</p><script>"
    lines = some(saved, 1)[0].read_text().replace("first", name).splitlines()
    odd = save("\n".join([*lines[:4], f"#note {note}", *lines[4:]]), "odd.gcg")
    files = odd, save("nothing", "bad.gcg"), some(saved, 2)[1]
    out, err = simctl("review", *files, *SMALL, "--report", tmp_path / "page.html", status=1)
    assert "\x1b" not in out + err
    assert "<b>$\\frac$[red]" in out
    assert "skipped" in err
    page = Page(tmp_path / "page.html")
    assert name in page.text
    assert note in page.text
    assert not {"b", "script"} & page.tags
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert "not a GCG record" in refusal("review", files[1], *SMALL)


def test_phonies_and_withdrawn_plays(save):
    text = ">a: AEINRST 5B SNRT +8\n>b: AEINRST 6B IEA +9\n>b: --\n"
    [game] = api.review(save(text, "phony.gcg"), **QUICK)["games"]
    stays, off = game["turns"]
    assert (stays["is_phony"], stays["is_withdrawn"]) == (True, False)
    assert (off["is_phony"], off["is_withdrawn"], off["score"], off["luck"] is None) == (
        True,
        True,
        0,
        False,
    )
    assert off["loss"] > 0
