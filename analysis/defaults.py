"""How fair values are sought where no option says otherwise."""

from typing import Final

SEED: Final = 0
TOLERANCE: Final = 1
OBJECTIVE: Final = "win"
METHOD: Final = "newton"
ITERATIONS: Final = 60  # ten times what the default run needs
