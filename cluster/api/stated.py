"""Options, filled in from the rules that a position or a record states. Those given stand."""

import logging
from typing import TYPE_CHECKING, TypeVar

from cluster.api import options as o
from sim.errors import InputError, shown

if TYPE_CHECKING:
    from sim.game import Game
    from sim.rules.stated import Stated

_Options = TypeVar("_Options", bound=o.ScoringOptions)

log = logging.getLogger(__name__)


def following(options: _Options, stated: "Stated", source: object) -> _Options:
    """`source` names the file in a refusal."""
    options = options.copy()
    try:
        stated.check_variant()
        if options["edition"] is None:
            if not options["board"]:
                stated.check_board()
            options["edition"] = None if options["tiles"] else stated.edition()
            if options["bingo_bonus"] is None:
                options["bingo_bonus"] = stated.bingo_bonus
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    return options


def check_lexicon(stated: "Stated", game: "Game") -> None:
    if stated.lexicon and stated.names_other_words(game.lexicon.name):
        log.warning(
            f"the game names the lexicon {shown(stated.lexicon)}, but the words in use are "
            f"{shown(game.lexicon.name)}: give its own with --lexicon"
        )
