"""What the search for an equilibrium may spend."""

import math
import time
from dataclasses import dataclass


class SpentError(Exception):
    """It ends the search, wherever that has got to."""


@dataclass
class Budget:
    """`work` is what is left, as `Solver.work` counts it. The `deadline` is by `time.monotonic`."""

    work: float = math.inf
    deadline: float = math.inf

    @property
    def seconds(self) -> float:
        return self.deadline - time.monotonic()

    def spend(self, work: int = 0) -> None:
        self.work -= work
        if self.work < 0 or self.seconds < 0:
            raise SpentError
