"""`simctl`: the commands, and how each way of ending becomes a line and an exit status."""

import gc
import io
import logging
import os
import sys
from collections.abc import Callable
from typing import Any

from analysis import VERSION
from cluster import api
from cluster.commands import games, odds, positions, records, runs
from cluster.commands.parsing import parse, unknown
from cluster.console import signals
from cluster.console.terminal import forgive_lost_errors, print_json, reporting, say
from sim.errors import InputError, RunError

_HEAD = """usage: simctl COMMAND [options]

What should each Scrabble tile be worth, so that drawing it is neither lucky
nor unlucky? `simctl COMMAND --help` lists a command's options, and
`simctl --version` prints the version.

example: simctl launch --workers 8"""
# Each API function, and what shows its result, under the headings of `simctl --help`.
_PANELS: dict[str, dict[Callable[..., object], Callable[[Any], None]]] = {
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
_SHOWS = {function.__name__: show for panel in _PANELS.values() for function, show in panel.items()}

log = logging.getLogger(__name__)


def _command(name: str = "--help", *words: str) -> int:
    if name == "--version":
        say(f"simctl {VERSION}")
    elif name in ("-h", "--help"):
        print(_HEAD)
        for panel, functions in _PANELS.items():
            say("", f"{panel}:", *(f"  {one.__name__:<11} {one.__doc__}" for one in functions))
    elif name not in _SHOWS:
        raise unknown(name, "a command", _SHOWS)
    else:
        given = parse(function := getattr(api, name), list(words))
        is_json, result = given.pop("json"), function(**given)
        if is_json:
            print_json(result.to_dict())
        (runs.print_verdict if is_json else _SHOWS[name])(result)
        return int(result.has_failures)
    return 0


def run(arguments: list[str]) -> int:
    """Returns the exit status."""
    with reporting():
        return _run(arguments)


def _run(arguments: list[str]) -> int:
    try:
        status = _command(*arguments)
        sys.stdout.flush()
    except SystemExit:  # after a command's help
        return 0
    except InputError as error:
        log.error(error)
        return 2
    except BrokenPipeError:  # as in `simctl prob 7 | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (RunError, OSError) as error:
        log.error(error)
        return 1
    except signals.Interrupted as interruption:
        return interruption.status
    return status


def main() -> None:
    signals.install()
    forgive_lost_errors()
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # on Windows a pipe's has no Polish letters
    # The driver's matrices are tiny, and idle BLAS threads would spin on the actors' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = run(sys.argv[1:])
    gc.freeze()  # or the exit takes a second to search numba's objects for cycles
    sys.exit(status)


if __name__ == "__main__":
    main()
