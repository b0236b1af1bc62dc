"""Options, filled in from the rules that a position or a record states. Those given stand."""

import logging
from dataclasses import replace
from typing import TypeVar

from analysis.options import game as o
from sim.defaults import BUILT_IN
from sim.errors import InputError, shown
from sim.formats.file_rules import FileRules
from sim.game import Game
from sim.lexicon.named import find_lexicon, where_sought

_Options = TypeVar("_Options", bound=o.ScoringOptions)
_WithWords = TypeVar("_WithWords", bound=o.GameOptions)

log = logging.getLogger(__name__)


def following(options: _Options, stated: FileRules, source: object) -> tuple[_Options, FileRules]:
    """Also what is left standing of `stated`. `source` names the file in a refusal."""
    options = options.copy()
    try:
        stated.check_variant()
        if options["edition"] is None:
            if not options["board"]:
                stated.check_board()
            is_named = not options["tiles"] or stated.words  # simctl's editions bring a board too
            options["edition"] = stated.edition() if is_named else None
            if options["bingo_bonus"] is None:
                options["bingo_bonus"] = stated.bingo_bonus
        else:
            stated = replace(stated, tiles=None, layout=None)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None
    if options["blank_penalty"] is None:
        options["blank_penalty"] = stated.blank_penalty
    options["blanks"] = options["blanks"] or stated.blanks
    options["leftover"] = options["leftover"] or stated.leftover
    return options, stated


def with_named_lexicon(options: _WithWords, stated: FileRules) -> _WithWords:
    """With no lexicon still, if none is given, and none is named or it is not found."""
    options = options.copy()
    if options["lexicon"] is None and (name := stated.lexicon):
        options["lexicon"] = BUILT_IN if name.lower() == BUILT_IN else find_lexicon(name)
    return options


def with_own_lexicon(options: _WithWords, stated: FileRules, source: object) -> _WithWords:
    """For judging moves, which under any other words would be wrong."""
    options = with_named_lexicon(options, stated)
    if options["lexicon"] is not None:
        return options
    if stated.lexicon:
        raise InputError(
            f"{source} names the lexicon {shown(stated.lexicon)}, but {where_sought()}: "
            "give its file with --lexicon"
        )
    raise InputError(
        f"{source} does not name its lexicon: give the one that was played with --lexicon, "
        f"or else --lexicon {BUILT_IN}"
    )


def check_lexicon(stated: FileRules, game: Game, source: object, is_given: bool) -> None:
    """One that was only found by its name must have the very words that the record vouches for."""
    name = game.lexicon.name
    if not stated.lexicon or not stated.names_other_words(name, game.lexicon.digest):
        return
    if not is_given:
        raise InputError(
            f"{source} was played with other words than those of {shown(name)}, which its "
            "lexicon's name leads to: give its own with --lexicon"
        )
    log.warning(
        f"the game names the lexicon {shown(stated.lexicon)}, but the words in use are "
        f"others, from {shown(name)}"
    )
