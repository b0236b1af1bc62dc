"""How a long calculation offers its pieces to other threads."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

# Like `map`, which will do. The pieces may run side by side, and before they are asked for.
Each = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
