"""How words' chances are shown."""

from typing import TYPE_CHECKING, cast

from analysis.report.numbers import one_in
from cluster.api import WordsResult
from cluster.console.terminal import errors, printable, say

if TYPE_CHECKING:
    from analysis.odds.chances import WordChance

_SMALL = 0.05


def show_words(result: WordsResult) -> None:
    document = result.to_dict()
    if "probability" in document:
        say(_line(cast("WordChance", {**document, "word": "Any bingo"})))
    say(*map(_line, document["words"]))
    if document["lexicon"]:  # beside the list, which other programs may read line by line
        errors.print(printable(f"Lexicon: {document['lexicon']}"))


def _line(row: "WordChance") -> str:
    line = f"{row['rank']:>6}  " if "rank" in row else ""
    line += "{word}  {probability:.6g}  ({ways:,} of {draws:,} draws of {draw})".format(**row)
    if 0 < row["probability"] < _SMALL:
        line += f"  {one_in(row['probability'])}"
    if "simulated" in row:
        line += "  simulated {:.4g}, 95% interval {:.4g} to {:.4g}".format(
            row["simulated"], *row["simulated_interval"]
        )
    return line
