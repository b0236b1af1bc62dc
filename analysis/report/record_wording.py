"""The bids from records in words and columns, for the terminal and the page alike."""

from typing import Any

from analysis.records.bids import RecordBids


def bid_columns(result: RecordBids) -> dict[str, dict[str, Any]]:
    """Each source's tiles, by its heading. Games by rack are left out where they add none."""
    columns: dict[str, dict[str, Any]] = {"whole games": result["tiles"]}
    if result["by_rack"]["tiles"] and result["by_rack"]["games"] > result["games"]:
        columns["by rack"] = result["by_rack"]["tiles"]
    if result["simulated"]:
        columns["self-play"] = result["simulated"]["tiles"]
    return columns


def records_verdict(result: RecordBids) -> list[str]:
    """What a reader of those columns must know."""
    files, by_rack = result["games"] + len(result["skipped_files"]), result["by_rack"]
    gain = "final spread" if result["objective"] == "spread" else "chance of winning"
    lines = [
        f"A tile's bid is what drawing it added to the {gain}, in points.",
        f"Whole games: the {result['games']:,} of {files:,} records that show every draw.",
    ]
    if "by rack" in bid_columns(result):
        lines.append(
            f"By rack: {by_rack['games']:,} records that show all the draws of at "
            "least one player. These bids are biased, because the other rack is hidden: tiles that "
            "players keep read too high, in English the blank by up to a tenth and S by a sixth."
        )
    elif more := by_rack["games"] - result["games"]:
        lines.append(
            f"Another {more:,} show one player's draws. They would bias the bids, and are left "
            "out unless you give --hidden-racks."
        )
    if simulated := result["simulated"]:
        line = "Self-play: {games:,} games of the {player} player, with the words of {lexicon}."
        lines += [line.format(**simulated), *simulated["warnings"]]
    return lines
