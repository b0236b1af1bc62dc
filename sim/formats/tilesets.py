"""Tile sets: a table with a header, or the formats of MAGPIE, Macondo, Quackle and wolges."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from sim.constants import MAX_TILES, MAX_VALUE
from sim.errors import InputError, at_line, shown
from sim.formats.text import Row, format_number, is_number, parse_number, read_text, table_rows
from sim.rules.ruleset import Values
from sim.rules.tiles import BLANK_NAMES, TileSet, names_of, written

FILE_NAMES = {
    "magpie": "tiles.magpie.csv",
    "macondo": "tiles.macondo.csv",
    "quackle": "tiles.quackle_alphabet",
}
_FLAGS = {"true": "1", "yes": "1", "false": "0", "no": "0", "1.0": "1", "0.0": "0"}
# What a header may call each column.
_HEADINGS = {
    "tile": "tiles? letters? upper(case)? char(acter)?s? symbol label name",
    "lower": "lower(case)? blank(label|text)?",
    "count": "counts? quantity qty freq(uency)? copies amount (number|num|no|n)(oftiles)?",
    "value": "(face|tile|letter|point)?values? scores? points? pts worth",
    "vowel": "(is)?vowels?(flag)?",
    "aliases": "alias(es)?",
}
_NAME = re.compile(r"[^\W\d_](·?[^\W\d_]){0,2}")  # up to three letters, as in L·L or DZS
_CASES = {"İ": "i", "ẞ": "ß"}  # where Python's are not one letter both ways


class _Tile(NamedTuple):
    upper: str
    lower: str
    copies: int
    value: float
    vowel: bool
    aliases: list[str]


_Cells = dict[str, str]  # a row, by the keys of _HEADINGS


def read_tiles(path: Path, literally: bool = False) -> TileSet:
    """Row order numbers the letters, as the lexicon and leave formats expect.

    `literally` takes no notice of a header, nor of an empty cell after a tile's name."""
    text = read_text(path)
    rows, header = list(table_rows(text, path)), None
    while rows and not _is_tile_row(rows[0][1], header, literally):
        header = (None if literally else _header(rows[0], path)) or header
        rows.pop(0)
    if not rows:
        raise InputError(
            f"{path}: no tile rows: give a header such as tile,count,value, or use MAGPIE's, "
            "Macondo's, Quackle's or wolges's format"
        )
    score_first = _is_quackle([cells for _, cells in rows], text)
    found: dict[str, tuple[int, _Tile]] = {}
    is_dotted = any("İ" in cells or "\u0131" in cells for _, cells in rows)
    for line, cells in rows:
        try:
            named = _by_header(cells, header) if header else None
            tile = _parse_row(named or _by_place(cells, score_first, literally), is_dotted)
            if tile.upper in found:
                raise InputError(f"{cells[0]} is repeated from line {found[tile.upper][0]}")
        except InputError as error:
            raise at_line(path, line, error) from None
        found[tile.upper] = line, tile
    try:
        return _tile_set({name: tile for name, (_, tile) in found.items()})
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _tile_set(found: dict[str, _Tile]) -> TileSet:
    blank = found.pop("?", _Tile("?", "?", 0, 0, False, []))
    letters = list(found.values())
    aliases = {
        (alias, tile.lower if alias.islower() else tile.upper): None
        for tile in letters
        for alias in tile.aliases
        if alias not in (tile.upper, tile.lower)
    }
    spellings = [name for tile in letters for name in (tile.upper, tile.lower)]
    spellings += [alias for alias, _ in aliases]
    if repeated := {name for name in spellings if spellings.count(name) > 1}:
        raise InputError(f"{shown(min(repeated))} stands for two tiles")
    return TileSet(
        letters=names_of(tile.upper for tile in letters),
        lower=names_of(tile.lower for tile in letters),
        vowels=names_of(tile.upper for tile in letters if tile.vowel),
        counts=tuple(tile.copies for tile in (*letters, blank)),
        face_values=tuple(tile.value for tile in (*letters, blank)),
        aliases=tuple(aliases),
    )


def _is_tile_row(cells: list[str], header: list[str] | None, literally: bool) -> bool:
    """A damaged row must not pass for a title, so the name alone can decide."""
    name = cells[0].strip("[]")
    if header or name.upper() in BLANK_NAMES or (len(name) == 1 and name.isalpha()):
        return literally or len(cells) < 2 or len(_roles(cells) - {""}) < 3
    return len(name) <= 3 and any(map(is_number, cells[1:]))


def _role(heading: str) -> str:
    word = re.sub(r"[\W_]", "", heading.lower())
    return next(
        (r for r, words in _HEADINGS.items() if re.fullmatch(words.replace(" ", "|"), word)), ""
    )


def _roles(cells: list[str]) -> set[str]:
    return set(map(_role, cells))


def _header(row: Row, path: Path) -> list[str] | None:
    """What each column holds. None for a title, or headings in words that are not known."""
    line, cells = row
    roles = list(map(_role, cells))
    if not {"count", "value"} & set(roles) or len(cells) < 3:
        return None
    if "tile" not in roles and not roles[0]:
        roles[0] = "tile"
    if roles[:2] == ["tile", "tile"]:
        roles[1] = "lower"
    for role in _HEADINGS:
        if roles.count(role) > 1 or (role in ("tile", "count", "value") and role not in roles):
            raise at_line(path, line, "the header needs one column each for tile, count and value")
    return roles


def _by_header(cells: list[str], header: list[str]) -> _Cells:
    if header[:2] == ["tile", "lower"] and len(cells) == 3 and cells[0].upper() in BLANK_NAMES:
        cells = [cells[0], "", *cells[1:]]  # Quackle's blank has no lower case
    if len(cells) > len(header):
        raise InputError(f"{len(cells)} cells, but the header names {len(header)} columns")
    return dict.fromkeys(header, "") | dict(zip(header, cells, strict=False))


def _is_quackle(rows: list[list[str]], text: str) -> bool:
    """Quackle puts the score before the count. Its blank row, of three cells, gives it away."""
    for cells in rows:
        if cells[0].upper() in BLANK_NAMES:
            return len(cells) == 3
    return len(rows[0]) == 5 and not any(mark in text.strip().split("\n")[-1] for mark in ",;")


def _by_place(cells: list[str], score_first: bool, literally: bool) -> _Cells:
    name, *rest = cells
    is_blank = name.upper() in BLANK_NAMES
    # A cell after the name is its lower case only if all the numbers follow it.
    has_lower = rest and not is_number(rest[0]) and (len(rest) > 3 or literally or _is_pair(cells))
    lower = rest.pop(0) if has_lower else ""
    if is_blank and len(rest) == 2:
        rest.append("0")
    flag, more = _FLAGS.get("".join(rest[2:3]).lower(), "".join(rest[2:3])), " ".join(rest[3:])
    aliases = _wolges_aliases(more.split())
    # MAGPIE's newer files end with two more columns, for full-width display.
    if flag not in ("0", "1") or (aliases is None and any(map(is_number, rest[3:]))):
        raise InputError(f"{name} needs a count, a score and a vowel flag of 0 or 1, and no more")
    count, value = (rest[1], rest[0]) if score_first else rest[:2]
    row = {"tile": name, "lower": lower, "count": count, "value": value, "vowel": flag}
    return row | {"aliases": " ".join(aliases or ())}


def _is_pair(cells: list[str]) -> bool:
    return cells[1].casefold() == cells[0].casefold()


def _wolges_aliases(tokens: list[str]) -> list[str] | None:
    """Two lists, each after its length: for the tile, and for a blank that stands for it."""
    aliases: list[str] = []
    for _ in range(2):
        if not tokens or not re.fullmatch("[0-9]", tokens[0]) or int(tokens[0]) >= len(tokens):
            return None
        stop = 1 + int(tokens[0])
        aliases, tokens = aliases + tokens[1:stop], tokens[stop:]
    return None if tokens else aliases


def _parse_row(row: _Cells, is_dotted: bool) -> _Tile:
    """`is_dotted` is for an alphabet that tells i from the dotless one, as Turkish does."""
    name = row["tile"].strip("[]")
    is_blank = name.upper() in BLANK_NAMES
    upper, lower = ("?", "?") if is_blank else _cases(name, row.get("lower", ""), is_dotted)
    for role in ("count", "value"):
        if not is_number(row[role]):
            found = f"is {shown(row[role])}, not a number" if row[role] else "is empty"
            raise InputError(f"the {role} of {name} {found}")
    copies = parse_number(row["count"], MAX_TILES)
    if copies < 0 or not copies.is_integer():
        raise InputError(f"the count {row['count']} of {name} is not a whole number of tiles")
    is_vowel = unicodedata.normalize("NFD", upper)[0] in "AEIOUÆØŒ"  # if the file does not say
    flag = _FLAGS.get(flag := row.get("vowel", str(int(is_vowel))).lower(), flag)
    if flag not in ("0", "1") and (flag or not is_blank):
        raise InputError(f"the vowel flag of {name} is {shown(flag)}, not 0 or 1")
    aliases = [alias.strip("[]") for alias in row.get("aliases", "").split()]
    if odd := [alias for alias in aliases if not (alias.isalnum() or _NAME.fullmatch(alias))]:
        raise InputError(f"the alias {shown(odd[0])} of {name} is neither letters nor digits")
    value = round(parse_number(row["value"], MAX_VALUE), 3)
    return _Tile(upper, lower, int(copies), value, flag == "1", aliases)


def _cases(name: str, lower: str, is_dotted: bool) -> tuple[str, str]:
    cases = _CASES | ({"I": "\u0131"} if is_dotted else {})
    capitals = {small: capital for capital, small in cases.items() if is_dotted or small != "i"}
    upper = "".join(capitals.get(letter, letter.upper()) for letter in name)
    if (lower := lower.strip("[]")) in ("", name, upper):
        lower = "".join(cases.get(letter, letter.lower()) for letter in upper)
    if not (_NAME.fullmatch(upper) and len(upper) == len(lower) == len(name)) or lower == upper:
        raise InputError(
            f"{shown(name)} is not one to three letters with an upper and a lower case, "
            "which is not supported: lower case marks a blank"
        )
    if not lower.islower():
        raise InputError(f"{shown(lower)} is not the lower case of {name}")
    return upper, lower


def tiles_csv(tiles: TileSet, values: Values) -> str:
    """The set as a table with a header, which loses nothing."""
    lines = ["tile,lower,count,value,vowel" + ",aliases" * bool(tiles.aliases)]
    for tile in tiles.file_order:
        cells = [tiles.names[tile], (*tiles.lower, "?")[tile], str(tiles.counts[tile])]
        cells += [format_number(values[tile]), str(int(tiles.is_vowel[tile]))]
        aliases = " ".join(alias for alias, name in tiles.aliases if name in cells[:2])
        lines.append(",".join(cells + [aliases] * bool(tiles.aliases)))
    return "\n".join(lines) + "\n"


def tiles_text(tiles: TileSet, values: Values, style: str) -> str:
    """The set in one of `FILE_NAMES`' styles. All three hold whole numbers, so values round."""
    lines = []
    for tile in range(tiles.kinds) if style == "quackle" else tiles.file_order:
        upper, lower = tiles.names[tile], (*tiles.lower, "?")[tile]
        count, score, vowel = tiles.counts[tile], round(values[tile]), int(tiles.is_vowel[tile])
        if style == "magpie":
            lines.append(f"{upper},{lower},{count},{score},{vowel}")
        elif style == "macondo":
            is_split = len(tiles.split(upper)) > 1  # its letters are all tiles too
            lines.append(f"{written(upper) if is_split else upper},{count},{score},{vowel}")
        elif tile == tiles.blank:
            lines.append(f"blank\t{score}\t{count}")
        else:
            lines.append(f"{upper}\t{lower}\t{score}\t{count}\t{vowel}")
    return "\n".join(lines) + "\n"
