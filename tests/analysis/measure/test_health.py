"""What a result says of a game that goes wrong."""

import json

import pytest

from analysis.measure.health import game_warnings
from cluster import api
from tests.support.helpers import (
    BRIEF,
    SMALL,
    SMALL_GAME,
    Page,
    english_words,
    simctl,
)

pytestmark = pytest.mark.usefixtures("in_process")


USUAL = {
    "turns": 22,
    "stuck_game_rate": 0.001,
    "exchanges_per_player": 0.1,
}


@pytest.mark.parametrize(
    ("figures", "said"),
    [
        ({}, ""),
        ({"stuck_game_rate": 0.2}, "20% of the games are stuck"),
        ({"stuck_game_rate": 0.2, "leftover": "signed"}, "pays whoever is left holding it"),
        ({"stuck_game_rate": None, "leftover": "signed"}, "did not count them"),
        ({"exchanges_per_player": 2.2}, "20% of all turns are exchanges"),
        ({"turns": 30}, "takes 30 turns, where 22 are usual"),
    ],
)
def test_what_counts_as_gone_wrong(figures, said):
    warnings = game_warnings(USUAL | figures, 22, is_paid="leftover" in figures)
    assert len(warnings) == bool(said)
    assert said in "".join(warnings)


@pytest.mark.slow
def test_a_converged_run_whose_games_stall_does_not_read_as_a_success(save, tmp_path):
    """With only long words, most games end with tiles that nobody can place."""
    words = "--lexicon", save("\n".join(word for word in english_words() if len(word) > 3))
    out, _ = simctl(*BRIEF, *words, "--tolerance", 20, "--out", run := tmp_path / "run")
    summary = json.loads((run / "summary.json").read_text())
    assert summary["converged"]
    stuck = f"{summary['stuck_game_rate']:.0%} of the games are stuck"
    assert any(stuck in warning for warning in summary["warnings"])
    for text in (out, Page(run / "report.html").text):
        assert "The game has gone wrong." in text
        assert "Do not use these values as they are" in text
        assert "Converged" not in text
    assert "gone wrong" in simctl("status", run)[0]
    assert "gone wrong" in simctl("evaluate", *SMALL, *words, "--games", 300)[0]
    files = SMALL_GAME | {"lexicon": words[1]}
    lines = [f"{key} = '{path}'" for key, path in files.items()] + ["games = 300", "iterations = 1"]
    out, _ = simctl("sweep", save("\n".join(lines), "sweep.toml"), "--out", tmp_path / "sweep")
    for text in (out, Page(tmp_path / "sweep" / "report.html").text):
        assert "of the games are stuck" in text
    assert "of the games are stuck" in (tmp_path / "sweep" / "comparison.csv").read_text()


@pytest.mark.slow
def test_a_sound_game_gets_no_warning():
    result = api.evaluate(games=500, leaves="none", workers=0)
    assert result["warnings"] == []
