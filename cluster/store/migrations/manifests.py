"""From a manifest of any released format to the current one, and the game that it began with.

Work keeps the rules, the players and the file readers with which it began: a check whose games were
played in two ways would certify neither's values.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.options.game import GameOptions
    from sim.game import Game

Stored = dict[str, Any]


def migrate(manifest: Stored, runs: list[Stored]) -> None:
    """`runs` are a sweep's cells, or the manifest itself. A setting that is filled in here is named
    as `inherited`, since no line that began the work gave it."""
    if manifest["kind"] == "sweep" and "axes" not in manifest:
        manifest["axes"] = [[key] for key in runs[0]["axes"]]
    for run in runs if manifest["format_version"] < 6 else ():
        run |= {"settings": run["settings"] | {"leftover": "signed"}, "inherited": ["leftover"]}


def game_as_it_began(plan: Stored, options: "GameOptions") -> "Game":
    """Only work from before format 6 has inherited `leftover`. Format 5 changed the readers, and
    marked its own work as not `literally` read."""
    from analysis.options.loading import load_game
    from cluster.store.migrations.readers import read_as_in_format_4
    from sim.players import PLAYERS

    if "leftover" not in plan.get("inherited", ()):
        return load_game(options)
    if plan.get("literally", True):
        options = read_as_in_format_4(options)
    if (earlier := f"earlier {options.player}") not in PLAYERS:
        return load_game(options)
    game = load_game(options.changed(player=earlier))
    return replace(game, player=options.player, played_as=earlier)
