"""The tables of fair values, by player and by seats."""

from analysis.report.numbers import about
from analysis.report.run_wording import figure_text
from docs.tables.markdown import (
    GAME,
    by_tile,
    figure_table,
    old_and_fair,
    table,
    tile_cells,
    tile_name,
)
from docs.tables.studies import SEATS, STUDIES, TABLES

_PLAYERS = "casual", "club", "static", "strong"


def headline(studies):
    return old_and_fair(studies["builtin"], 4)


def values(studies):
    run = studies["builtin"]
    columns = {
        "Today": tile_cells(run, "{old_value:g}"),
        "Its bid": tile_cells(studies["seats-today"], "{bid:+z.1f}"),
        "Fair": tile_cells(run, "**{value:.2f}**"),
        "95% interval": tile_cells(
            run, "{fair_value_interval[0]:.2f} to {fair_value_interval[1]:.2f}"
        ),
    }
    others = {"NWL2023": "nwl", "CSW2024": "csw", "Frozen leaves": "frozen"}
    return by_tile(
        columns | {k: tile_cells(studies[name], "{value:z.1f}") for k, name in others.items()}
    )


def value_games(studies):
    results = {"Today": studies["builtin"]["before"], "Fair": studies["builtin"]}
    results |= {"NWL2023": studies["nwl"], "CSW2024": studies["csw"]}
    keys = "error", *GAME, "spread_sd", "first_player_win_rate", "skill_win_rate"
    return figure_table(results | {"Frozen leaves": studies["frozen"]}, keys)


def player_values(studies):
    names = *_PLAYERS, "expert"
    return by_tile({f"`{name}`": tile_cells(studies[name], "{value:z.1f}") for name in names})


def player_games(studies):
    runs = {f"`{name}`": studies[name] for name in (*_PLAYERS, "expert")}
    return figure_table(runs, (*GAME, "better_player_win_rate"))


def players_today(studies):
    return figure_table({f"`{n}`": studies[n]["before"] for n in _PLAYERS[:3]}, GAME)


def table_values(studies):
    return by_tile(
        {
            f"`{player}`, {seats}": tile_cells(studies[name], "{value:z.1f}")
            for (player, seats), name in TABLES.items()
        }
    )


def table_seats(studies):
    def cells(one):
        wins = ", ".join(f"{share:.1%}" for share in one["seat_win_rates"])
        return wins, ", ".join(f"{points:.1f}" for points in one["seat_komi"][1:])

    runs = {key: studies[name] for key, name in TABLES.items()}
    rows = (
        [f"`{player}`, {seats}", *cells(run["before"]), *cells(run)]
        for (player, seats), run in runs.items()
    )
    headings = "Player and seats", "Wins today", "Komi today", "Wins when fair", "Komi when fair"
    results = [one for run in runs.values() for one in (run, run["before"])]
    wins, komi = (max(max(one[f"seat_{k}_se"]) for one in results) for k in ("win_rates", "komi"))
    errors = f"The standard errors are at most {wins:.1%} of the wins, and {komi:.1f} points."
    return f"{table(headings, rows)}\n\n{errors}"


def table_games(studies):
    results = {f"`{p}`, {seats}": studies[name]["before"] for (p, seats), name in TABLES.items()}
    return figure_table(results, GAME)


def stages(studies):
    runs = {name: studies["builtin" if name == "static" else name]["stages"] for name in _PLAYERS}
    rows = (
        [
            f"{tile_name(letter)}, for `{name}`",
            *(about(s["tiles"][letter], "bid_spread", "+z.1f") for s in run),
        ]
        for letter in "?Q"
        for name, run in runs.items()
    )
    return table(
        ["Tiles in the bag", *("{1} to {0}".format(*s["bag"]) for s in runs["static"])], rows
    )


def seats(studies):
    labels = {"today": "Today's values", "fair": "The fair values", "wwf": "Words With Friends"}
    rows = (
        [
            labels[name],
            *(figure_text(studies[f"seats-{name}"], k) for k in ("first_player_win_rate", "komi")),
            f"{komi:g}",
            figure_text(studies[f"komi-{name}"], "first_player_win_rate"),
        ]
        for name, (_, komi) in SEATS.items()
    )
    return table(["", "First player wins", "Komi", "Played with", "Then she wins"], rows)


def strength(studies):
    matches = {"`expert --effort 8` against `static`": studies["effort"]}
    for name in (name for name in STUDIES if "," in name):
        matches["`{}` against `{}`".format(*name.split(","))] = studies[name]
    rows = ([k, f"{one['games']:,}", about(one, "win_rate", ".1%")] for k, one in matches.items())
    return table(["Match", "Games", "The first wins"], rows)


def cautious(studies):
    names, games = ("`static`", "`cautious.py`"), studies["cautious"]["variants"]
    return figure_table(dict(zip(names, games, strict=True)), ("error", "luck_share", "turns"))
