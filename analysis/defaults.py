"""How fair values and designs are sought where no option says otherwise."""

from typing import Final

SEED: Final = 0
TOLERANCE: Final = 1
OBJECTIVE: Final = "win"
METHOD: Final = "newton"
ITERATIONS: Final = 60  # ten times what the default run needs

# A design.
DESIGN_VALUES: Final = 0, 15
MIN_BINGOS: Final = 0.8  # of those before
TRIALS: Final = 28
MOST_TRIALS: Final = 1000
TRIAL_GAMES: Final = 16_000  # that measure a candidate: a luck of 2% to about 0.15%
TILE_SIZE: Final = 19  # millimetres: the tiles of most boxed sets
