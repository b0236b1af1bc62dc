"""`status --watch`, the page of work in progress, and the time left."""

import json
import signal
from dataclasses import replace

import pytest

from analysis.fair.search import ValueSearch
from analysis.fair.steps import Step
from analysis.options.run import RunSettings
from cluster.console import progress
from tests.support.helpers import (
    SMALL,
    SMALL_GAME,
    Page,
    finish,
    game_with,
    read_until,
    simctl,
    simctl_json,
    spawn,
    wait_for,
)


def endless(kind, folder):
    settings = "".join(f"{name} = {str(path)!r}\n" for name, path in SMALL_GAME.items())
    (grid := folder / "grid.toml").write_text(f"{settings}[grid]\ntolerance = [9, 0.01, 0.02]")
    return {
        "run": ("launch", *SMALL, "--tolerance", 0.01),
        "design": ("design", *SMALL, "--trials", 1000),
        "sweep": ("sweep", grid),
    }[kind]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["run", "design", "sweep"])
def test_work_is_followed_until_it_ends(kind, tmp_path):
    out = tmp_path / "<b>out"
    with spawn(*endless(kind, tmp_path), "--workers", 0, "--out", out) as driver:
        try:
            wait_for((page := out / "report.html").exists)
            wait_for(lambda: simctl_json("status", out).get("seconds_left"))
            status, first = simctl_json("status", out), page.read_text("utf-8")
            assert (status["state"], status["workers"]) == ("running", 1)
            assert 0 < status["busy"] <= 1
            assert 'http-equiv="refresh"' in first
            wait_for(lambda: page.read_text("utf-8") != first)
            watcher = spawn("status", out, "--watch", "--json")
            assert "% busy, about " in read_until(watcher, "running")
            if kind == "sweep":
                read_until(watcher, "003_tolerance_0.02: waiting")
                assert "003_tolerance_0.02" in Page(page).text
            assert watcher.poll() is None
            driver.send_signal(signal.SIGINT)
            finish(driver, 130)
        finally:
            driver.kill()
    ended = json.loads(finish(watcher)[0])
    assert (ended["state"], ended.get("seconds_left")) == ("interrupted", None)
    assert "Interrupted" in Page(page).text
    assert "refresh" not in page.read_text("utf-8")


def test_work_that_has_ended_is_shown_at_once_and_its_report_stands_still(finished):
    assert simctl("status", finished, "--watch") == simctl("status", finished)
    assert "http-equiv" not in (finished / "report.html").read_text("utf-8")


def work_left(player, phase, mover):
    settings = RunSettings(player=player, **SMALL_GAME)
    search = ValueSearch(settings, game_with(player=player, **SMALL_GAME))
    step = Step((start := search.start()).step.values, 1000, "check", mover)
    return search.work_left(replace(start, phase=phase, step=step))


def test_a_slow_players_games_count_by_their_time_and_the_closing_matches_by_theirs():
    assert work_left("static", "search", "static") == 1000 + 16_000
    assert work_left("expert", "search", "expert") == 1000 * 600 + 16_000
    assert work_left("expert", "skill", "expert") == 12_000
    own = work_left("expert", "warm-up", "static") - work_left("static", "warm-up", "static")
    assert own % 600 == 0  # her own iteration, which is still to come
    assert own // 600 > 1000


def test_the_time_left_goes_by_work_and_not_by_games(monkeypatch):
    clock = iter([0, 1, 3, 4])
    monkeypatch.setattr(progress, "time", type("Time", (), {"monotonic": clock.__next__}))
    shown = progress.Progress()
    for games, seconds in ((2, 2), (6, 5), (6, 5)):
        shown.note(progress.Reading(games, 2000 * games, 40_000, seconds, 2))
    assert (shown.rate, shown.seconds_left, shown.busy) == (2, 10, 0.75)
