"""The commands as functions that take their options by position, in the released order."""

import inspect
from collections.abc import Callable
from typing import Any

from cluster.commands.main import COMMANDS
from cluster.compat import options

_GAME, _WORK = "lexicon tiles board bingo_bonus values", "workers address max_wait"


def _ordered(name: str, order: str) -> Callable[..., None]:
    current = inspect.signature(COMMANDS[name]).parameters
    parameters = [current[option] for option in [*order.split(), "json"]]
    signature = inspect.Signature([p.replace(kind=p.POSITIONAL_OR_KEYWORD) for p in parameters])

    def call(*args: Any, **kwargs: Any) -> None:
        COMMANDS[name](**signature.bind(*args, **kwargs).arguments)

    call.__signature__ = signature  # type: ignore[attr-defined]
    call.__name__, call.__doc__ = name, COMMANDS[name].__doc__
    return call


Contender, RunPath = options.annotation("match", "leaves_a"), options.annotation("status", "path")
launch = _ordered(
    "launch",
    "out tolerance objective method iterations games max_time pin min_value max_value total "
    f"integer {_GAME} leaves seed {_WORK} mirror",
)
resume = _ordered("resume", f"source out max_time {_WORK} mirror")
status = _ordered("status", "path")
report = _ordered("report", "path")
sweep = _ordered("sweep", f"file out dry_run max_time {_WORK} mirror")
evaluate = _ordered(
    "evaluate", f"games objective endgame_depth save_games sample {_GAME} leaves seed {_WORK}"
)
leaves = _ordered("leaves", f"out games {_GAME} seed {_WORK}")
match = _ordered("match", f"leaves_a leaves_b games {_GAME} seed {_WORK}")
bench = _ordered("bench", f"games {_GAME} leaves seed")
moves = _ordered("moves", f"position top turn rack {_GAME} leaves")
endgame = _ordered("endgame", f"position outcome max_time turn rack {_GAME}")
preendgame = _ordered(
    "preendgame", f"position racks opponent_racks moves max_time turn rack {_GAME} {_WORK}"
)
replay = _ordered("replay", "files turn tiles board bingo_bonus values")
prob = _ordered("prob", "words draw blanks held gone simulate top lexicon tiles seed")
