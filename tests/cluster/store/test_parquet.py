"""`evaluate --save-data`, checked against the command's own figures and the games' records."""

import json
import re
from collections import Counter

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from analysis import VERSION
from cluster import api
from cluster.store.outputs import new_file
from cluster.store.parquet import read_data
from sim.constants import POINT
from sim.formats.gcg import TURNS
from sim.formats.layouts import read_layout
from sim.formats.tilesets import read_tiles
from sim.rules.position import Move, move_text, parse_play, without
from sim.rules.ruleset import Rules
from tests.support.helpers import SMALL, SMALL_GAME, read_gcg, refusal

TILES = read_tiles(SMALL_GAME["tiles"])
OPTIONS = {"games": 1500, "leaves": "none", "workers": 0, **SMALL_GAME}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("data") / "[x]*"


@pytest.fixture(scope="module")
def saved(folder):
    return api.evaluate(save_data=folder, save_games=folder / "gcg", **OPTIONS)


def test_the_folder_says_what_made_it(saved, folder):
    said = json.loads((folder / "evaluation.json").read_text())
    assert said == saved.to_dict()
    assert said["version"] == VERSION
    assert said["command"].startswith("simctl evaluate --games 1500 ")


def test_the_games_add_up_to_the_figures(saved, folder):
    games, spread = saved.games, pl.col("first_score") - pl.col("second_score")
    assert sorted(path.name for path in folder.iterdir()) == [
        "draws.parquet",
        "evaluation.json",
        "games.parquet",
        "gcg",
        "moves.parquet",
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


def test_the_moves_add_up_to_the_games(saved, folder):
    moves, seat = read_data(folder, "moves"), pl.col("seat")
    assert " ".join(moves.columns) == (
        "game turn seat rack kind move word score leave equity bag_size is_bingo"
    )
    counted = {"bingos": pl.col("is_bingo"), "exchanges": pl.col("kind") == "exchange"}
    again = moves.group_by("game", maintain_order=True).agg(
        turns=pl.len(),
        **{
            f"{player}_{what}": (is_one & (seat == number)).sum()
            for what, is_one in counted.items()
            for number, player in enumerate(("first", "second"))
        },
    )
    assert_frame_equal(again, saved.games[again.columns], check_dtypes=False)


def test_each_draw_follows_the_move_of_its_number(saved, folder):
    """What was kept and what was then drawn make the player's next rack."""
    drawn = saved.draws.group_by("game", "turn", "seat", "bag_size").agg(
        drawn=pl.col("letter").repeat_by("drawn").list.join("").str.join()
    )
    moves = read_data(folder, "moves").with_columns(
        next=pl.col("rack").shift(-1).over("game", "seat")
    )
    both = moves.join(drawn, on=["game", "turn", "seat", "bag_size"], how="left")
    assert both["drawn"].count() == drawn.filter(pl.col("turn") > 0).height
    racks = both.drop_nulls("next").select(pl.col("leave") + pl.col("drawn").fill_null(""), "next")
    assert all(sorted(made) == sorted(rack) for made, rack in racks.iter_rows())


def test_with_no_leaves_equity_is_score_until_the_bag_is_empty(saved, folder):
    moves = read_data(folder, "moves").filter(pl.col("bag_size") > 0)
    assert moves["equity"].equals(moves["score"])


def recorded_moves(path, rules):
    """A record's turns, spelled by the code that reads and prints positions."""
    tiles, board = rules.tiles, {}
    turns = [event for event in read_gcg(path, tiles).events if event.kind in TURNS]
    for turn, event in enumerate(turns, 1):
        move, word = Move(returned=event.tiles), None
        if event.kind == "play":
            move = parse_play(event.place, event.word, board, rules)
        text = move_text(move, board, tiles)
        if event.kind == "play":
            word = re.sub(r"[][]", "", tiles.upper(text.split()[1]))
        rack, leave = map(tiles.spell, (event.rack, without(event.rack, move.tiles_used(tiles))))
        yield turn, event.player, rack, event.kind, text, word, event.score / POINT, leave
        board.update(move.placed)


@pytest.mark.slow
@pytest.mark.parametrize("has_digraph", [False, True])
def test_the_moves_are_those_in_the_records(tmp_path, save, has_digraph):
    text = SMALL_GAME["tiles"].read_text() + "ST,3,2.5,0\n" * has_digraph
    options = OPTIONS | {"tiles": save(text, "tiles.csv"), "games": 300}
    del options["leaves"]  # with none, a player hardly ever exchanges
    api.evaluate(save_data=tmp_path, save_games=tmp_path / "gcg", sample=300, **options)
    rules = Rules(read_tiles(options["tiles"]), read_layout(options["board"]))
    expected = [
        (game, *row)
        for game, path in enumerate(sorted((tmp_path / "gcg").iterdir()))
        for row in recorded_moves(path, rules)
    ]
    moves = read_data(tmp_path, "moves")
    assert moves[:, :"leave"].rows() == expected
    assert set(moves["kind"]) == {"play", "exchange", "pass"}
    assert moves["move"].str.contains("[0-9].* .*[a-z]").any()  # a blank
    assert moves["move"].str.contains("[st]", literal=True).any() == has_digraph


@pytest.mark.slow
@pytest.mark.usefixtures("cluster")
def test_actors_save_the_same_moves(tmp_path):
    for workers in (0, 2):
        api.evaluate(save_data=tmp_path / f"{workers}", **OPTIONS | {"workers": workers})
    assert_frame_equal(read_data(tmp_path / "0", "moves"), read_data(tmp_path / "2", "moves"))


def test_rows_that_were_not_saved_are_the_same(saved):
    unsaved = api.evaluate(**OPTIONS)
    assert unsaved.to_dict() == saved.to_dict()
    assert_frame_equal(unsaved.games, saved.games)
    assert_frame_equal(unsaved.draws, saved.draws)


@pytest.mark.parametrize("name", ["games.parquet", "moves.parquet", "draws.parquet"])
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
