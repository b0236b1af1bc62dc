"""simctl from Python: a function for each command, with its options as arguments (docs/python.md).

    from cluster import api

    result = api.evaluate(games=3000, leaves="none", workers=0)
    result.tiles.sort("bid")

Bad input raises `InputError`, and work that fails raises `RunError`. Nothing is printed without
`progress=True`; the same messages go to the loggers `sim`, `analysis` and `cluster`.
"""

import logging

from cluster.api.functions import (
    bench,
    design,
    endgame,
    evaluate,
    launch,
    leaves,
    match,
    moves,
    preendgame,
    prob,
    replay,
    report,
    resume,
    review,
    status,
    sweep,
)
from cluster.api.results import (
    DesignResult,
    DirectoryResult,
    EvaluationResult,
    MatchResult,
    MovesResult,
    PositionResult,
    RecordsResult,
    ReplayResult,
    Result,
    ReviewResult,
    RunResult,
    SweepPlan,
    SweepResult,
    WordsResult,
)
from cluster.console.terminal import LOGGERS
from sim.errors import IllegalError, InputError, RunError

__all__ = [
    "DesignResult",
    "DirectoryResult",
    "EvaluationResult",
    "IllegalError",
    "InputError",
    "MatchResult",
    "MovesResult",
    "PositionResult",
    "RecordsResult",
    "ReplayResult",
    "Result",
    "ReviewResult",
    "RunError",
    "RunResult",
    "SweepPlan",
    "SweepResult",
    "WordsResult",
    "bench",
    "design",
    "endgame",
    "evaluate",
    "launch",
    "leaves",
    "match",
    "moves",
    "preendgame",
    "prob",
    "replay",
    "report",
    "resume",
    "review",
    "status",
    "sweep",
]

for _logger in LOGGERS:  # with no handler at all, Python would print warnings
    _logger.addHandler(logging.NullHandler())
