"""`simctl design`, on the small game."""

import json
import math
import re
import shlex
import shutil

import pytest

from analysis.measure.skill import JUDGED
from analysis.report.sheets import tiles_pdf
from cluster import api
from sim.formats.layouts import read_layout
from sim.formats.tilesets import read_tiles
from sim.players.expert import ExpertPlayer
from sim.rules.editions import EDITIONS
from tests.support.helpers import (
    DATA,
    SMALL,
    SMALL_GAME,
    Page,
    commit_in,
    finish,
    pdf_streams,
    read_until,
    refusal,
    simctl,
    simctl_json,
    spawn,
)

BEFORE = read_tiles(SMALL_GAME["tiles"])
QUICK = {"games": 300, "trials": 9, "seed": 2, **SMALL_GAME}
QUICK_COMMAND = ("design", "--games", 300, "--trials", 9, "--seed", 2, *SMALL)
RESULTS = ("summary.json", "tiles.csv", "tiles.pdf", "board.txt", "board.pdf", "leaves.klv2")


@pytest.fixture(scope="module")
def designed(tmp_path_factory):
    out = tmp_path_factory.mktemp("design")
    return api.design(out=out, games=2000, trials=18, workers=0, **SMALL_GAME)


@pytest.fixture(scope="module")
def quick(tmp_path_factory):
    return api.design(out=tmp_path_factory.mktemp("design"), workers=0, **QUICK).path


def assert_same_design(first, second):
    for name in RESULTS:
        assert (first / name).read_bytes() == (second / name).read_bytes(), name


@pytest.mark.slow
def test_a_design_rewards_skill_and_is_still_a_good_game(designed):
    before, after, tiles = designed["before"], designed["after"], designed.tiles
    gains = [after["skill"][p]["separation"] / before["skill"][p]["separation"] for p in JUDGED]
    assert designed["games_saved"] == pytest.approx(1 - math.prod(gains) ** (-2 / 3))
    assert designed["games_saved"] > 0.35
    assert after["luck_share"] <= 0.05 < before["luck_share"]
    assert 0.8 <= after["bingos_per_player"] / before["bingos_per_player"] <= 1.15
    assert (tiles["count"] <= 2 * tiles["old_count"]).all()
    assert all(limit["kept"] for limit in designed["limits"].values())
    assert tiles["count"].sum() == BEFORE.total
    assert tiles.filter(tiles["letter"] != "?")["count"].min() >= 1
    assert set(tiles["value"]) <= set(range(16))
    assert after["opening_bingo_rate"] <= 1.5 * before["opening_bingo_rate"]
    assert after["late_bingos_per_game"] >= 0.7 * before["late_bingos_per_game"]
    assert (
        abs(after["first_player_win_rate"] - 0.5) <= 0.015 < before["first_player_win_rate"] - 0.5
    )


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_casual_players_try_it_at_each_table(designed):
    assert [table["seats"] for table in designed["tables"]] == [2, 3, 4]
    played = "--tiles", designed.path / "tiles.csv", *SMALL[2:], "--player", "casual"
    for option in ("blanks", "bingo_bonus", "blank_penalty"):
        played += (f"--{option.replace('_', '-')}", designed[option])
    played += ("--plain-start",) * designed["is_start_plain"]
    again = simctl_json("evaluate", *played, "--seats", 3, "--games", 2000, "--match-games", 3)
    table = designed["tables"][1]
    assert table["vocabulary"] == again["vocabulary"]
    assert table["after"]["mean_score"] == pytest.approx(again["mean_score"], rel=0.04)
    assert table["after"]["seat_win_rates"] == pytest.approx(again["seat_win_rates"], abs=0.05)


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_a_new_board_is_written_and_plays_as_it_was_measured(tmp_path):
    out, _ = simctl(
        *QUICK_COMMAND,
        "--games",
        1500,
        "--trials",
        15,
        "--seed",
        3,
        "--new-board",
        "--out",
        tmp_path,
    )
    design, layout = simctl_json("resume", tmp_path), read_layout(tmp_path / "board.txt")
    assert list(layout.rows) == design["new_board"] == design["play"]["board"]
    assert "The board is new" in out
    assert 0.75 <= design["after"]["mean_score"] / design["before"]["mean_score"] <= 1.25
    again = simctl_json(*shlex.split(out.splitlines()[-1])[1:], "--games", 3000, "--seed", 1)
    assert again["mean_score"] == pytest.approx(design["after"]["mean_score"], rel=0.02)


@pytest.mark.slow
def test_three_seats_are_evened_by_a_komi_in_whole_points(tmp_path):
    design = api.design(out=tmp_path, workers=0, **QUICK | {"games": 2000, "trials": 3, "seats": 3})
    first, *komi = design["starting_scores"]
    typed = [word for points in komi for word in ("--komi", f"{points:g}")]
    assert (first, komi) == (0, [round(points) for points in komi])
    assert " ".join(typed) in " ".join(design["options"])
    assert max(design["before"]["seat_win_rates"]) > 0.37
    assert design["after"]["seat_win_rates"] == pytest.approx([1 / 3] * 3, abs=0.015)


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_evaluate_confirms_it_on_other_games(designed):
    played = "--tiles", designed.path / "tiles.csv", *designed["options"]
    again, after = (
        simctl_json("evaluate", *played, "--games", 10_000, "--seed", 1),
        designed["after"],
    )
    assert again.keys() - {"version", "command"} == after.keys() == designed["before"].keys()
    assert again["luck_share"] == pytest.approx(after["luck_share"], abs=0.015)
    assert again["bingos_per_player"] == pytest.approx(after["bingos_per_player"], abs=0.04)
    assert {n: t["value"] for n, t in again["tiles"].items()} == {
        n: t["value"] for n, t in designed["tiles"].items()
    }


@pytest.mark.slow
def test_the_report_shows_the_way_there_and_the_alternatives(designed):
    changes, others = (
        designed["changes"],
        {other["name"]: other for other in designed["alternatives"]},
    )
    assert changes[0]["change"] == "The set before"
    assert changes[0]["luck_share"] == designed["before"]["luck_share"]
    assert others["The design"]["luck_share"] == designed["after"]["luck_share"]
    few = [others[name] for name in ("One change", "Five changes", "Ten changes")]
    for other, most in zip(few, (1, 5, 10), strict=True):
        tiles = other["tiles"].values()
        values = sum(tile["value"] != tile["old_value"] for tile in tiles if tile["count"])
        swaps = sum(max(tile["count"] - tile["old_count"], 0) for tile in tiles)
        rules = other["bingo_bonus"] != 50, other["blanks"] != "bag", other["blank_penalty"] > 0
        assert 0 < values + swaps + sum(rules) == other["change_count"] <= most
    assert 0 < few[0]["games_saved"] < others["Any number of changes"]["games_saved"]
    assert others["The design"]["tiles"] == designed["tiles"]
    (designed.path / "report.html").unlink()
    simctl("report", designed.path)
    text = Page(designed.path / "report.html").text
    assert all(step["change"] in text for step in changes)
    assert all(turn["move"] in text for turn in designed["play"]["after"]["samples"][0]["turns"])
    assert f"{designed['trials']} candidates" in simctl("status", designed.path)[0]


@pytest.mark.parametrize(("edition", "size", "pages"), [("polish", 19, 1), ("catalan", 25, 2)])
def test_the_sheets_hold_every_tile_at_its_size(edition, size, pages):
    tiles = EDITIONS[edition].rules.tiles
    data = tiles_pdf(tiles, size, "Title", [])
    assert len(re.findall(rb"/MediaBox \[ 0 0 595\.2\d+ 841\.8\d+ \]", data)) == pages + 1
    streams = pdf_streams(data)
    mapped = b"".join(stream for stream in streams if b"beginbfrange" in stream).decode().upper()
    assert all(f"<{ord(glyph):04X}>" in mapped for glyph in "".join(tiles.letters))
    drawn = [
        stream.decode("latin-1") for stream in streams if b"BT" in stream and b" re " in stream
    ]
    numbers = sum(
        len(re.findall(rf" {0.22 * size * 72 / 25.4:.3f}"[:-1] + r"\d* Tf", page)) for page in drawn
    )
    assert numbers == tiles.total - 2  # the blanks have none
    cuts = sorted(
        {float(x) for x in re.findall(r"([\d.]+) [\d.]+ m\n\1 [\d.]+ l", drawn[0])} - {0.0}
    )
    assert cuts[-1] - cuts[-2] == pytest.approx(size * 72 / 25.4, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    "limits",
    [
        {
            "blanks": "bag",
            "counts": "?=1,S=3..4",
            "blank_penalty": "5..20",
            "pin": ["Z=7", "V=2*D"],
        },
        {"blanks": "dealt", "bag_size": "42..44", "min_value": 1, "max_value": 4, "min_count": 2},
        {"max_swaps": 0, "blank_penalty": 0, "bonus": 50, "blanks": "bag", "max_seat_gap": 1},
    ],
    ids=range(3),
)
def test_what_the_designer_fixes_stays_fixed(limits, tmp_path):
    design = api.design(out=tmp_path, workers=0, **QUICK | limits)
    values, counts = (dict(design.tiles.select("letter", key).rows()) for key in ("value", "count"))
    if "pin" in limits:
        assert (design["blanks"], counts["?"], sum(counts.values())) == ("bag", 1, 40)
        assert counts["S"] in (3, 4)
        assert 5 <= design["blank_penalty"] <= 20
        assert (values["Z"], values["V"]) == (7, 2 * values["D"])
    elif "bag_size" in limits:
        assert "--blanks dealt" in " ".join(design["options"])
        assert 42 <= sum(counts.values()) <= 44
        assert min(counts.values()) >= 2
        assert values.pop("?") == 0
        assert set(values.values()) <= {1, 2, 3, 4}
    else:
        assert [counts[name] for name in BEFORE.names] == list(BEFORE.counts)
        assert design["options"] == ["--board", str(SMALL_GAME["board"])]


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_a_limit_that_no_set_keeps_is_said_to_be_missed(tmp_path):
    out, _ = simctl(*QUICK_COMMAND, "--min-bingos", "200%", "--out", tmp_path)
    assert re.match(r"This set misses a limit.* Bingos a player: [\d.]+, where at least", out)
    assert "missed" in Page(tmp_path / "report.html").text
    assert not simctl_json("resume", tmp_path)["alternatives"][-2]["is_allowed"]


@pytest.mark.slow
def test_a_limit_out_of_reach_does_not_inflate_the_values(tmp_path):
    fixed = {"blanks": "bag", "blank_penalty": 0, "max_swaps": 0, "bonus": 50, "max_luck": 0.001}
    tiles = api.design(out=tmp_path, workers=0, **QUICK | fixed).tiles
    assert tiles["value"].dot(tiles["count"]) <= 4 / 3 * tiles["old_value"].dot(tiles["count"])


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_more_tiles_than_the_board_can_take_make_a_game_that_ends(tmp_path):
    design = simctl_json(*QUICK_COMMAND, "--bag-size", 80, "--out", tmp_path)
    again = simctl_json(
        "evaluate", "--tiles", tmp_path / "tiles.csv", *design["options"], "--games", 500
    )
    assert sum(tile["count"] for tile in design["tiles"].values()) == 80
    assert max(design["after"]["stuck_game_rate"], again["stuck_game_rate"]) < 0.05
    assert f"down to {design['ending']} tiles" in Page(tmp_path / "report.html").text


@pytest.mark.slow
@pytest.mark.parametrize("player", ["static", "club"])
def test_a_set_that_is_too_large_for_its_board_is_scaled_before_it_is_measured(player, tmp_path):
    crowded = {"board": SMALL_GAME["board"], "games": 100, "trials": 2, "player": player}
    design = api.design(out=tmp_path, workers=0, **crowded)
    assert (design["scaled_from"], design.tiles["old_count"].sum()) == (100, 36)
    assert design["ending"] == "out"
    assert design["before"]["stuck_game_rate"] < 0.6  # with all 100, it is over 0.9
    assert "the bag was first scaled to 36, with 1 blank" in Page(tmp_path / "report.html").text


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_a_set_whose_game_has_gone_wrong_is_not_for_printing(save, tmp_path):
    out, _ = simctl(*QUICK_COMMAND, "--lexicon", save("rat\ndot"), "--trials", 1, "--out", tmp_path)
    assert "Do not print this set as it is." in out
    assert "print tiles.pdf" not in out


@pytest.mark.slow
def test_out_of_time_a_slow_player_plays_no_game(tmp_path, monkeypatch):
    """One of hers would take seconds."""
    monkeypatch.setattr(ExpertPlayer, "__init__", lambda *_: pytest.fail("she was seated"))
    slow = {"player": "expert", "effort": 100, "max_time": 0.001}
    design = api.design(out=tmp_path, workers=0, **QUICK | slow)
    assert design["before"]["player_games"] == design["after"]["player_games"] == 0
    assert design["after"]["games"] == 1500
    assert "these figures are the static player's" in Page(tmp_path / "report.html").text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--min-value 5 --max-value 4", "no value lies between"),
        ("--pin Q=20", "Q=20 lies outside 0 to 15"),
        ("--pin Q=2.5", "no whole number for Q"),
        ("--pin Q=2*Z --pin Z=8", "no value for Q and Z"),
        ("--blanks dealt --counts ?=0..1", "takes 2 blanks"),
        ("--counts ?=5", "at most 4"),
        ("--counts E=90", "at least 115 tiles, and the bag is to hold 100"),
        ("--min-count 4", "at least 104 tiles"),
        ("--bag-size 20", "at least 26 tiles"),
        ("--bag-size 60 --ending 60", "--ending 60 leaves no game: the bag holds 46"),
        ("--bag-size 300", "outside 15 to 250"),
        ("--counts S=8 --max-swaps 3", "take 4 swaps"),
        ("--bag-size 200 --counts S=2 --max-swaps 3", "take 6 swaps"),
        ("--bonus 50..35", "no number lies between"),
        ("--counts S=4..2", "no number lies between"),
        ("--counts S=2,S=3", "given twice"),
        ("--blank-penalty -5", "outside 0 to 999"),
        ("--min-bingos 80", "a share such as 0.8 or 80%"),
        ("--max-zeros 0 --pin S=0", "S must score nothing, which is 4% of the letter tiles"),
        ("--pin E=0 --pin S=0", "16% of the letter tiles, and --max-zeros allows 6%"),
        ("--max-value 0", "100% of the letter tiles"),
        ("--min-bingos 90% --max-bingos 80%", "--max-bingos 80% is below --min-bingos"),
        ("--tile-size 500", "tile-size"),
    ],
)
def test_contradictions_are_refused_before_any_game(options, cause, tmp_path):
    assert cause in refusal("design", *options.split(), "--out", tmp_path / "design")
    assert not (tmp_path / "design").exists()


def test_her_own_files_are_not_overwritten(quick, tmp_path):
    (tmp_path / "tiles.csv").write_text("mine")
    assert "tiles.csv would be overwritten" in refusal(*QUICK_COMMAND, "--out", tmp_path)
    assert "would be overwritten" in refusal(
        *QUICK_COMMAND, "--out", tmp_path / "x", "--mirror", tmp_path
    )
    assert "already holds a design" in refusal(*QUICK_COMMAND, "--out", quick)
    other = refusal(*QUICK_COMMAND, "--counts", "S=3", "--out", quick, "--resume")
    assert "counts is not set there and S=3 here" in other
    assert "this is a run" in refusal("launch", *SMALL, "--out", quick, "--resume")


@pytest.mark.slow
def test_on_ray_killed_and_resumed_from_its_mirror_it_ends_the_same(cluster, tmp_path):
    expected = api.design(out=tmp_path / "here", workers=0, **QUICK).path
    line = *QUICK_COMMAND, "--address", cluster.address, "--mirror", tmp_path / "mirror", "--resume"
    driver = spawn(*line, "--out", tmp_path / "lost")
    read_until(driver, "candidate 2, from")
    driver.terminate()
    finish(driver, 143)
    shutil.rmtree(tmp_path / "lost")
    _, err = simctl(*line, "--out", tmp_path / "new")
    assert "candidate 1, from" not in err
    assert_same_design(expected, tmp_path / "new")
    assert_same_design(expected, tmp_path / "mirror")


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
def test_out_of_time_it_gives_an_allowed_set_and_can_go_on(quick, tmp_path):
    late = simctl_json(
        *QUICK_COMMAND, "--counts", "S=3", "--max-time", "0.01s", "--out", tmp_path / "s"
    )
    assert (late["stop_reason"], late["tiles"]["S"]["count"]) == ("time", 3)
    usual = json.loads((quick / "summary.json").read_text())["before"]["mean_score"]
    assert late["before"]["mean_score"] == pytest.approx(usual, rel=0.02)  # with learned leaves
    for _ in range(3):  # from wherever each stop finds it
        simctl(*QUICK_COMMAND, "--max-time", "0.4s", "--out", tmp_path / "late", "--resume")
    simctl("resume", tmp_path / "late", "--max-time", "1h")
    assert_same_design(quick, tmp_path / "late")


@pytest.mark.usefixtures("in_process")
def test_a_stored_design_keeps_its_trials_and_goes_on(tmp_path):
    """It was cut short within a trial, by a release that tried one at a time, and that did not
    count the opening bingos."""
    shutil.unpack_archive(DATA / "design-format-5.tar.xz", tmp_path)
    stored = commit_in(folder := tmp_path / "design").state
    ours = simctl_json("resume", folder)
    kept = commit_in(folder).state.trials[: len(stored.trials)]
    assert [trial.figures for trial in kept] == [trial.figures for trial in stored.trials] != []
    assert ours["limits"]["opening_bingo_rate"]["kept"]
    assert ours["after"]["luck_share"] < ours["before"]["luck_share"] / 2
    assert ours["games_saved"] > 0.2


@pytest.mark.usefixtures("in_process")
def test_a_design_that_an_earlier_release_finished_keeps_its_set_and_its_figures(tmp_path):
    shutil.unpack_archive(DATA / "design-format-5-finished.tar.xz", tmp_path)
    stored = json.loads(((folder := tmp_path / "design") / "summary.json").read_text())
    tiles = read_tiles(folder / "tiles.csv")
    simctl("report", folder)
    text = Page(folder / "report.html").text
    assert all(other["name"] in text for other in stored["alternatives"])
    again = simctl_json("resume", folder)
    for key in ("tiles", "options", "limits", "changes", "alternatives"):
        assert again[key] == stored[key]
    assert again["after"].items() >= stored["after"].items()
    assert (again["games_saved"], read_tiles(folder / "tiles.csv")) == (None, tiles)


@pytest.mark.slow
def test_a_design_on_two_workers_is_that_of_one(quick, cluster, tmp_path):
    (folder := tmp_path / "design").mkdir()
    for name in ("manifest.json", "inputs"):
        (shutil.copytree if name == "inputs" else shutil.copy)(quick / name, folder / name)
    finish(spawn("resume", folder, "--address", cluster.address))
    assert (folder / "state.npz").read_bytes() == (quick / "state.npz").read_bytes()
