"""How the results of games under fixed values are shown."""

from typing import Any

from cluster.api import EvaluationResult, MatchResult, RecordsResult, Result
from cluster.commands.records import show_peoples_bids
from cluster.console.terminal import print_table, say
from sim.defaults import PLAYER


def show_evaluation(result: EvaluationResult) -> None:
    from analysis.fair.summary import game_line, players_line
    from analysis.measure.health import gone_wrong

    if isinstance(result, RecordsResult):
        show_peoples_bids(result)
        return
    document = result.to_dict()
    rows = (
        (
            letter,
            f"{tile['value']:g}",
            f"{tile['bid']:+.2f} ± {tile['bid_se']:.2f}",
            f"{tile['bid_spread']:+.2f} ± {tile['bid_spread_se']:.2f}",
            f"{tile['drawn_by_winner']:.3f}",
            f"{tile['drawn_by_loser']:.3f}",
        )
        for letter, tile in document["tiles"].items()
    )
    print_table(("tile", "value", "bid", "bid by spread", "winner drew", "loser drew"), rows)
    _show_stages(document["stages"], list(document["tiles"]))
    has_leaves = (document["skill_win_rate"], document["skill_win_rate_se"]) != (0.5, 0)
    lines = [
        "{games:,} games: error {error:.2f}; the first player wins {first_player_win_rate:.1%}.",
        "Luck: single tiles explain {luck_share:.1%} of the spread's variance (its deviation is "
        "{spread_sd:.1f})"
        + ", and whole racks with their timing {rack_luck_share:.1%}"
        * (document["rack_luck_share"] is not None)
        + ".",
        "Skill: a player who sees every play wins {better_player_win_rate:.1%} against one who "
        "overlooks some"
        + ", and one with leaves {skill_win_rate:.1%} against one without" * has_leaves
        + ".",
    ]
    say("", *gone_wrong(document["warnings"]), players_line(document), game_line(document))
    say(*(line.format(**document) for line in lines))


def _show_stages(stages: list[dict[str, Any]], letters: list[str]) -> None:
    def cell(tile: dict[str, float] | None) -> str:
        return "{bid_spread:+.1f} ± {bid_spread_se:.1f}".format(**tile) if tile else ""

    say("", "Bids by spread, by the tiles in the bag before the draw:")
    headings = ("{1}-{0}".format(*stage["bag"]) for stage in stages)
    rows = ((name, *(cell(stage["tiles"].get(name)) for stage in stages)) for name in letters)
    print_table(("tile", *headings), rows)


def show_leaves(result: Result) -> None:
    line = "Wrote {file} for the {player} player and the {lexicon} lexicon, from {games:,} games."
    say(line.format(**result.to_dict()))


def show_match(result: MatchResult) -> None:
    rate = "{win_rate:.2%} ± {win_rate_se:.2%} of {games:,} games".format(**result.to_dict())
    players, tables = result["players"], result.sides
    first, second = (
        table if set(players) == {PLAYER} else name + f" with {table}" * (len(set(tables)) > 1)
        for name, table in zip(players, tables, strict=True)
    )
    say(f"{first} wins {rate} against {second}, with the {result['lexicon']} lexicon.")


def show_bench(result: Result) -> None:
    rate = result["games_per_second"]
    line = (
        "{games:,} games, {rate} games/s, signature {signature}, player {player}, {lexicon} lexicon"
    )
    say(line.format(rate=f"{rate:,.{2 * (rate < 10)}f}", **result.to_dict()))
