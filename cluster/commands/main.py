"""`simctl`: the commands, and how each way of ending becomes a line and an exit status."""

import contextlib
import gc
import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Any

import typer

from cluster import api
from cluster.commands import games, odds, positions, records, runs
from cluster.commands.parsing import application
from cluster.console import signals
from cluster.console.terminal import forgive_lost_errors, print_json, reporting
from sim.errors import InputError, RunError

# Each API function, and what shows its result, under the headings of `simctl --help`.
PANELS: dict[str, dict[Callable[..., object], Callable[[Any], None]]] = {
    "Fair values": {
        api.launch: runs.show_work,
        api.design: runs.show_work,
        api.resume: runs.show_work,
        api.status: runs.show_status,
        api.report: runs.show_report,
        api.sweep: runs.show_work,
    },
    "Fixed values": {
        api.evaluate: games.show_evaluation,
        api.compare: runs.show_work,
        api.leaves: games.show_leaves,
        api.match: games.show_match,
        api.bench: games.show_bench,
    },
    "Positions and words": {
        api.moves: positions.show_moves,
        api.endgame: positions.show_endgame,
        api.preendgame: positions.show_preendgame,
        api.prob: odds.show_words,
    },
    "Real games": {
        api.replay: records.show_replay,
        api.review: records.show_review,
    },
}
_SHOWS = {function: show for panel in PANELS.values() for function, show in panel.items()}
# Between searches for cycles. With Python's 700, those take a tenth of the time spent importing.
_NEW_OBJECTS = 50_000

log = logging.getLogger(__name__)


def _call_and_show(function: Any, given: dict[str, Any], is_json: bool) -> int:
    with contextlib.redirect_stdout(sys.stderr):  # a player of the user's own may print
        result = function(**given)
    if is_json:
        print_json(result.to_dict())
        runs.print_verdict(result)
    else:
        _SHOWS[function](result)
    sys.stdout.flush()  # typer ends quietly if the pipe has closed, as in `simctl prob 7 | head`
    return int(result.has_failures)


def run(arguments: list[str]) -> int:
    """Returns the exit status."""
    with reporting():
        return _run(arguments)


def _run(arguments: list[str]) -> int:
    app = application(PANELS, _call_and_show)
    try:
        return int(app(arguments or ["--help"], prog_name="simctl", standalone_mode=False))
    except typer.TyperException as error:
        log.error(error.format_message())
        return 2
    except InputError as error:
        log.error(error)
        return 2
    except (RunError, OSError) as error:
        log.error(error)
        return 1
    except signals.Interrupted as interruption:
        return interruption.status


def main() -> None:
    signals.install()
    forgive_lost_errors()
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows a pipe's has no Polish letters
    # The driver's matrices are tiny, and idle BLAS threads would spin on the actors' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_NEW_OBJECTS)
    status = run(sys.argv[1:])
    gc.freeze()  # or the exit takes a second to search numba's objects for cycles
    sys.exit(status)


if __name__ == "__main__":
    main()
