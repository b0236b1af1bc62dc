"""How game records are shown: checked, reviewed, and as bids."""

from typing import Any

from cluster.api import Result
from cluster.terminal import print_table, say

Document = dict[str, Any]
_MISMATCH = "  line {line}: the {what} is recorded as {recorded}, but is {computed}"
_MOST_SHOWN, _MOST_PLAYERS, _MOST_SKIPPED = 10, 20, 3


def show_replay(result: Result) -> None:
    for game in result["games"]:
        say("{}: {} to {}".format(game["file"], *game["scores"]), f"  {game['cgp']}")
        say(*(_MISMATCH.format(**mismatch) for mismatch in game["mismatches"]))
        _show_flaws(game)


def _show_flaws(game: Document) -> None:
    say(*("  line {line}: impossible: {cause}".format(**fault) for fault in game["impossible"]))
    say(*("  line {line}: racks disagree: {cause}".format(**doubt) for doubt in game["doubts"]))


def _amount(value: float | None, style: str = "+.1f", error: float | None = None) -> str:
    if value is None:
        return "?"
    return format(round(value, 2) + 0.0, style) + (
        f" ± {error:{style.lstrip('+')}}" if error else ""
    )


def show_review(result: Result) -> None:
    from analysis.review.words import HEADINGS, LEGEND, game_verdict, table_rows

    document = result.to_dict()
    games = document["games"]
    for game in games if len(games) <= _MOST_SHOWN else ():
        say(game["file"])
        _show_flaws(game)
        headings = list(map(str.lower, HEADINGS))
        print_table(headings, (list(row.values()) for row in table_rows(game)), left=6)
        say("", *game_verdict(game), "")
    if len(games) > 1:
        _show_totals(document["players"], len(games))
    say(*(line.format(player=document["player"]) for line in LEGEND))
    _show_report(document)


def _show_totals(players: list[Document], games: int) -> None:
    rows = (
        (
            player["name"],
            f"{player['games']:,}",
            "{turns_known:,} of {turns:,}".format(**player),
            _amount(player["loss_per_turn"], ".1f", player["loss_per_turn_se"]),
            "{draws_known:,} of {draws:,}".format(**player),
            _amount(player["luck"], "+,.0f"),
            _amount(player["luck_per_draw"], "+.2f", player["luck_per_draw_se"]),
        )
        for player in players[:_MOST_PLAYERS]
    )
    headings = "player", "games", "turns known", "loss a turn", "draws known", "luck", "luck a draw"
    print_table(headings, rows)
    say("")
    if games > _MOST_SHOWN:
        say(f"These are the totals of {games:,} games. --json has every turn and every player.")


def _show_report(document: Document) -> None:
    if document["report"]:
        say(f"Wrote {document['report']}.")


def show_peoples_bids(result: Result) -> None:
    from analysis.people.words import bid_columns, peoples_verdict

    document = result.to_dict()
    columns = bid_columns(document)
    rows = (
        (
            letter,
            f"{tile['value']:g}",
            *(
                _amount(tiles[letter]["bid_spread"], error=tiles[letter]["bid_spread_se"])
                for tiles in columns.values()
            ),
        )
        for letter, tile in document["tiles"].items()
    )
    print_table(("tile", "value", *columns), rows)
    say("", *peoples_verdict(document))
    for reason, count in document["skipped"].items():
        files = [row for row in document["skipped_files"] if row["reason"] == reason]
        say(f"Skipped {count:,}: {reason}" + ", such as" * (count > _MOST_SKIPPED))
        say(*("  {file}: {cause}".format(**row) for row in files[:_MOST_SKIPPED]))
    if not document["simulated"]:
        say("--games N sets N games of self-play beside these, and --report FILE also charts them.")
    _show_report(document)
