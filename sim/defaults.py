"""The game that is played where no option says otherwise. Tiles, board and words are built in."""

from typing import Final

BINGO_BONUS: Final = 50
STANDARD_VALUES: Final = "standard"  # the tile set's own
LEARN: Final = "learn"  # in the place of a leave table
NONE: Final = "none"
PLAYER: Final = "static"
PLAYER_NAMES: Final = ("casual", "club", "static", "strong", "expert")  # from the weakest
