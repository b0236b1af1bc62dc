"""`evaluate --records`, on self-play's own records."""

import shutil

import pytest

from cluster import api
from sim.rules.ruleset import Rules
from tests.support.helpers import DATA, SMALL, SMALL_GAME, Page, refusal, simctl, simctl_json
from tests.support.saved_records import GAMES, evaluated, some, without_racks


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
    result = simctl_json("evaluate", "--records", saved[0], "--hidden-racks")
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
    assert_plain_bids(api.evaluate(records=tmp_path / "games"), evaluation)


def test_each_skipped_file_has_its_reason(saved, tmp_path):
    texts = [path.read_text() for path in some(saved, 12)]
    pragma = "#tile-values " + " ".join(f"{name}=1" for name in saved[1]["tiles"])
    odd = {
        "duplicate": texts[0],
        "partial racks": without_racks(texts[3], "second"),
        "unfinished": "\n".join(texts[4].splitlines()[:-4]),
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
    assert (result["games"], result["by_rack"]) == (3, {"games": 4, "tiles": None})
    assert result["skipped"] == dict.fromkeys(odd, 1) | {"other rules": 2}
    assert all(row["reason"] in row["file"] for row in result["skipped_files"][:-1])
    assert result["tiles"] == api.evaluate(records=some(saved, 3), **SMALL_GAME)["tiles"]
    assert "Skipped 2: other rules" in simctl("evaluate", "--records", tmp_path, *SMALL)[0]
    lone = "evaluate", *SMALL, "--records"
    assert "unfinished: 1" in refusal(*lone, tmp_path / "odd unfinished.gcg")
    assert "no such file" in refusal(*lone, tmp_path / "missing")
    assert "takes no --save-games" in refusal(*lone, tmp_path, "--save-games", tmp_path)


@pytest.mark.slow
def test_one_rack_alone_gives_bids_only_if_they_are_asked_for(saved, tmp_path):
    for path in some(saved, GAMES):
        (tmp_path / path.name).write_text(without_racks(path.read_text(), "second"))
    assert "--hidden-racks gives biased bids" in refusal("evaluate", "--records", tmp_path)
    result = api.evaluate(records=tmp_path, hidden_racks=True)
    assert (result["by_rack"]["games"], result["games"]) == (GAMES, 0)
    assert result["tiles"]["?"]["bid_spread"] is None
    for name, tile in result["by_rack"]["tiles"].items():
        assert (
            abs(tile["bid_spread"] - saved[1]["tiles"][name]["bid_spread"])
            < 4 * tile["bid_spread_se"]
        )


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_objective_chooses_the_bids_that_are_shown(saved):
    def blank(*options):
        out, _ = simctl("evaluate", "--records", saved[0], *options)
        return next(line for line in out.splitlines() if line.split()[:1] == ["?"])

    tile = api.evaluate(records=saved[0])["tiles"]["?"]
    spread, win = (f"{tile[k]:+.1f} ± {tile[f'{k}_se']:.1f}" for k in ("bid_spread", "bid"))
    assert spread in blank() == blank("--objective", "spread")
    assert win in blank("--objective", "win")
    assert win != spread
    assert "not win or spread" in refusal("evaluate", "--records", saved[0], "--objective", "fun")
