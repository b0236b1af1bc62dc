"""`simctl prob`."""

import functools
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from cluster.commands import options as o
from cluster.terminal import print_json, say
from sim.constants import BOARD_SIZE, RACK_SIZE
from sim.errors import InputError

if TYPE_CHECKING:
    from analysis.odds import Draw


def prob(
    words: Annotated[
        list[str], Argument(metavar="WORD...", help="Words, or a length to rank all such words.")
    ],
    draw: Annotated[
        int | None,
        Option(
            min=0, help="Tiles to draw.", show_default="up to 7 in hand, or to the word's length"
        ),
    ] = None,
    blanks: Annotated[bool, Option(help="Whether a blank can stand for a letter.")] = True,
    held: Annotated[str, Option(help="Tiles already in hand.")] = "",
    gone: Annotated[str, Option(help="Tiles no longer in the bag.")] = "",
    simulate: Annotated[
        int | None, Option(min=1, metavar="N", help="Also estimate it from N random draws.")
    ] = None,
    top: Annotated[int, Option(min=0, help="List only so many of each length; 0 is all.")] = 0,
    lexicon: o.Lexicon = None,
    tiles: o.Tiles = None,
    seed: o.Seed = 0,
    json: o.Json = False,
) -> None:
    """The exact chance that a draw can spell a word."""
    from analysis.odds import Draw
    from sim.formats.lexica import LENGTH, spell_words
    from sim.formats.text import plain
    from sim.game import load_rules
    from sim.lexicon.words import load_lexicon

    tile_set = load_rules(tiles).tiles
    hand, missing = tile_set.rack(plain(held)), tile_set.rack(plain(gone))

    @functools.cache
    def draw_for(length: int) -> Draw:
        size = max(0, max(RACK_SIZE, length) - len(hand)) if draw is None else draw
        return Draw.checked(tile_set, size, hand, missing, blanks)

    rows = []
    for given in map(plain, words):
        if not given.isdecimal():
            rows.append(_row(given.upper(), draw_for(len(given))))
            continue
        if len(given) > 2 or not 2 <= int(given) <= BOARD_SIZE:
            raise InputError(f"words have 2 to {BOARD_SIZE} letters, not {given}")
        listed = load_lexicon(lexicon, tile_set).words
        spelled = spell_words(listed[listed[:, LENGTH] == int(given)], tile_set)
        ranked = sorted(
            (_row(word, draw_for(len(word))) for word in spelled), key=lambda r: -r["ways"]
        )
        rows += [{"rank": rank, **row} for rank, row in enumerate(ranked[: top or None], 1)]
    for row in rows if simulate else ():
        row |= _simulated(row["word"], draw_for(len(row["word"])), simulate or 0, seed)
    if json:
        print_json({"words": rows})
    else:
        say(*map(_line, rows))


def _row(word: str, draw: "Draw") -> dict[str, Any]:
    ways, total = draw.ways(word), draw.total
    return {
        "word": word,
        "probability": ways / total,
        "ways": ways,
        "draws": total,
        "draw": draw.size,
    }


def _simulated(word: str, draw: "Draw", trials: int, seed: int) -> dict[str, Any]:
    from analysis.odds import wilson_interval
    from sim.selfplay.draws import count_hits

    wild = draw.wild_held if draw.blanks_are_wild else None
    hits = count_hits(draw.counts, draw.needs(word), draw.size, wild, trials, seed)
    return {"simulated": hits / trials, "simulated_interval": wilson_interval(hits, trials)}


def _line(row: dict[str, Any]) -> str:
    line = f"{row['rank']:>6}  " if "rank" in row else ""
    line += "{word}  {probability:.6g}  ({ways:,} of {draws:,} draws of {draw})".format(**row)
    if "simulated" in row:
        line += "  simulated {:.4g}, 95% interval {:.4g} to {:.4g}".format(
            row["simulated"], *row["simulated_interval"]
        )
    return line
