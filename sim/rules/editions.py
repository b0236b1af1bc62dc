"""The built-in editions: tiles, values, board and rules. docs/formats.md gives their sources.

Letters stand in the order that the field's .kwg and .klv2 files number them.
"""

from dataclasses import dataclass, replace

from sim.defaults import ANY, FIRST_PLAY, LAST_TURN
from sim.rules.layout import mirrored
from sim.rules.ruleset import Rules
from sim.rules.tiles import TileSet


@dataclass(frozen=True)
class Edition:
    """`accents` are the letters of its language that are played as plainer ones."""

    title: str
    language: str
    rules: Rules
    accents: str = ""


def _tiles(table: str, vowels: str, blanks: int = 2) -> TileSet:
    """From `letter:count:value`. The blanks have no value."""
    names, counts, values = zip(*(entry.split(":") for entry in table.split()), strict=True)
    numbers = (*map(int, counts), blanks), (*map(int, values), 0)
    return TileSet(names, tuple(map(str.lower, names)), tuple(vowels), *numbers)


_WWF = _tiles(
    "A:9:1 B:2:4 C:2:4 D:5:2 E:13:1 F:2:4 G:3:3 H:4:3 I:8:1 J:1:10 K:1:5 L:4:2 M:2:4 "
    "N:5:2 O:8:1 P:2:4 Q:1:10 R:6:1 S:5:1 T:7:1 U:4:2 V:2:5 W:2:4 X:1:8 Y:2:3 Z:1:10",
    vowels="AEIOU",
)
_WWF_BOARD = mirrored(
    '   =  " "  =   ',
    "  '  -   -  '  ",
    " '  '     '  ' ",
    '=  "   -   "  =',
    "  '   ' '   '  ",
    ' -   "   "   - ',
    "\"   '     '   \"",
    "   -       -   ",
)
_WORDFEUD = _tiles(
    "A:10:1 B:2:4 C:2:4 D:5:2 E:12:1 F:2:4 G:3:3 H:3:4 I:9:1 J:1:10 K:1:5 L:4:1 M:2:3 "
    "N:6:1 O:7:1 P:2:4 Q:1:10 R:6:1 S:5:1 T:7:1 U:4:2 V:2:4 W:2:4 X:1:8 Y:2:4 Z:1:10",
    vowels="AEIOU",
)
_WORDFEUD_BOARD = mirrored(
    '"   =  \'  =   "',
    " '   \"   \"   ' ",
    "  -   ' '   -  ",
    '   "   -   "   ',
    "=   - ' ' -   =",
    ' "   "   "   " ',
    "  ' '     ' '  ",
    "'  -       -  '",
)
_CROSSPLAY = _tiles(
    "A:9:1 B:2:4 C:2:3 D:4:2 E:12:1 F:2:4 G:3:4 H:3:3 I:8:1 J:1:10 K:1:6 L:4:2 M:2:3 "
    "N:5:1 O:8:1 P:2:3 Q:1:10 R:6:1 S:5:1 T:6:1 U:3:2 V:2:6 W:2:5 X:1:8 Y:2:4 Z:1:10",
    vowels="AEIOU",
    blanks=3,
)
_CROSSPLAY_BOARD = mirrored(
    '"  =   \'   =  "',
    ' -    " "    - ',
    "    '     '    ",
    "=  '   -   '  =",
    "  '  \"   \"  '  ",
    '    "  \'  "    ',
    ' "           " ',
    "'  - '   ' -  '",
)
_FRENCH = _tiles(
    "A:9:1 B:2:3 C:2:3 D:3:2 E:15:1 F:2:4 G:2:2 H:2:4 I:8:1 J:1:8 K:1:10 L:5:1 M:3:2 "
    "N:6:1 O:6:1 P:2:3 Q:1:8 R:6:1 S:6:1 T:6:1 U:6:1 V:2:4 W:1:10 X:1:10 Y:1:10 Z:1:10",
    vowels="AEIOUY",
)
_GERMAN = _tiles(
    "A:5:1 Ä:1:6 B:2:3 C:2:4 D:4:1 E:15:1 F:2:4 G:3:2 H:4:2 I:6:1 J:1:6 K:2:4 L:3:2 M:4:3 "
    "N:9:1 O:3:2 Ö:1:8 P:1:4 Q:1:10 R:6:1 S:7:1 T:6:1 U:6:1 Ü:1:6 V:1:6 W:1:3 X:1:8 "
    "Y:1:10 Z:1:3",
    vowels="AÄEIOÖUÜ",
)
_SPANISH = _tiles(
    "A:12:1 B:2:3 C:4:3 CH:1:5 D:5:2 E:12:1 F:1:4 G:2:2 H:2:4 I:6:1 J:1:8 L:4:1 LL:1:8 "
    "M:2:3 N:5:1 Ñ:1:8 O:9:1 P:2:3 Q:1:5 R:5:1 RR:1:8 S:6:1 T:4:1 U:5:1 V:1:4 X:1:8 Y:1:4 "
    "Z:1:10",
    vowels="AEIOU",
)
_SPANISH_DIGITS = ("1", "CH"), ("2", "LL"), ("3", "RR")  # as some word lists write them
_CATALAN = _tiles(
    "A:12:1 B:2:3 C:3:2 Ç:1:10 D:3:2 E:13:1 F:1:4 G:2:3 H:1:8 I:8:1 J:1:8 L:4:1 L·L:1:10 "
    "M:3:2 N:6:1 NY:1:10 O:5:1 P:2:3 QU:1:8 R:8:1 S:8:1 T:5:1 U:4:1 V:1:4 X:1:10 Z:1:8",
    vowels="AEIOU",
)
_DUTCH = _tiles(
    "A:6:1 B:2:3 C:2:5 D:5:2 E:18:1 F:2:4 G:3:3 H:2:4 I:4:1 J:2:4 K:3:3 L:3:3 M:3:3 "
    "N:10:1 O:6:1 P:2:3 Q:1:10 R:5:2 S:5:2 T:5:2 U:3:4 V:2:4 W:2:5 X:1:8 Y:1:8 Z:2:4",
    vowels="AEIOU",
)
_POLISH = _tiles(
    "A:9:1 Ą:1:5 B:2:3 C:3:2 Ć:1:6 D:3:2 E:7:1 Ę:1:5 F:1:5 G:2:3 H:2:3 I:8:1 J:2:3 K:3:2 "
    "L:3:2 Ł:2:3 M:3:2 N:5:1 Ń:1:7 O:6:1 Ó:1:5 P:3:2 R:4:1 S:4:1 Ś:1:5 T:3:2 U:2:3 W:4:1 "
    "Y:4:2 Z:5:1 Ź:1:9 Ż:1:5",
    vowels="AĄEĘIOÓUY",
)

_BY_PASSES = Rules(passes=4, scoreless_turns=ANY)
_CROSSPLAY_RULES = replace(
    _BY_PASSES, tiles=_CROSSPLAY, layout=_CROSSPLAY_BOARD, bingo_bonus=40, ending=LAST_TURN
)
_SPANISH_RULES = Rules(
    replace(_SPANISH, aliases=_SPANISH_DIGITS),
    exchange_bag=1,
    passes=4,
    scoreless_turns=12,
    scoreless_from=FIRST_PLAY,
)
_WWF_RULES = Rules(
    _WWF, _WWF_BOARD, 35, exchange_bag=1, scoreless_turns=3, scoreless_from=FIRST_PLAY
)
_WORDFEUD_RULES = Rules(_WORDFEUD, _WORDFEUD_BOARD, 40, passes=3, scoreless_turns=ANY)

# By `sim.defaults.EDITION_NAMES`.
EDITIONS = {
    "scrabble": Edition("English Scrabble", "English", Rules()),
    "wwf": Edition("Words With Friends", "English", _WWF_RULES),
    "wordfeud": Edition("Wordfeud", "English", _WORDFEUD_RULES),
    "crossplay": Edition("Crossplay", "English", _CROSSPLAY_RULES),
    "french": Edition("French Scrabble", "French", Rules(_FRENCH), "àâæçéèêëîïôöœùûüÿ"),
    "german": Edition("German Scrabble", "German", replace(_BY_PASSES, tiles=_GERMAN), "é"),
    "spanish": Edition("Spanish Scrabble", "Spanish", _SPANISH_RULES, "áéíóúü"),
    "catalan": Edition("Catalan Scrabble", "Catalan", Rules(_CATALAN), "àéèíïóòúü"),
    "dutch": Edition("Dutch Scrabble", "Dutch", Rules(_DUTCH), "áàäçéèêëíïóöúü"),
    "polish": Edition("Polish Scrabble", "Polish", replace(_BY_PASSES, tiles=_POLISH, exchanges=3)),
}
