"""People's bids in words and columns, for the terminal and the page alike."""

from analysis.letters import Document


def bid_columns(document: Document) -> dict[str, Document]:
    """Each source's tiles, by its heading. Games by rack are left out where they add none."""
    columns = {"whole games": document["tiles"]}
    if document["by_rack"]["games"] > document["games"]:
        columns["by rack"] = document["by_rack"]["tiles"]
    if document["simulated"]:
        columns["self-play"] = document["simulated"]["tiles"]
    return columns


def peoples_verdict(document: Document) -> list[str]:
    """What a reader of those columns must know."""
    columns, files = bid_columns(document), document["games"] + len(document["skipped_files"])
    lines = [
        "A tile's bid is what drawing it added to the final spread, in points.",
        f"Whole games: the {document['games']:,} of {files:,} records that show every draw.",
    ]
    if "by rack" in columns:
        lines.append(
            f"By rack: {document['by_rack']['games']:,} records that show all the draws of at "
            "least one player. These bids are biased, because the other rack is hidden: tiles that "
            "players keep read too high, in English the blank by up to a tenth and S by a sixth."
        )
    if simulated := document["simulated"]:
        line = (
            "Self-play: {games:,} games between two {player} players, with the words of {lexicon}."
        )
        lines.append(line.format(**simulated))
    return lines
