"""`evaluate --save-data`, checked against the command's own figures and the games' records."""

from collections import Counter

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from cluster import api
from cluster.store.outputs import new_file
from sim.formats.tilesets import read_tiles
from tests.support.helpers import SMALL, SMALL_GAME, read_gcg, refusal

TILES = read_tiles(SMALL_GAME["tiles"])
OPTIONS = {"games": 1500, "leaves": "none", "workers": 0, **SMALL_GAME}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("data") / "[x]*"


@pytest.fixture(scope="module")
def saved(folder):
    return api.evaluate(save_data=folder, save_games=folder / "gcg", **OPTIONS)


def test_the_games_add_up_to_the_figures(saved, folder):
    games, spread = saved.games, pl.col("first_score") - pl.col("second_score")
    assert sorted(path.name for path in folder.iterdir()) == [
        "draws.parquet",
        "games.parquet",
        "gcg",
    ]
    assert games["game"].to_list() == list(range(1500))
    figures = games.select(
        mean_score=pl.mean_horizontal("first_score", "second_score").mean(),
        spread_sd=spread.std(ddof=0),
        first_player_win_rate=(spread.sign().mean() + 1) / 2,
        turns=pl.mean("turns"),
        bingos_per_player=pl.mean_horizontal("first_bingos", "second_bingos").mean(),
        exchanges_per_player=pl.mean_horizontal("first_exchanges", "second_exchanges").mean(),
    ).row(0, named=True)
    assert figures == pytest.approx({key: saved[key] for key in figures}, rel=1e-12)


def test_the_draws_give_the_plain_bids_and_the_winners_tiles(saved):
    lead = (pl.col("first_score") - pl.col("second_score")) * (1 - 2 * pl.col("seat"))
    drawn, surprise = pl.col("drawn"), pl.col("drawn") - pl.col("expected")
    again = (
        saved.draws.join(saved.games, on="game")
        .group_by("letter")
        .agg(
            bid_spread_plain=(surprise * lead).sum() / drawn.sum(),
            drawn_by_winner=(drawn * (1 + lead.sign()) / 2).sum() / 1500,
            drawn_by_loser=(drawn * (1 - lead.sign()) / 2).sum() / 1500,
        )
    )
    assert_frame_equal(again, saved.tiles[again.columns], check_row_order=False, rel_tol=1e-9)


def test_the_draws_are_those_in_the_records(saved, folder):
    for number, path in enumerate(sorted((folder / "gcg").iterdir())):
        draws, bag = saved.draws.filter(game=number), Counter(dict(enumerate(TILES.counts)))
        for seat, event in enumerate(read_gcg(path, TILES).events[:2]):
            rows = draws.filter(turn=0, seat=seat).select("letter", "drawn", "expected")
            assert {letter: (drawn, expected) for letter, drawn, expected in rows.iter_rows()} == {
                TILES.names[t]: (event.rack.count(t), pytest.approx(7 * count / bag.total()))
                for t, count in bag.items()
            }
            bag -= Counter(event.rack)
    assert number == 9


def test_rows_that_were_not_saved_are_the_same(saved):
    unsaved = api.evaluate(**OPTIONS)
    assert unsaved.to_dict() == saved.to_dict()
    assert_frame_equal(unsaved.games, saved.games)
    assert_frame_equal(unsaved.draws, saved.draws)


@pytest.mark.parametrize("name", ["games.parquet", "draws.parquet"])
def test_a_file_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert f"{name} already exists" in refusal("evaluate", "--save-data", tmp_path, *SMALL)
    assert "not a directory" in refusal("evaluate", "--save-data", tmp_path / name, *SMALL)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_nor_is_one_that_appears_during_the_games(tmp_path):
    def write():
        with new_file(tmp_path / "games.parquet") as scratch:
            scratch.write_text("ours")
            (tmp_path / "games.parquet").write_text("mine")

    with pytest.raises(api.RunError, match="has appeared meanwhile"):
        write()
    assert (tmp_path / "games.parquet").read_text() == "mine"
    assert sorted(path.read_text() for path in tmp_path.iterdir()) == ["mine", "ours"]
