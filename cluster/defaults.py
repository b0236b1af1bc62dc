"""How work is run where no option says otherwise."""

from typing import Final

MAX_WAIT_SECONDS: Final = 1800.0  # time for a cloud's first machine to boot and be set up
