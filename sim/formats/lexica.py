"""Lexicon files, read into one matrix of words."""

import itertools
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sim.constants import BOARD_SIZE
from sim.errors import InputError, shown
from sim.formats.graphs import parse_dawg, parse_kwg
from sim.formats.text import content_lines, decode
from sim.rules.tiles import TileSet

MAX_WORDS = 5_000_000

# A word is a row of 16 bytes: its letters' numbers, zeros, and last its length.
Words = NDArray[np.uint8]
WORD_BYTES = BOARD_SIZE + 1
LENGTH = BOARD_SIZE

_NO_LETTER = 255
_FIRST_CELL = re.compile(r'"?\s*([^\s,;:|"(]*)[\s,;"]*(.*)', re.DOTALL)
_STUDY_MARKS = "#+$*"  # study lists flag new words, or those of one lexicon only
_HEADINGS = {"word", "words", "wordlist", "entry", "lexicon"}


def parse_lexicon(data: bytes, path: Path, tiles: TileSet) -> tuple[Words, str]:
    """The playable words, sorted, and a warning about the rest (empty if there are none)."""
    notes: list[str] = []
    if path.suffix.lower() == ".kwg":
        groups = _kwg_groups(data, path, tiles)
    elif path.suffix.lower() == ".dawg":
        groups = _dawg_groups(data, path, tiles)
    else:
        groups = _text_groups(decode(data, path), path, tiles, notes)
    total = sum(map(len, groups))
    if total > MAX_WORDS:
        raise InputError(f"{path}: more than the limit of {MAX_WORDS:,} words")
    rows = [np.zeros((0, WORD_BYTES), dtype=np.uint8)]
    for group in groups:
        if 2 <= (length := group.shape[1]) <= BOARD_SIZE:
            playable = group[(group != _NO_LETTER).all(axis=1)]
            rows.append(np.pad(playable, ((0, 0), (0, WORD_BYTES - length))))
            rows[-1][:, LENGTH] = length
    words = np.concatenate(rows)
    if not len(words):
        raise InputError(f"{path}: no words of 2 to {BOARD_SIZE} letters from this tile set")
    if unplayable := total - len(words):
        notes.insert(
            0,
            f"skipped {unplayable:,} of {total:,} words that cannot be played "
            f"(not 2 to {BOARD_SIZE} letters, or letters that the tile set lacks)",
        )
    ordered = np.unique(words.view(f"V{WORD_BYTES}"))
    return ordered.view(np.uint8).reshape(-1, WORD_BYTES), "; ".join(notes)


def spell_words(words: Words, tiles: TileSet) -> list[str]:
    names = dict(enumerate(tiles.letters))
    return [row[: row[LENGTH]].tobytes().decode("latin-1").translate(names) for row in words]


def _kwg_groups(data: bytes, path: Path, tiles: TileSet) -> list[Words]:
    groups = parse_kwg(data, path).unfold(path)
    for group in groups:
        if group.size and not 1 <= group.min() <= group.max() <= len(tiles.letters):
            raise InputError(
                f"{path}: its letters do not fit a tile set of {len(tiles.letters)} letters; "
                "give its own set with --tiles"
            )
    return [group - 1 for group in groups]


def _dawg_groups(data: bytes, path: Path, tiles: TileSet) -> list[Words]:
    graph, names, count = parse_dawg(data, path)
    numbers = np.full(256, _NO_LETTER, dtype=np.uint8)
    for label, name in enumerate(names or tiles.letters):
        if (tile := tiles.find(name)) not in (None, tiles.blank):
            numbers[label] = tile
    groups = graph.unfold(path)
    if count is not None and count != (found := sum(map(len, groups))):
        raise InputError(f"{path}: damaged: its header says {count:,} words, it holds {found:,}")
    return [numbers[group] for group in groups]


def _text_groups(text: str, path: Path, tiles: TileSet, notes: list[str]) -> list[Words]:
    if text.count("\n") > 2 * MAX_WORDS:
        raise InputError(f"{path}: more than the limit of {MAX_WORDS:,} words")
    lines = content_lines(text)
    head = [(number, line) for number, line in itertools.islice(lines, 50) if _split(line)[0]]
    if titles := _title_lines([line for _, line in head]):
        notes.append(f"read line {head[0][0]}, {shown(head[0][1])}, as a title")
    upper = str.maketrans(tiles.lower, tiles.letters)
    seen: dict[str, int] = {}
    repeats = []
    for number, line in itertools.chain(head[titles:], lines):
        word = (line if line.isalpha() else _split(line)[0]).translate(upper).upper()
        if word and seen.setdefault(word, number) != number:
            repeats.append(f"line {number} repeats {shown(word)} from line {seen[word]}")
    if repeats:
        notes.append(f"{len(repeats):,} repeated words count once ({repeats[0]})")
    numbers = np.full(0x110000, _NO_LETTER, dtype=np.uint8)
    numbers[[ord(name) for name in tiles.letters]] = range(len(tiles.letters))
    groups = []
    for length, words in itertools.groupby(sorted(seen, key=len), key=len):
        codes = np.frombuffer("".join(words).encode("utf-32-le"), dtype="<u4")
        groups.append(numbers[codes].reshape(-1, length))
    return groups


def _split(line: str) -> tuple[str, str]:
    """A line's word, and whatever follows it."""
    found = _FIRST_CELL.match(line)
    assert found is not None
    return found[1].rstrip(_STUDY_MARKS), found[2]


def _title_lines(lines: list[str]) -> int:
    """How many of the first lines are titles: up to the last that is unlike the list below."""
    entries = [_split(line) for line in lines]
    titles = 0
    for index, (word, rest) in enumerate(entries[: min(4, len(entries) - 1)]):
        below = entries[index + 1 :]
        names = [name.upper() for name, _ in below]
        other_case = any(
            not case(word) and all(case(name) for name, _ in below)
            for case in (str.isupper, str.islower)
        )
        in_order = sorted(names) == names or sorted(names, key=lambda n: (len(n), n)) == names
        misplaced = word.upper() > names[0] and (len(word) >= len(names[0]))
        lone_text = bool(rest) and not any(text for _, text in below)
        heading = word.lower() in _HEADINGS and (index == 0 or index == titles or other_case)
        if (
            ((rest or heading) and other_case)
            or ((lone_text or heading) and misplaced and in_order and index < 3)
            or (heading and misplaced and (index == 0 or lone_text))
        ):
            titles = index + 1
    return titles
