"""One game under tournament rules, and the statistics taken as it is played."""

import numpy as np

from sim.constants import MAX_KINDS, MAX_SCORELESS_TURNS, MAX_TILES, POINT, RACK_SIZE
from sim.jit import Array, Record, inline, kernel, record_type
from sim.jit.scalar import at, scramble
from sim.search import codes
from sim.search.best import search_turn
from sim.search.board import clear_board, place
from sim.search.state import SIZES
from sim.selfplay.bag import BAG, bag_size, fill_bag, put_back, take
from sim.selfplay.ghosts import GHOSTS, complete_racks, draw_ghosts, look_up_worths
from sim.selfplay.ledger import LEDGER, balance_ledger, book_draw, close_ledger, open_ledger
from sim.selfplay.usage import count_usage

# Each play uses up a tile, and at most five scoreless turns come between two plays.
MAX_TURNS = MAX_SCORELESS_TURNS * (MAX_TILES + 1)
_ENDGAME_TILES = 12  # the endgame adds as much to the spread's variance as this many draws

PLAYER = record_type(
    rack=(np.int32, SIZES),  # sorted
    size=np.int64,
    score=np.int64,
    leaves=np.int64,  # the address of a leave table
    rank=np.int64,  # of the rack, while it is full
)
TURN = record_type(move=np.int64, score=np.int32, size=np.int32, rack=(np.int32, SIZES))
# A full rack, and the equity of its best move.
SAMPLE = record_type(rank=np.int32, equity=np.float32)
GAME = record_type(
    ghosts=GHOSTS,
    players=(PLAYER, 2),
    ledger=LEDGER,
    bag=BAG,
    usage=(np.float64, MAX_KINDS),  # the first player's less the second's
    returned=(np.int64, RACK_SIZE),
    log=np.int64,  # the address of a table of TURN
    turns=np.int64,
    scoreless=np.int64,
    is_over=np.int64,
    signature=np.int64,
    # Settings.
    seed=np.int64,
    is_paired=np.int64,
    tables=(np.int64, 2),  # the addresses of the two leave tables
    turn_score=np.float64,  # a guess at the mean, which affects precision alone
    total_tiles=np.int64,
    samples=np.int64,  # the address of a table of SAMPLE
    capacity=np.int64,
    sampled=np.int64,
    pair_wins=np.float64,
)


@kernel
def deal(engine: Record, game: Record, number: int) -> None:
    """Start game `number`. A pair shares its deal, and the tables change seats."""
    seed = scramble(game.seed, number >> game.is_paired)
    clear_board(engine)
    fill_bag(game.bag, seed)
    open_ledger(game.ledger)
    game.ghosts.random.seed, game.ghosts.random.steps = scramble(seed, -1), 0
    game.turns = game.scoreless = game.is_over = 0
    for tile in range(MAX_KINDS):
        game.usage[tile] = 0
    for seat in range(2):
        player = game.players[seat]
        player.size = player.score = 0
        player.leaves = game.tables[seat ^ (number & game.is_paired)]
    for seat in range(2):
        _draw(game, seat)


@inline
def rack_value(engine: Record, player: Record) -> int:
    value = 0
    for index in range(player.size):
        value += engine.values[player.rack[index]]
    return value


@kernel
def choose_move(engine: Record, game: Record) -> tuple[int, int]:
    """The move with the best score plus leave, and its score."""
    player, bag = game.players[game.turns & 1], bag_size(game.bag)
    opponent_value = 0 if bag else rack_value(engine, game.players[~game.turns & 1])
    search_turn(engine, player.rack, player.size, player.leaves, bag, opponent_value)
    best = engine.search.best
    if bag and game.sampled < game.capacity:
        sample = at(game.samples, game.sampled, SAMPLE)
        sample.rank, sample.equity = player.rank, best.equity / POINT
        game.sampled += 1
    # This move does not depend on what the opponent just drew, so it may inform that forecast.
    if bag:
        game.ledger.draw.lead -= best.equity / POINT
    return best.move, best.score


@kernel
def make_move(engine: Record, game: Record, move: int, score: int) -> None:
    seat, count = game.turns & 1, codes.count_of(move)
    player, turn = game.players[seat], at(game.log, game.turns, TURN)
    turn.move, turn.score, turn.size = move, score, player.size
    for index in range(SIZES):
        turn.rack[index] = player.rack[index]
    game.turns += 1
    player.score += score
    for index in range(count):
        game.returned[index] = codes.tile_of(codes.cell_of(move, index), engine.blank)
        remove_tile(player.rack, game.returned[index])
    player.size -= count
    if move < codes.EXCHANGE:
        count_usage(engine, move, game.usage, 1.0 - 2.0 * seat)
        place(engine, move)
        game.scoreless = 0  # whatever the play scored
    else:
        game.scoreless += 1
    if count and bag_size(game.bag):
        _draw(game, seat)
    if codes.EXCHANGE <= move < codes.PASS:
        for index in range(count):
            put_back(game.bag, seat, game.returned[index])
    if player.size == 0:
        _settle_rack(engine, game, 1 - seat, seat, 2)
    elif game.scoreless == MAX_SCORELESS_TURNS:
        for holder in range(2):
            _settle_rack(engine, game, holder, holder, -1)
    if game.is_over:
        _book_waiting_draw(game)
        balance_ledger(game.ledger, (game.players[0].score - game.players[1].score) / POINT)


@inline
def remove_tile(rack: Array, tile: int) -> None:
    """From a sorted rack that holds it."""
    found = False
    for index in range(RACK_SIZE):
        found |= rack[index] == tile
        rack[index] = rack[index + found]


@kernel
def _settle_rack(engine: Record, game: Record, holder: int, payee: int, times: int) -> None:
    """End the game: `payee` scores the tiles of `holder` so many times."""
    player = game.players[holder]
    game.players[payee].score += times * rack_value(engine, player)
    for index in range(player.size):
        game.usage[player.rack[index]] += times * (1 - 2 * payee)
    game.is_over = 1


@kernel
def _draw(game: Record, seat: int) -> None:
    """Refill a rack from a bag that is not empty. The draw waits to be booked."""
    player, bag, draw = game.players[seat], game.bag, game.ledger.draw
    _book_waiting_draw(game)
    draw.seat, draw.bag_size = seat, bag_size(bag)
    draw.count = min(RACK_SIZE - player.size, draw.bag_size)
    draw.left = (draw.bag_size + _ENDGAME_TILES) / (game.total_tiles + _ENDGAME_TILES)
    draw.lead = (player.score - game.players[1 - seat].score) / POINT + game.turn_score / 2
    for tile in range(MAX_KINDS):
        draw.bag[tile] = bag.counts[tile]
    draw_ghosts(game.ghosts, bag, draw)
    for index in range(draw.count):
        draw.tiles[index, 0] = take(bag, seat)
    complete_racks(game.ghosts, draw, player.rack, player.size)
    player.size += draw.count
    player.rank = game.ghosts.ranks[0]


@inline
def _book_waiting_draw(game: Record) -> None:
    look_up_worths(game.ghosts, game.ledger.draw)
    book_draw(game.ledger)


@kernel
def close_game(game: Record, sums: Record, number: int) -> None:
    first, second = game.players[0].score, game.players[1].score
    close_ledger(game.ledger, sums, (first - second) / POINT, game.usage)
    sums.score += (first + second) / POINT
    sums.turns += game.turns
    signature = scramble(scramble(number, first), second)
    for turn in range(game.turns):
        move = at(game.log, turn, TURN).move
        signature = scramble(signature, move)
        sums.bingos += move < codes.EXCHANGE and codes.count_of(move) == RACK_SIZE
        sums.exchanges += codes.EXCHANGE <= move < codes.PASS
    game.signature ^= signature
    win = 0.5 * np.sign(first - second)
    if game.is_paired and number & 1:
        sums.pair_wins += game.pair_wins - win
        sums.pair_wins_squared += (game.pair_wins - win) ** 2
    game.pair_wins = win
