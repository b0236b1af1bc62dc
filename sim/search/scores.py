"""Scoring a word that fits its span, and keeping the moves that reach the floor."""

import numpy as np

from sim.constants import BLANK_FLAG, RACK_SIZE
from sim.jit import Struct, inline, kernel
from sim.jit.scalar import at, copy_struct, count_bits, each_bit, prefetch, scramble, signed
from sim.lexicon import lookup
from sim.lexicon.lookup import BLOCK
from sim.search import codes
from sim.search.board import key_between
from sim.search.state import CHANCES, FOUND, unpack_factors, unpack_span
from sim.search.subracks import CHOOSE, GROUP_START, MASK_OF
from sim.search.unknown_words import forms_unknown_word


@inline
def offer(search: Struct, move: int, score: int, equity: int) -> None:
    """List the move, or keep it if it is the best so far."""
    if equity < search.floor:
        return
    if search.listing:
        if search.is_ranking:
            _rank(search, move, score, equity)
            return
        if search.listed < search.capacity:
            found = at(search.listing, search.listed, FOUND)
            found.move, found.score, found.equity = move, score, equity
        search.listed += 1
    elif equity > search.best.equity or move < search.best.move:
        search.best.move, search.best.score, search.best.equity = move, score, equity
        search.floor = equity


@kernel
def _rank(search: Struct, move: int, score: int, equity: int) -> None:
    """An insertion sort. Once the listing is full, its last move sets the floor."""
    place = search.listed
    while place:
        above = at(search.listing, place - 1, FOUND)
        if above.equity > equity or (above.equity == equity and above.move < move):
            break
        if place < search.capacity:
            copy_struct(at(search.listing, place, FOUND), above)
        place -= 1
    if place < search.capacity:
        found = at(search.listing, place, FOUND)
        found.move, found.score, found.equity = move, score, equity
    search.listed = min(search.listed + 1, search.capacity)
    if search.listed == search.capacity:
        search.floor = at(search.listing, search.listed - 1, FOUND).equity


@inline
def weight_of(spans: Struct, opening: int, multiplier: int) -> int:
    """How many times a tile on this opening counts."""
    weight: int = multiplier * (spans.letter_extra[opening] + 1) + spans.cross_multiplier[opening]
    return weight


@inline
def _is_overlooked(engine: Struct, pair: Struct, word: int, count: int) -> bool:
    """This only takes plays away, so the search's bounds still hold."""
    search, serial = engine.search, at(engine.lexicon.serials, word, np.int32)
    is_overlooked: bool = scramble(search.glance, serial) % CHANCES < search.overlooked[count]
    return is_overlooked or (search.unknown != 0 and forms_unknown_word(engine, pair, word))


@kernel
def score_word(engine: Struct, pair: Struct, word: int) -> None:
    """Offer the word once for each way to place the subrack's blanks in it."""
    lane, count, opening = unpack_span(pair.span)
    if engine.search.glance and _is_overlooked(engine, pair, word, count):
        return
    slot = pair.slot
    rack, spans, keys = engine.rack, engine.board.spans[lane], engine.lexicon.letter_keys
    letters = lookup.word_at(engine.lexicon, word, pair.length).letters
    score, start, cells = spans.constant[count - 1, opening], pair.start, 0
    multiplier, _ = unpack_factors(spans.factors[count - 1, opening])
    missing = -rack.key[slot]  # becomes the key of the letters that the blanks stand for
    for place in range(opening, opening + count):
        letter = signed(letters[spans.square[place] - start])
        cells = cells << codes.CELL_BITS | letter
        score += weight_of(spans, place, multiplier) * engine.values[letter]
        missing += keys[letter]
    if not rack.blanks and score + rack.leave[slot] < engine.search.floor:
        return
    through = key_between(engine.board.squares[lane], start, start + pair.length)
    if missing + rack.key[slot] + through != pair.key:
        return  # it has the same tag, but other letters
    move = codes.play_code(lane, spans.square[opening], count) | codes.cell_code(count - 1, cells)
    blanks = count_bits(MASK_OF[slot] & rack.blanks)
    score -= blanks * engine.blank_penalty if count == RACK_SIZE else 0
    for choice in range(CHOOSE[count, blanks]):
        blanked = signed(MASK_OF[GROUP_START[blanks] + choice])
        key = change = flags = 0
        for index in each_bit(blanked):
            letter = codes.cell_of(move, index)
            key += keys[letter]
            flags |= codes.cell_code(index, BLANK_FLAG)
            difference = engine.values[engine.blank] - engine.values[letter]
            change += weight_of(spans, opening + index, multiplier) * difference
        equity = score + change + rack.leave[slot]
        if key == missing and equity >= engine.search.floor:
            prefetch(engine.lexicon.blocks, word, BLOCK)  # for when it is placed
            prefetch(engine.lexicon.blocks, word + 1, BLOCK)  # it may end in the next cache line
            offer(engine.search, move | flags, score + change, equity)
