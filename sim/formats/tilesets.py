"""Tile sets in the formats of MAGPIE, Macondo and Quackle."""

from pathlib import Path
from typing import NamedTuple

from sim.constants import MAX_TILES, MAX_VALUE
from sim.errors import InputError, at_line, shown
from sim.formats.text import is_number, parse_number, read_text, table_rows
from sim.rules.ruleset import Values
from sim.rules.tiles import BLANK_NAMES, TileSet

FILE_NAMES = {
    "magpie": "tiles.magpie.csv",
    "macondo": "tiles.macondo.csv",
    "quackle": "tiles.quackle_alphabet",
}
_FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0", "1.0": "1", "0.0": "0"}


class _Tile(NamedTuple):
    upper: str
    lower: str
    copies: int
    value: float
    vowel: bool


def read_tiles(path: Path) -> TileSet:
    """Row order numbers the letters, as the lexicon and leave formats expect."""
    text = read_text(path)
    rows = list(table_rows(text, path))
    while rows and not _is_tile_row(rows[0][1]):
        rows.pop(0)  # a title or a header
    if not rows:
        raise InputError(f"{path}: no tile rows in MAGPIE's, Macondo's or Quackle's format")
    score_first = _is_quackle([cells for _, cells in rows], text)
    found: dict[str, tuple[int, _Tile]] = {}
    for line, cells in rows:
        try:
            tile = _parse_row(cells, score_first)
            if tile.upper in found:
                raise InputError(f"{cells[0]} is repeated from line {found[tile.upper][0]}")
        except InputError as error:
            raise at_line(path, line, error) from None
        found[tile.upper] = line, tile
    blank = found.pop("?", (0, _Tile("?", "?", 0, 0, False)))[1]
    letters = [tile for _, tile in found.values()]
    try:
        return TileSet(
            letters="".join(tile.upper for tile in letters),
            lower="".join(tile.lower for tile in letters),
            vowels="".join(tile.upper for tile in letters if tile.vowel),
            counts=tuple(tile.copies for tile in (*letters, blank)),
            face_values=tuple(tile.value for tile in (*letters, blank)),
        )
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _is_tile_row(cells: list[str]) -> bool:
    """A damaged row must not pass for a title, so the name alone can decide."""
    if cells[0].upper() in BLANK_NAMES or (len(cells[0]) == 1 and cells[0].isalpha()):
        return True
    return len(cells[0]) <= 3 and any(map(is_number, cells[1:]))


def _is_quackle(rows: list[list[str]], text: str) -> bool:
    """Quackle puts the score before the count. Its blank row, of three cells, gives it away."""
    for cells in rows:
        if cells[0].upper() in BLANK_NAMES:
            return len(cells) == 3
    return len(rows[0]) == 5 and not any(mark in text.strip().split("\n")[-1] for mark in ",;")


def _parse_row(cells: list[str], score_first: bool) -> _Tile:
    name, *rest = cells
    is_blank = name.upper() in BLANK_NAMES
    if not is_blank and len(name) > 1:
        raise InputError(f"tiles of several letters, such as {shown(name)}, are not supported")
    lower = rest.pop(0) if rest and not is_number(rest[0]) else name
    upper = name.upper() if len(name.upper()) == 1 else name
    if lower in (name, upper):
        lower = name.lower()
    if not is_blank and (not name.isalpha() or len(lower) != 1 or lower == upper):
        raise InputError(
            f"{shown(name)} is not a letter with an upper and a lower case, "
            "which is not supported: lower case marks a blank"
        )
    numbers = [_FLAGS.get(cell.lower(), cell) for cell in rest]
    if is_blank and len(numbers) == 2:
        numbers.append("0")
    # MAGPIE's newer files end with two more columns, for full-width display.
    if len(numbers) < 3 or numbers[2] not in ("0", "1") or any(map(is_number, numbers[3:])):
        raise InputError(f"{name} needs a count, a score and a vowel flag of 0 or 1, and no more")
    count, value = (numbers[1], numbers[0]) if score_first else numbers[:2]
    copies = parse_number(count, MAX_TILES)
    if copies < 0 or not copies.is_integer():
        raise InputError(f"the count {count} of {name} is not a whole number of tiles")
    worth = round(parse_number(value, MAX_VALUE), 3)
    return _Tile("?" if is_blank else upper, lower, int(copies), worth, numbers[2] == "1")


def tiles_text(tiles: TileSet, values: Values, style: str) -> str:
    """The set in one of `FILE_NAMES`' styles. All three hold whole numbers, so values round."""
    lines = []
    for tile in range(tiles.kinds) if style == "quackle" else tiles.file_order:
        upper, lower = tiles.names[tile], (tiles.lower + "?")[tile]
        count, score, vowel = tiles.counts[tile], round(values[tile]), int(upper in tiles.vowels)
        if style == "magpie":
            lines.append(f"{upper},{lower},{count},{score},{vowel}")
        elif style == "macondo":
            lines.append(f"{upper},{count},{score},{vowel}")
        elif tile == tiles.blank:
            lines.append(f"blank\t{score}\t{count}")
        else:
            lines.append(f"{upper}\t{lower}\t{score}\t{count}\t{vowel}")
    return "\n".join(lines) + "\n"
