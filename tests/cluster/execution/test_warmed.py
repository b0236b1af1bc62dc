"""Warm-ups from the cache, against those that are played afresh."""

import numpy as np
import pytest

from analysis.play.warm_up import Adaptation, WarmUp
from cluster import api
from cluster.execution.driver import Conductor, conduct
from cluster.execution.placement import Placement
from cluster.execution.warmed import warmed_up
from sim import cache
from tests.support.helpers import SMALL_GAME, game_with

HERE = Placement(workers=0)


def test_no_result_depends_on_what_the_cache_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path)
    options = {**SMALL_GAME, "games": 200, "workers": 0}
    assert Adaptation.suits(game_with(**SMALL_GAME, values="D=2.5", leaves="learn"))
    first = api.evaluate(values="D=2.5", **options).to_dict()
    usual, adapted = sorted(tmp_path.glob("warm-up-*"), key=lambda path: path.stat().st_mtime_ns)
    assert api.evaluate(values="D=2.5", **options).to_dict() == first
    adapted.unlink()
    assert api.evaluate(values="D=2.5", **options).to_dict() == first
    api.evaluate(**options)
    assert set(tmp_path.glob("warm-up-*")) == {usual, adapted}


def test_a_variant_is_what_evaluate_gives_whatever_the_cache_holds(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(cache, "cache_root", lambda: tmp_path)
    options = {**SMALL_GAME, "games": 200, "match_games": 20, "workers": 0}

    def compared(name):
        """Its variants, and how many warm-up batches it played."""
        caplog.clear()
        with caplog.at_level("INFO"):
            result = api.compare(variant=[{"values": "D=2.5"}], out=tmp_path / name, **options)
        assert "another version" not in caplog.text
        batches = sum("warm-up" in line and "turns" in line for line in caplog.messages)
        return result["variants"], batches

    variants, batches = compared("cold")
    assert batches == 6 + 8
    assert compared("warm") == (variants, 0)
    for path in tmp_path.glob("warm-up-*"):
        path.unlink()
    api.evaluate(**options)
    assert compared("half warm") == (variants, 2)
    for path in tmp_path.glob("warm-up-*"):
        path.unlink()
    assert api.evaluate(values="D=2.5", **options)["tiles"] == variants[1]["tiles"]


def test_a_warm_up_comes_back_whole():
    game = game_with(**SMALL_GAME, leaves="none")
    played, kept = conduct(WarmUp(game, 3), HERE), warmed_up(game, 3, Conductor(HERE))
    assert (kept.generations, kept.games) == (played.generations, played.games)
    for name, value in vars(played.learner).items():
        found = getattr(kept.learner, name)
        if name in ("model", "earlier"):
            np.testing.assert_array_equal(found.weights, value.weights, strict=True)
            np.testing.assert_array_equal(found.variance_shares, value.variance_shares, strict=True)
        else:
            assert found == value


@pytest.mark.parametrize(
    ("options", "suits"),
    [
        ({"values": "Q=12,Z=8"}, True),
        ({}, False),
        ({"values": "E=2"}, False),
        ({"values": "?=-1"}, False),
        ({"values": "Q=12", "leaves": "none"}, False),
    ],
)
def test_only_small_changes_start_from_the_usual_leaves(options, suits):
    assert Adaptation.suits(game_with(**{"leaves": "learn"} | options)) == suits


@pytest.mark.slow
def test_adapted_leaves_are_those_that_are_learned_from_nothing():
    game, usual = (game_with(values=values, leaves="learn") for values in ("Z=3", "Z=10"))
    with Conductor(Placement()) as conductor:
        states = [warmed_up(game, 0, conductor), conductor.complete(WarmUp(game, 1))]
        states.append(warmed_up(usual, 0, conductor))
    singles = slice(1, 1 + game.rules.tiles.kinds)
    adapted, afresh, before = (WarmUp(game, 0).tables(one)[0][singles] / 1000 for one in states)
    assert abs(adapted - afresh).max() < 1
    assert abs(before - afresh).max() > 8
