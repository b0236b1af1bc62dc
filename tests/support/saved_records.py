"""Records that self-play saves, and what people leave out of theirs."""

import re

from cluster import api
from tests.support.helpers import SMALL_GAME

GAMES = 1000


def evaluated(folder, games, **options):
    options = SMALL_GAME | {"save_games": folder, "sample": games, "workers": 0} | options
    return api.evaluate(games=games, **options)


def some(saved, count):
    return sorted(saved[0].iterdir())[:count]


def without_racks(text, name):
    text = re.sub(rf"(?m)^>{name}: \S+ -(\S+) \+", lambda f: f">{name}: -{len(f[1])} +", text)
    return re.sub(rf"(?m)^>{name}: [A-Z?]+ (?!\()", f">{name}: ", text)


def without_rules(text):
    """As other programs save a game, and as simctl did up to version 0.2."""
    return re.sub(r"(?m)^#description.*\n", "", text)
