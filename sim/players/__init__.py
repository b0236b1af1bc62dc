"""The ways to choose a move. To add one, write its file after `static` and list it here."""

from sim.players.player import Player
from sim.players.static import StaticPlayer

# By the name that `Conditions.players` uses. The endgame player has none: it takes over from any.
PLAYERS: dict[str, type[Player]] = {
    "static": StaticPlayer,
}
