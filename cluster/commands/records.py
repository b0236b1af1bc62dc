"""How game records are shown: checked, reviewed, and as bids."""

from cluster.api import Result
from cluster.api.results import Document
from cluster.console.terminal import print_table, say

_MISMATCH = "  line {line}: the {what} is recorded as {recorded}, but is {computed}"
_MOST_SHOWN, _MOST_PLAYERS, _MOST_SKIPPED = 10, 20, 3


def show_replay(result: Result) -> None:
    for game in result["games"]:
        say("{}: {} to {}".format(game["file"], *game["scores"]), f"  {game['cgp']}")
        _show_flaws(game)


def _show_flaws(game: Document) -> None:
    say(*(_MISMATCH.format(**mismatch) for mismatch in game["mismatches"]))
    say(*("  line {line}: impossible: {cause}".format(**fault) for fault in game["impossible"]))
    say(*("  line {line}: racks disagree: {cause}".format(**doubt) for doubt in game["doubts"]))


def show_review(result: Result) -> None:
    from analysis.report import review_wording as words

    document = result.to_dict()
    games = document["games"]
    for game in games if len(games) <= _MOST_SHOWN else ():
        say("{file}, with the words of {lexicon}".format(**game))
        _show_flaws(game)
        rows = (list(row.values()) for row in words.table_rows(game))
        print_table(list(map(str.lower, words.HEADINGS)), rows, left=6)
        say("", *words.game_verdict(game), "")
    if len(games) > 1:
        totals = words.total_rows(document["players"][:_MOST_PLAYERS])
        print_table(list(map(str.lower, words.TOTAL_HEADINGS)), totals)
        say("")
    if len(games) > _MOST_SHOWN:
        say(f"These are the totals of {len(games):,} games. --json has every turn and player.")
    say(*words.legend(document))
    _show_report(document)


def _show_report(document: Document) -> None:
    if document["report"]:
        say(f"Wrote {document['report']}.")


def _bid(bid: tuple[float, float] | None) -> str:
    return "{:+z.1f} ± {:.1f}".format(*bid) if bid else "?"


def show_peoples_bids(result: Result) -> None:
    from analysis.report.record_wording import bid_columns, peoples_verdict

    document = result.to_dict()
    columns = bid_columns(document)
    rows = (
        (letter, f"{tile['value']:g}", *(_bid(tiles[letter]) for tiles in columns.values()))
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
