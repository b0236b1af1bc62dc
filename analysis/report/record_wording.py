"""The bids from records in words and columns, for the terminal and the page alike."""

from typing import Any

from analysis.measure.bids import BID_KEYS
from analysis.records.bids import RecordBids

Bids = dict[str, tuple[float, float] | None]  # by tile: its bid and that one's standard error


def bid_columns(document: RecordBids) -> dict[str, Bids]:
    """Each source's bids, by its heading. Games by rack are left out where they add none."""
    key = BID_KEYS[document["objective"]]
    columns: dict[str, dict[str, Any]] = {"whole games": document["tiles"]}
    if document["by_rack"]["tiles"] and document["by_rack"]["games"] > document["games"]:
        columns["by rack"] = document["by_rack"]["tiles"]
    if document["simulated"]:
        columns["self-play"] = document["simulated"]["tiles"]
    return {
        heading: {n: None if t[key] is None else (t[key], t[f"{key}_se"]) for n, t in tiles.items()}
        for heading, tiles in columns.items()
    }


def records_verdict(document: RecordBids) -> list[str]:
    """What a reader of those columns must know."""
    files, by_rack = document["games"] + len(document["skipped_files"]), document["by_rack"]
    gain = "final spread" if document["objective"] == "spread" else "chance of winning"
    lines = [
        f"A tile's bid is what drawing it added to the {gain}, in points.",
        f"Whole games: the {document['games']:,} of {files:,} records that show every draw.",
    ]
    if "by rack" in bid_columns(document):
        lines.append(
            f"By rack: {by_rack['games']:,} records that show all the draws of at "
            "least one player. These bids are biased, because the other rack is hidden: tiles that "
            "players keep read too high, in English the blank by up to a tenth and S by a sixth."
        )
    elif more := by_rack["games"] - document["games"]:
        lines.append(
            f"Another {more:,} show one player's draws. They would bias the bids, and are left "
            "out unless you give --hidden-racks."
        )
    if simulated := document["simulated"]:
        line = (
            "Self-play: {games:,} games between two {player} players, with the words of {lexicon}."
        )
        lines += [line.format(**simulated), *simulated["warnings"]]
    return lines
