"""The chance of drawing a word."""

import functools
from collections.abc import Sequence
from typing import Annotated, Unpack

from analysis.options import game as o
from analysis.options.declaration import Option, public
from cluster.api.results import WordsResult
from sim.errors import InputError

_LIKELIEST = 10


class ProbOptions(o.WordOptions, o.Seeded):
    pass


@public
def prob(
    words: Annotated[
        list[str] | Sequence[str | int] | str | int | None,
        Option("Words, or a length to rank all such words.", metavar="WORD..."),
    ] = None,
    *,
    bingo: Annotated[bool, Option("The chance that the full rack spells any word.")] = False,
    draw: Annotated[
        int | None,
        Option("Tiles to draw.", least=0, default_text="up to 7 in hand, or to the word's length"),
    ] = None,
    blanks: Annotated[bool, Option("Whether a blank can stand for a letter.")] = True,
    held: Annotated[str, Option("Tiles already in hand.")] = "",
    gone: Annotated[str, Option("Tiles no longer in the bag.")] = "",
    simulate: Annotated[
        int | None, Option("Also estimate it from N random draws.", least=1, metavar="N")
    ] = None,
    top: Annotated[
        int | None,
        Option(
            "List only so many of each length; 0 is all.",
            least=0,
            default_text=f"all; {_LIKELIEST} with --bingo",
        ),
    ] = None,
    **options: Unpack[ProbOptions],
) -> WordsResult:
    """The exact chance that a draw can spell a word, or any bingo."""
    from analysis.odds.chances import WordOdds
    from sim.formats.text import plain
    from sim.game import edition_lexicon, load_rules

    if bingo and (words or simulate or draw is not None):
        raise InputError("--bingo fills the rack, and takes no word, --draw or --simulate")
    if not bingo and words is None:
        raise InputError("give a word, a length such as 7, or --bingo")
    variant = o.variant_of(options)
    tiles = load_rules(o.file_of(options["tiles"]), variant=variant).tiles
    odds = WordOdds(
        tiles, draw, tiles.typed_rack(plain(held)), tiles.typed_rack(plain(gone)), blanks
    )
    file = o.lexicon_of(options["lexicon"])
    lexicon = functools.cache(lambda: edition_lexicon(file, tiles, variant))
    if words is None or bingo:
        chances = odds.bingo(lexicon(), _LIKELIEST if top is None else top or None)
        return WordsResult(chances | {"lexicon": lexicon().name})
    rows, name = [], None
    for given in [words] if isinstance(words, str | int) else words:
        if (text := plain(str(given))).isdecimal():
            rows += odds.ranked(text, lexicon, top or None)
            name = lexicon().name
        else:
            rows.append(odds.exact(text))
    if simulate:
        rows = [row | odds.simulated(row["word"], simulate, options["seed"]) for row in rows]
    return WordsResult({"words": rows, "lexicon": name})
