"""How words' chances are shown."""

from typing import Any

from cluster.api import Result
from cluster.console.terminal import errors, printable, say


def show_words(result: Result) -> None:
    document = result.to_dict()
    if "probability" in document:
        say(_line(document | {"word": "Any bingo"}))
    say(*map(_line, document["words"]))
    if document["lexicon"]:  # beside the list, which other programs may read line by line
        errors.print(printable(f"Lexicon: {document['lexicon']}"))


def _line(row: dict[str, Any]) -> str:
    line = f"{row['rank']:>6}  " if "rank" in row else ""
    line += "{word}  {probability:.6g}  ({ways:,} of {draws:,} draws of {draw})".format(**row)
    if "simulated" in row:
        line += "  simulated {:.4g}, 95% interval {:.4g} to {:.4g}".format(
            row["simulated"], *row["simulated_interval"]
        )
    return line
