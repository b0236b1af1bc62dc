"""How the results of games under fixed values are shown."""

from cluster.api import EvaluationResult, MatchResult, Result
from cluster.terminal import print_table, say


def show_evaluation(result: EvaluationResult) -> None:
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
    say(
        "",
        "{games:,} games: error {error:.2f}, mean score {mean_score:.1f}, "
        "{bingos_per_player:.2f} bingos a player, first player wins "
        "{first_player_win_rate:.1%}.".format(**document),
        "Luck: the tiles drawn explain {luck_share:.1%} of the spread's variance "
        "(its deviation is {spread_sd:.1f}).".format(**document),
        "Skill: with leaves a player wins {skill_win_rate:.1%} against one without.".format(
            **document
        ),
    )


def show_leaves(result: Result) -> None:
    say(f"Wrote {result['file']}, learned from {result['games']:,} games.")


def show_match(result: MatchResult) -> None:
    rate = "{win_rate:.2%} ± {win_rate_se:.2%} of {games:,} games".format(**result.to_dict())
    say(f"{result.sides[0]} wins {rate} against {result.sides[1]}.")


def show_bench(result: Result) -> None:
    line = "{games:,} games, {games_per_second:,.0f} games/s, signature {signature}"
    say(line.format(**result.to_dict()))
