"""Input files as formats 1 to 4 read them, where that differs from today."""

import itertools
from pathlib import Path

from analysis.options.game import GameOptions
from analysis.options.loading import files_of, load_rules
from sim.formats.lexica import GRAPHS, by_length, playable_words
from sim.formats.text import LARGE_FILE, content_lines, decode, is_number, read_bytes, table_rows
from sim.formats.tilesets import parse_tiles
from sim.formats.word_lists import below_titles, first_words
from sim.lexicon.words import Lexicon
from sim.rules.spelling import Speller
from sim.rules.tiles import BLANK_NAMES, TileSet


def read_as_in_format_4(options: GameOptions) -> GameOptions:
    files = files_of(options)
    options = options.changed(tiles=_tiles(files["tiles"])) if "tiles" in files else options
    tiles, lists = load_rules(options).tiles, files.keys() & {"lexicon", "vocabulary"}
    return options.changed(**{role: _words(files[role], tiles) for role in lists})


def _is_title(cells: list[str]) -> bool:
    name = cells[0].upper()
    is_short = len(name) <= 3 and any(map(is_number, cells[1:]))
    return not (name in BLANK_NAMES or (len(name) == 1 and name.isalpha()) or is_short)


def _tiles(path: Path) -> TileSet:
    """Columns go by their place, whatever a header says. In Quackle's files the score is first."""
    text = decode(read_bytes(path, LARGE_FILE), path)
    rows = list(itertools.dropwhile(_is_title, (cells for _, cells in table_rows(text, path))))
    blank = next((cells for cells in rows if cells[0].upper() in BLANK_NAMES), None)
    is_spaced = not set(",;") & set(text.strip().split("\n")[-1])
    is_quackle = len(blank) == 3 if blank else len(rows[0]) == 5 and is_spaced
    lines = ["tile;lower;value;count;vowel" if is_quackle else "tile;lower;count;value;vowel"]
    for name, *rest in rows:
        lines.append(";".join([name, *[""] * is_number(rest[0]), *rest, "0"][:5]))
    return parse_tiles("\n".join(lines), path)


def _words(path: Path, tiles: TileSet) -> Lexicon:
    """Each line's first word with its accents, or a graph's words whatever its alphabet."""
    data, speller = read_bytes(path, LARGE_FILE), Speller(tiles)
    if read_graph := GRAPHS.get(path.suffix.lower()):
        groups = read_graph(data, path, tiles)[0]
    else:
        entries = first_words(below_titles(list(content_lines(decode(data, path))), []))
        groups = by_length([speller.coded(tiles.upper(word)) for _, word in entries])
    return Lexicon(path.name, playable_words(groups, path, []))
