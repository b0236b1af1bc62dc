"""The former ways to queue a pair, with a bound that is no longer kept."""

from sim.jit import Record, inline
from sim.search import plays


@inline
def queue_letters(engine: Record, pair: Record, key: int, slot: int, bound: int) -> None:
    plays.queue_word(engine, pair, key, slot)


@inline
def queue_wild(engine: Record, key: int, slot: int, bound: int, blanks: int) -> None:
    plays.queue_blanks(engine, key, slot, blanks)
