"""A player who knows other words than her opponent. She keeps a board of her own, on an engine with
her words, where a word that she does not know is as a phony: she can play through it, but she forms
only words that she knows."""

import numpy as np

from sim.constants import SEATS
from sim.jit import Struct, address, entry, struct_type
from sim.jit.scalar import at, each_bit
from sim.players.player import PLAYER, Choice, Player, ask
from sim.search.board import clear_board, put_tile, update_block
from sim.search.state import ENGINE, LANES

_STATE = struct_type(
    player=PLAYER,
    engine=np.int64,  # the address of her ENGINE
    added=(np.int64, LANES),  # masks of squares
)


@entry
def _choose(engine: Struct, view: Struct, state: int) -> Choice:
    own = at(state, 0, _STATE)
    hers, shared = at(own.engine, 0, ENGINE), engine.board
    if view.turns < SEATS:
        clear_board(hers)
    for lane in range(LANES):
        squares = shared.squares[lane].occupied & ~hers.board.squares[lane].occupied
        own.added[lane] = squares
        for square in each_bit(squares):
            put_tile(hers, lane, square, shared.squares[lane].cells[square])
    for lane in range(LANES):
        for square in each_bit(own.added[lane] & ~(own.added[lane] >> 1)):
            update_block(hers, lane, square)
    return ask(own.player, hers, view)


class WithOwnWords(Player):
    choose, state_type = _choose, _STATE

    def __init__(self, player: Player) -> None:
        super().__init__(player.engine, player.leaves)
        self.player = player
        self.state["player"], self.state["engine"] = player.struct, address(player.engine.state)
