"""A shard's games, moves and draws as frames: the rows of the three files of `--save-data`.

Whole numbers are signed and wide, so that a reader's arithmetic does not wrap around.
"""

from collections.abc import Mapping

import numpy as np
import polars as pl
from numpy.typing import NDArray

from sim.constants import BLANK_FLAG, BOARD_SIZE, EMPTY, POINT
from sim.rules.position import coordinate
from sim.rules.tiles import TileSet
from sim.search import codes
from sim.selfplay.recorders.rows import Rows

_COORDINATES = [  # by lane, and then by square
    coordinate((square, line) if down else (line, square), down)
    for down in (False, True)
    for line in range(BOARD_SIZE)
    for square in range(BOARD_SIZE)
]


def games_frame(rows: Rows, tiles: TileSet) -> pl.DataFrame:
    """A row for each game."""
    games = rows.games
    return pl.DataFrame(
        {
            "game": games["number"],
            "first_score": games["scores"][:, 0] / POINT,
            "second_score": games["scores"][:, 1] / POINT,
            "turns": games["turns"].astype(np.int32),
            **{
                f"{player}_{what}": games[what][:, seat].astype(np.int32)
                for what in ("bingos", "exchanges")
                for seat, player in enumerate(("first", "second"))
            },
        }
    )


def moves_frame(rows: Rows, tiles: TileSet) -> pl.DataFrame:
    """A row for each turn. `move` is as `move_text` writes it, and so shows blanks and brackets.
    `word` has neither: it is in capitals, as in a word list."""
    moves = rows.moves
    letters = {t | flag: name for t, name in enumerate(tiles.letters) for flag in (0, BLANK_FLAG)}
    places = pl.Series(_COORDINATES).gather(moves["lane"].astype(int) * BOARD_SIZE + moves["start"])
    play = places + " " + _joined(moves["word"], {cell: tiles.cell_name(cell) for cell in letters})
    is_play, is_pass = pl.col("code") < codes.EXCHANGE, pl.col("code") >= codes.PASS
    exchange = "exchange " + _spelled(moves["used"], tiles)
    turn = moves["turn"].astype(np.int32)
    return pl.DataFrame({"code": moves["move"]}).select(
        game=np.repeat(rows.games["number"], rows.games["turns"]),
        turn=turn,
        seat=(turn - 1) % 2,
        rack=_spelled(moves["rack"], tiles),
        kind=pl.when(is_play)
        .then(pl.lit("play"))
        .when(is_pass)
        .then(pl.lit("pass"))
        .otherwise(pl.lit("exchange")),
        move=pl.when(is_play).then(play).when(is_pass).then(pl.lit("pass")).otherwise(exchange),
        word=pl.when(is_play).then(_joined(moves["word"], letters)),
        score=moves["score"] / POINT,
        leave=_spelled(moves["leave"], tiles),
        equity=moves["equity"] / POINT,
        bag_size=moves["bag_size"].astype(np.int32),
        is_bingo=is_play & pl.Series(moves["used"][:, -1] != EMPTY),
    )


def _spelled(racks: NDArray[np.uint8], tiles: TileSet) -> pl.Series:
    """`tiles.spell` of each row."""
    blanks_first = np.sort(np.where(racks == tiles.blank, -1, racks.astype(np.int8))) + 1
    return _joined(blanks_first, {n: tiles.write([t]) for n, t in enumerate(tiles.file_order)})


def _joined(numbers: NDArray[np.integer], names: Mapping[int, str]) -> pl.Series:
    """Each row as one text. A number with no name is padding."""
    texts = pl.Series([names.get(number, "") for number in range(numbers.max() + 1)])
    return pl.select(pl.concat_str(texts.gather(column) for column in numbers.T)).to_series()


def draws_frame(rows: Rows, tiles: TileSet) -> pl.DataFrame:
    """A row for each draw and each letter that was in the bag."""
    draws = rows.draws
    bag, drawn = draws["bag"].astype(np.int32), draws["drawn"].astype(np.int32)
    each_draw = pl.DataFrame(
        {
            "game": np.repeat(rows.games["number"], np.diff(rows.games["draws_stop"], prepend=0)),
            "turn": draws["turn"].astype(np.int32),
            "seat": draws["seat"].astype(np.int32),
            "draw_size": drawn.sum(axis=1, dtype=np.int32),
            "bag_size": bag.sum(axis=1, dtype=np.int32),
        }
    )
    draw, tile = np.nonzero(bag)
    in_bag = pl.Series("in_bag", bag[draw, tile])
    return each_draw[draw].select(
        "game",
        "turn",
        "seat",
        pl.Series("letter", list(tiles.names)).gather(tile),
        pl.Series("drawn", drawn[draw, tile]),
        (pl.col("draw_size") * in_bag / pl.col("bag_size")).alias("expected"),
        in_bag,
        "draw_size",
        "bag_size",
    )


FRAMES = {"games": games_frame, "moves": moves_frame, "draws": draws_frame}
