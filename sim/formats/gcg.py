"""GCG game records, read into events. `sim.records.replay` plays them."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from sim.constants import MAX_VALUE, POINT
from sim.errors import InputError, at_line, shown
from sim.formats.text import parse_number, read_text
from sim.rules.position import COORDINATE
from sim.rules.tiles import Rack, TileSet

# This project's own pragma, for games played under other values: `#tile-values ?=-17 A=1 ...`
VALUES_PRAGMA = "#tile-values"
MAX_EVENTS = 2000
_MAX_SCORE = 1e6
_AMOUNT = r"\d+(?:[.,]\d+)?"
_SCORES = re.compile(rf"(?<!\S)(\+-?|-)({_AMOUNT})\s+([+-]?{_AMOUNT})(?!\S)")
_ADJUSTMENTS = ("(challenge)", "(time)")

# A "gain" is the opponent's rack at the end, and a "loss" one's own.
Kind = Literal["play", "exchange", "pass", "withdrawal", "adjustment", "gain", "loss"]


@dataclass(frozen=True)
class Event:
    """Scores are thousandths. `rack` may be partial or empty."""

    line: int
    player: int
    kind: Kind
    rack: Rack
    score: int
    total: int
    place: str = ""
    word: str = ""
    tiles: Rack = ()  # of a gain or a loss


@dataclass
class GameRecord:
    path: Path
    names: list[str | None] = field(default_factory=lambda: [None, None])
    events: list[Event] = field(default_factory=list)
    last_racks: list[Rack] = field(default_factory=lambda: [(), ()])
    values: tuple[float, ...] | None = None


def read_gcg(path: Path, tiles: TileSet) -> GameRecord:
    record, in_note = GameRecord(path), False
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = line.strip()
        try:
            if line.startswith("#"):
                _read_pragma(record, line.split(), tiles)
                in_note = line.lower().startswith(("#note", "#description"))
            elif line.startswith(">") and (not in_note or re.match(r">\S+:", line)):
                record.events.append(_read_event(record, number, line, tiles))
                in_note = False
            elif line and record.events and not in_note and not line.startswith("//"):
                raise InputError(f"{shown(line)} is neither an event (>) nor a pragma (#)")
            if len(record.events) > MAX_EVENTS:
                raise InputError(f"more than the limit of {MAX_EVENTS:,} events")
        except InputError as error:
            raise at_line(path, number, error) from None
    if not record.events and not any(record.names):
        raise InputError(f"{path}: not a GCG record: it has no players and no events")
    return record


def _read_pragma(record: GameRecord, words: list[str], tiles: TileSet) -> None:
    pragma = words[0].lower()
    if pragma in ("#player1", "#player2") and len(words) > 1:
        player = int(pragma[-1]) - 1
        if record.names[player] not in (None, words[1]):
            raise InputError(f"{pragma} is repeated with another name")
        record.names[player] = words[1]
    elif pragma in ("#rack1", "#rack2") and len(words) > 1:
        record.last_racks[int(pragma[-1]) - 1] = tiles.rack(words[1])
    elif pragma == VALUES_PRAGMA:
        pairs = (word.partition("=") for word in words[1:])
        given = {tiles.tile(name): parse_number(value, MAX_VALUE) for name, _, value in pairs}
        if len(given) != tiles.kinds:
            raise InputError(f"{pragma} does not list every tile of this set")
        record.values = tuple(given[tile] for tile in range(tiles.kinds))


def _read_event(record: GameRecord, number: int, line: str, tiles: TileSet) -> Event:
    name, colon, rest = line[1:].partition(":")
    # The last pair of numbers: in `-3 +0 120` the first number counts tiles.
    pairs = [found for i in range(len(rest)) if (found := _SCORES.match(rest, i))]
    if not colon or not pairs:
        raise InputError("expected an event such as `>name: RACK 8G WORD +score total`")
    found = pairs[-1]
    score = round(parse_number(found[2], _MAX_SCORE) * POINT) * (-1 if "-" in found[1] else 1)
    total = round(parse_number(found[3], _MAX_SCORE) * POINT)
    words = rest[: found.start()].split()
    is_play = len(words) >= 2 and COORDINATE.fullmatch(words[-2]) is not None
    held, action = (words[:-2], words[-2:]) if is_play else (words[:-1], words[-1:])
    if len(held) > 1 or not action:
        raise InputError(f"{shown(' '.join(words))} is not a rack and a move")
    rack = tiles.rack("".join(held))
    kind, listed = _kind(action, rack, tiles)
    player = _player(record, name.strip(), kind)
    if kind == "gain" and found[1] == "-" and not _has_just_played(record, player):
        kind = "loss"
    place, word = action if is_play else ("", "")
    return Event(number, player, kind, rack, score, total, place, word, listed)


def _kind(action: list[str], rack: Rack, tiles: TileSet) -> tuple[Kind, Rack]:
    text = action[0]
    if len(action) == 2:
        return "play", ()
    if text in ("-", "--"):
        return ("pass" if text == "-" else "withdrawal"), ()
    if text.startswith("-"):
        return "exchange", () if text[1:].isdecimal() else tiles.rack(text[1:])
    if text.lower() in _ADJUSTMENTS:
        return "adjustment", ()
    if text.startswith("(") and text.endswith(")"):
        listed = tiles.rack(text[1:-1])
        return ("loss" if listed == rack else "gain"), listed
    raise InputError(f"{shown(text)} is not a move")


def _has_just_played(record: GameRecord, player: int) -> bool:
    turns = [event for event in record.events if event.kind not in ("adjustment", "gain", "loss")]
    return bool(turns) and (turns[-1].kind, turns[-1].player) == ("play", player)


def _player(record: GameRecord, name: str, kind: Kind) -> int:
    names = record.names
    if names[0] == names[1] == name:  # only the order of events tells them apart
        last = record.events[-1].player if record.events else 1
        return 1 - last if kind in ("play", "exchange", "pass", "loss") else last
    for known in (names, [known and known.casefold() for known in names]):
        if (sought := name if known is names else name.casefold()) in known:
            return known.index(sought)
    if None not in names:
        raise InputError(f"{shown(name)} is neither of the two players")
    names[names.index(None)] = name
    return names.index(name)
