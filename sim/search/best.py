"""One turn's search: the move with the best equity, or a list of all moves."""

from sim.constants import BLANK_FLAG
from sim.jit import Array, Struct, inline, kernel
from sim.jit.scalar import highest_bit, lowest_bit, only_if, signed
from sim.search import bounds, codes, subracks
from sim.search.bounds import NO_SPAN
from sim.search.plays import empty_queues
from sim.search.scores import offer
from sim.search.spans import refresh_spans
from sim.search.state import ANY_SUBRACK, LEAVE, LOWEST, NOTHING
from sim.search.subrack_bounds import open_span
from sim.search.subracks import CHOOSE, GROUP_START, MASK_OF, SLOT_OF

# Spans whose words are looked up at once: more leave the floor stale, most of all at first, when it
# is lowest. A blank makes far more words, so with one they are about half as many.
_FIRST_TOGETHER, _LATER_TOGETHER = 3, 7


@kernel
def search_turn(
    engine: Struct,
    tiles: Array,
    size: int,
    leaves: int,
    bag: int,
    opponent_leftover: int,
    exchanges_left: int,
) -> None:
    """Search for a sorted rack, with the leave table at address `leaves`.

    The result is `search.best`, unless `search.listing` asks for all moves that reach
    `search.least_listed`.
    """
    rack, search, bag = engine.rack, engine.search, bag if bag > engine.last_bag else 0
    subracks.list_subracks(engine, tiles, size, leaves)
    refresh_spans(engine)
    lanes = engine.board.active & ~search.overlooked_lanes
    bounds.fit_lanes(engine, lanes)  # while the rack's table rows are on their way
    subracks.look_up_words(engine)
    if bag:
        subracks.look_up_leaves(rack, leaves)
    else:
        subracks.set_endgame_leaves(engine, opponent_leftover)
    subracks.summarise(rack)
    search.floor = search.least_listed if search.listing else LOWEST
    search.best.equity, search.listed = NOTHING, 0
    offer(search, codes.PASS, 0, _pass_equity(engine, bag))
    exchangeable = min(size, bag) if bag >= engine.exchange_bag and exchanges_left > 0 else 0
    if not search.listing:
        for count in range(1, exchangeable + 1):
            search.floor = max(search.floor, rack.best[count, ANY_SUBRACK, LEAVE])
        offer(search, search.known.move, search.known.score, search.known.equity)
    _search_lanes(engine, lanes)
    if search.listing or search.best.move == codes.PASS:
        _offer_exchanges(engine, exchangeable)


@kernel
def _search_lanes(engine: Struct, lanes: int) -> None:
    """Offer every play in these lanes that reaches the floor.

    Where a span has at most one letter to play through, the rack's tables say which subracks spell
    words there. Other spans are *doubtful*: few of their look-ups find one. So they come last, when
    the floor is high, and as it then seldom rises, they can wait for memory all together. So do the
    spans with low bounds, which by then have mostly dropped out.
    """
    bounds.bound_spans(engine, lanes)
    _open_by_bound(engine)
    _open_late(engine)


@inline
def _open_by_bound(engine: Struct) -> None:
    """Here and below, one loop steps from chain to chain, or from mask to mask, without a branch.
    The processor would guess the end of each inner loop wrongly."""
    search, buckets = engine.search, bounds.queue_spans(engine.search)
    share = 2 if engine.rack.blanks else 1
    together = _FIRST_TOGETHER // share
    span = signed(search.first_span[highest_bit(buckets | 1)])
    while buckets:
        following = signed(search.next_span[span])
        is_last = following == NO_SPAN
        buckets ^= is_last << highest_bit(buckets)
        following += only_if(is_last, search.first_span[highest_bit(buckets | 1)] - NO_SPAN)
        if search.bounds[span] >= search.floor:
            open_span(engine, span)
            if search.opened_count == together:
                empty_queues(engine)
                together = _LATER_TOGETHER // share
        elif is_last:  # the other buckets' bounds are lower still
            break
        span = following
    empty_queues(engine)


@inline
def _open_late(engine: Struct) -> None:
    search, late, count = engine.search, engine.search.late, 0
    for index in range(search.late_count):
        first = late[index].first
        ids = late[index].ids & bounds.reaching(search, first, search.floor)
        late[count].first, late[count].ids = first, ids
        count += ids != 0
    index, places = 0, late[0].ids
    while index < count:
        span = late[index].first + lowest_bit(places)
        places &= places - 1
        index += places == 0
        places |= only_if(places == 0, late[index].ids)
        open_span(engine, span)
    empty_queues(engine)


@inline
def _pass_equity(engine: Struct, bag: int) -> int:
    """No table values seven tiles, so a pass is worth the rack's worst one-tile exchange."""
    rack = engine.rack
    if not bag:
        return subracks.stuck_equity(engine, rack.leftover[SLOT_OF[(1 << rack.size) - 1]])
    worst: int = rack.leave[GROUP_START[1]] if rack.size else 0
    for index in range(1, rack.size):
        worst = min(worst, rack.leave[GROUP_START[1] + index])
    return worst


@kernel
def _offer_exchanges(engine: Struct, most: int) -> None:
    rack = engine.rack
    for count in range(1, most + 1):
        for index in range(CHOOSE[rack.size, count]):
            if not rack.distinct[count] >> index & 1:
                continue
            slot = GROUP_START[count] + index
            move, given = codes.EXCHANGE | count << codes.COUNT_SHIFT, 0
            for held in range(rack.size):
                if MASK_OF[slot] >> held & 1:
                    tile = rack.tiles[held]
                    move |= codes.cell_code(given, BLANK_FLAG if tile == engine.blank else tile)
                    given += 1
            offer(engine.search, move, 0, rack.leave[slot])
