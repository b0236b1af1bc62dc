"""How checked game records are shown."""

from cluster.api import Result
from cluster.terminal import say

_MISMATCH = "  line {line}: the {what} is recorded as {recorded}, but is {computed}"


def show_replay(result: Result) -> None:
    for game in result["games"]:
        say("{}: {} to {}".format(game["file"], *game["scores"]), f"  {game['cgp']}")
        say(*(_MISMATCH.format(**mismatch) for mismatch in game["mismatches"]))
