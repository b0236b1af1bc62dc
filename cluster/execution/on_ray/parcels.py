"""Tasks and results as *parcels*: pickled, and cut into pieces that travel with the call itself.

Ray sends an argument or a result of over 100 KB through the object store, which takes three times
as long as the call. A batch has four such trips one after another: a model out, samples back, and
the same again for the fit. So a value of a few times that size goes as so many values.
"""

import pickle
from collections.abc import Sequence
from typing import Any

# A call names the number of its results beforehand, and pays for each. It can have any number of
# arguments, but with more than about so many the object store is quicker.
PIECES, MOST_PIECES, PIECE_BYTES = 4, 24, 99_000


def packed(value: object, most: int = MOST_PIECES, least: int = 1) -> list[bytes]:
    """What is too large for the `most` pieces is all in the first."""
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    size = PIECE_BYTES if len(data) <= most * PIECE_BYTES else len(data)
    return [data[start : start + size] for start in range(0, max(len(data), least * size), size)]


def unpacked(pieces: Sequence[bytes]) -> Any:
    return pickle.loads(b"".join(filter(None, pieces)))
