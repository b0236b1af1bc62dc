"""The name under which what is learned about a game is cached. It imports little."""

import json
from dataclasses import astuple
from pathlib import Path

import analysis
from sim.cache import digest, source_digest
from sim.game import Game
from sim.multisets import LeaveTable
from sim.players import stand_in


def learning_key(game: Game) -> str:
    """Of the game, and of all the code that decides which games are played and what they teach."""
    code = source_digest(Path(analysis.__file__).parent, Path(__file__).parent)
    player = game.program.sha256 if game.program else stand_in(game.player)
    terms = json.dumps([astuple(game.rules), list(map(float, game.values)), player])
    as_floats = json.loads(terms, parse_int=float)  # 50 and 50.0 are the same game
    return digest(code, repr(as_floats), game.words.digest)


def warm_up_key(game: Game, seed: int) -> tuple[str | LeaveTable, ...]:
    """All that the game's warm-up with this seed depends on."""
    given = () if game.leaves is None else (game.leaves,)
    return learning_key(game), str(seed), *given
