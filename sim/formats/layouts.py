"""Board layouts in MAGPIE's format."""

import re
from pathlib import Path

from sim.constants import BOARD_SIZE
from sim.errors import InputError, at_line, shown
from sim.formats.text import read_text
from sim.rules.layout import BLOCKED, LETTER_PREMIUMS, WORD_PREMIUMS, Layout

_SYMBOLS = {" ", BLOCKED, *LETTER_PREMIUMS, *WORD_PREMIUMS}
_START = re.compile(r"\s*(\d{1,3})\s*[,; ]\s*(\d{1,3})\s*")


def read_layout(path: Path) -> Layout:
    return parse_layout(read_text(path), path)


def parse_layout(text: str, path: Path) -> Layout:
    """Boards are square. Editors strip trailing spaces, so short rows are filled out."""
    lines = text.removesuffix("\n").split("\n")
    first, start = next(
        ((n, found) for n, line in enumerate(lines, 1) if (found := _START.fullmatch(line))),
        (1, None),
    )
    if start is None:
        raise at_line(path, 1, "expected the start square, as in `7, 7`")
    rows = lines[first:]
    for number, row in enumerate(rows, first + 1):
        if unknown := set(row.rstrip()) - _SYMBOLS:
            raise at_line(path, number, f"{shown(min(unknown))} is not a board symbol")
    marked = [row.rstrip() for row in rows]
    height = max((index + 1 for index, row in enumerate(marked) if row), default=0)
    width = max(map(len, marked), default=0)
    # Empty rows at the end are plain rows while the board is wider than it is tall.
    size = max(height, width, min(len(rows), min(map(len, rows[:height] or rows), default=0)))
    size = size or len(rows)
    if size > BOARD_SIZE:
        raise InputError(
            f"{path}: boards larger than {BOARD_SIZE} by {BOARD_SIZE} are not supported"
        )
    if len(rows) < size or size < 2:
        raise at_line(path, len(lines), f"{len(rows)} rows of {size} squares: a board is square")
    layout = Layout(tuple(row.ljust(size) for row in marked[:size]), (int(start[1]), int(start[2])))
    if not layout.is_open(layout.start):
        raise at_line(path, first, "the start square is blocked or off the board")
    return layout
