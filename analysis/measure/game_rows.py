"""A shard's games and draws as frames: the rows of `games.parquet` and `draws.parquet`.

Whole numbers are signed and wide, so that a reader's arithmetic does not wrap around.
"""

import numpy as np
import polars as pl

from sim.constants import POINT
from sim.rules.tiles import TileSet
from sim.selfplay.recorders.rows import Rows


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


FRAMES = {"games": games_frame, "draws": draws_frame}
