"""Word lists as text: which lines are entries, and where in a line its word stands.

    QI a vital force        the word comes first, which is the rule
    17,QI,0.003             after a number
    AEINRST  NASTIER        after its own letters in order, an *alphagram*
    bcf  AT  e              after its *hooks*, the letters that can go before it
    walk/DGS                before Hunspell's flags
    AA AB AD AE             among others, if they are all in order

A header that names the column of the words settles it. Whatever else is in doubt is refused.
"""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from sim.errors import at_line, shown
from sim.formats.text import content_lines, is_number, table_rows

_FIRST_CELL = re.compile(r'"?\s*([^\s,;:|"(]*)[\s,;"]*(.*)', re.DOTALL)
_TOKEN = re.compile(r'[^\s,;:|"(]+')
_STUDY_MARKS = "#+$*"  # study lists flag new words, or those of one lexicon only
_HEADINGS = {"word", "words", "wordlist", "entry", "lexicon"}
_HEAD, _SAMPLE = 50, 400  # lines that show where titles end, and how the entries are laid out
_ADVICE = "put one word on each line, or add a header that names its column `word`"

Line = tuple[int, str]
Tokens = list[str]


def listed_words(text: str, path: Path, notes: list[str], literally: bool) -> Iterator[Line]:
    """Each word with the number of its line. `notes` gets what the user should be told."""
    lines = content_lines(text)
    head = [line for line in itertools.islice(lines, _HEAD) if not literally or _split(line[1])[0]]
    if not literally and (header := _header(head)):
        return _column(text, path, header)
    titles = _title_lines([line for _, line in head if _split(line)[0]])
    is_counted = not literally and len(head) > 1 and head[0][1].isdecimal()  # as Hunspell's are
    if titles and not is_counted:
        notes.append(f"read line {head[0][0]}, {shown(head[0][1])}, as a title")
    entries = [*head[1 if is_counted else titles :], *lines]
    if literally:
        return _first_words(entries)
    sample = entries[:: 1 + len(entries) // _SAMPLE]
    if (is_counted or path.suffix.lower() == ".dic") and any("/" in line for _, line in sample):
        notes.append("read as Hunspell's stems: the forms that their flags stand for are left out")
        return _first_words([(number, line.split("/")[0]) for number, line in entries])
    return _laid_out(entries, sample, path, notes)


def _first_words(entries: list[Line]) -> Iterator[Line]:
    words = ((number, line if line.isalpha() else _split(line)[0]) for number, line in entries)
    return (entry for entry in words if entry[1])


def _header(head: list[Line]) -> Line | None:
    """A line such as `rank,word,count`, among the titles."""
    for number, line in head[:4]:
        cells = [cell.strip(' "').lower() for cell in re.split(r"[\t,;|]", line)]
        is_alone = not any(_HEADINGS & set(_tokens(n.lower())[:1]) for m, n in head if m > number)
        if len(cells) > 1 and {"word", "words"} & set(cells) and not any(map(is_number, cells)):
            return (number, line) if is_alone or cells[0] not in _HEADINGS else None
    return None


def _column(text: str, path: Path, header: Line) -> Iterator[Line]:
    delimiter = next(mark for mark in "\t;|," if mark in header[1])
    below = "\n" * (header[0] - 1) + text.split("\n", header[0] - 1)[-1]
    rows = table_rows(below, path, delimiter)
    headings = [cell.lower() for cell in next(rows)[1]]
    column = headings.index("word" if "word" in headings else "words")
    for number, cells in rows:
        if column >= len(cells) or not (word := _split(cells[column])[0]):
            raise at_line(path, number, f"column {column + 1}, that of the words, is empty")
        yield number, word


def _laid_out(
    entries: list[Line], sample: list[Line], path: Path, notes: list[str]
) -> Iterator[Line]:
    rows = [_tokens(line) for _, line in sample]
    longer = [(line, row) for line, row in zip(sample, rows, strict=True) if len(row) > 1]
    if not longer and all(_split(line)[0] for _, line in sample):
        return _first_words(entries)
    skips = []
    for is_extra, what in _BEFORE_THE_WORD.items():
        rest = [row for row in rows if len(row) > 1]
        if is_extra(rest) and any(is_extra([row]) for row in rest):
            skips.append(is_extra)
            rows = [row[len(row) > 1 and is_extra([row]) :] for row in rows]
            notes.append(f"read the words that follow {what}")
    if not skips and 2 * len(longer) >= len(rows) and longer:
        (number, line), tokens = longer[0][0], [token for row in rows for token in row]
        if _are_all_words(tokens):
            if not _is_in_order([token.upper() for token in tokens]):
                raise at_line(path, number, f"{shown(line)} may be several words: {_ADVICE}")
            return ((number, word) for number, line in entries for word in _tokens(line))
        if 2 * len({row[0] for row in rows if row}) <= len({row[1] for _, row in longer}):
            raise at_line(path, number, f"the first column repeats, as no words would: {_ADVICE}")
    elif not skips and longer:
        number, line = longer[0][0]
        notes.append(f"only a line's first word counts (line {number}: {shown(line)})")
    return ((n, word) for n, line in entries for word in _past(_tokens(line), skips)[:1])


def _tokens(line: str) -> Tokens:
    stripped = (token.rstrip(_STUDY_MARKS).strip("·") for token in _TOKEN.findall(line))
    return list(filter(None, stripped))


def _past(tokens: Tokens, skips: list[Callable[[list[Tokens]], bool]]) -> Tokens:
    for is_extra in skips:
        tokens = tokens[len(tokens) > 1 and is_extra([tokens]) :]
    return tokens


def _are_numbers(rows: list[Tokens]) -> bool:
    return 2 * sum(is_number(row[0].rstrip(")")) for row in rows) > len(rows)


def _are_alphagrams(rows: list[Tokens]) -> bool:
    pairs = ((row[0].upper(), row[1].upper()) for row in rows)
    found = [list(first) == sorted(second) for first, second in pairs]
    return all(found) or (len(found) > 9 and 2 * sum(found) > len(found))


def _are_hooks(rows: list[Tokens]) -> bool:
    """They are in lower case and in order, and their word is in upper case."""

    def is_hooked(row: Tokens) -> bool:
        hooks = [letter for letter in row[0] if letter.isalpha()]
        return row[0].islower() and hooks == sorted(set(hooks)) and row[1].isupper()

    return any(map(is_hooked, rows)) and all(is_hooked(r) or r[0].isupper() for r in rows)


# What may stand first in a line, in the order in which it may come.
_BEFORE_THE_WORD: dict[Callable[[list[Tokens]], bool], str] = {
    _are_numbers: "a number",
    _are_alphagrams: "their alphagrams",
    _are_hooks: "their hooks",
}


def _are_all_words(tokens: Tokens) -> bool:
    """Definitions and labels differ from their words in case, or repeat, or have other signs."""
    text = "".join(tokens)
    is_alike = text.isupper() or text.islower() or all(map(str.istitle, tokens))
    is_plain = text.replace("·", "").replace("[", "").replace("]", "").isalpha()
    return is_alike and is_plain and min(map(len, tokens)) > 1 and _hardly_repeat(tokens)


def _hardly_repeat(tokens: Tokens) -> bool:
    return len(set(tokens)) >= 0.95 * len(tokens)


def _is_in_order(names: Tokens) -> bool:
    return sorted(names) == names or sorted(names, key=lambda name: (len(name), name)) == names


def _split(line: str) -> tuple[str, str]:
    """A line's first word, and whatever follows it."""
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
        in_order = _is_in_order(names)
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
