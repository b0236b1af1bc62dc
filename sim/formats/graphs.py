"""Word graphs: KWG and Quackle's .dawg. They are unfolded with numpy and never walked by a
kernel, so a damaged one can only raise an error."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError

MAX_PATHS = 20_000_000
MAX_DEPTH = 64

# A KWG node:  31..24 tile | 23 ends a word | 22 last sibling | 21..0 first child
KWG_CHILD = (1 << 22) - 1
KWG_LAST = 1 << 22
KWG_ACCEPTS = 1 << 23
KWG_TILE_SHIFT = 24

Indices = NDArray[np.int64]


@dataclass(frozen=True)
class Graph:
    """Parallel arrays of nodes. Siblings are adjacent, and child 0 means none."""

    root: int
    child: Indices
    label: NDArray[np.uint8]
    is_last: NDArray[np.bool_]
    accepts: NDArray[np.bool_]

    def unfold(self, path: Path) -> list[NDArray[np.uint8]]:
        """The labels of every accepted path: one matrix for each length, from 1 up."""
        lasts = np.flatnonzero(self.is_last)
        starts = np.array([self.root] if self.root else [], dtype=np.int64)
        prefixes = np.zeros((len(starts), 0), dtype=np.uint8)
        found: list[NDArray[np.uint8]] = []
        visited = 0
        while len(starts):
            if not len(lasts) or starts.max() > lasts[-1]:
                raise InputError(f"{path}: the word graph is truncated or damaged")
            sizes = lasts[np.searchsorted(lasts, starts)] - starts + 1
            visited += int(sizes.sum())
            if len(found) == MAX_DEPTH or visited > MAX_PATHS:
                raise InputError(
                    f"{path}: the word graph is cyclic, or has more than {MAX_PATHS:,} prefixes"
                )
            parents = np.repeat(np.arange(len(starts)), sizes)
            nodes = np.arange(len(parents)) + (starts - np.cumsum(sizes) + sizes)[parents]
            paths = np.column_stack([prefixes[parents], self.label[nodes]])
            found.append(paths[self.accepts[nodes]])
            continues = self.child[nodes] != 0
            starts, prefixes = self.child[nodes][continues], paths[continues]
        return found


def parse_kwg(data: bytes, path: Path) -> Graph:
    """Label 0 is the blank, and 1 the first letter."""
    if len(data) < 8 or len(data) % 4:
        raise InputError(f"{path}: the word graph is truncated or is not a KWG")
    nodes = np.frombuffer(data, dtype="<u4").astype(np.int64)
    child = nodes & KWG_CHILD
    if child.max() >= len(nodes):
        raise InputError(f"{path}: the word graph is truncated or is not a KWG")
    labels = (nodes >> KWG_TILE_SHIFT).astype(np.uint8)
    return Graph(int(child[0]), child, labels, nodes & KWG_LAST != 0, nodes & KWG_ACCEPTS != 0)


def parse_dawg(data: bytes, path: Path) -> tuple[Graph, list[str] | None, int | None]:
    """The graph, and from a version 1 header its letters and its word count."""
    letters, count = None, None
    if data[:1] == b"\x01" and len(data) > 21:
        count = int.from_bytes(data[17:20], "big")
        *names, data = data[21:].split(b" ", data[20])
        letters = [name.decode(errors="replace") for name in names]
    if len(data) < 14 or len(data) % 7:
        raise InputError(f"{path}: the word graph is truncated or is not a Quackle .dawg")
    nodes = np.frombuffer(data, dtype=np.uint8).reshape(-1, 7)
    child = nodes[:, :3].astype(np.int64) @ np.array([1 << 16, 1 << 8, 1])
    flags = nodes[:, 3]
    labels = flags & np.uint8(31 if letters is None else 63)
    accepts = flags & 32 != 0 if letters is None else nodes[:, 4:].any(axis=1)
    graph = Graph(int(child[0]), child, labels, flags & 64 != 0, np.asarray(accepts))
    return graph, letters, count
