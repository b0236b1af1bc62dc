"""`simctl`: the commands, and how each way of ending becomes a line and an exit status."""

import gc
import importlib.metadata
import logging
import os
import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from cluster import api
from cluster.commands import games as measure
from cluster.commands import positions, records, runs, words
from cluster.commands.generate import command
from cluster.console import signals
from cluster.console.terminal import forgive_lost_errors, reporting
from sim.errors import InputError, RunError

app = typer.Typer(
    help="What should each Scrabble tile be worth, so that drawing it is "
    "neither lucky nor unlucky?",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# Each API function, and what shows its result, under the headings of `simctl --help`.
_PANELS: dict[str, dict[Callable[..., api.Result], Callable[[Any], None]]] = {
    "Fair values": {
        api.launch: runs.show_study,
        api.design: runs.show_study,
        api.resume: runs.show_study,
        api.status: runs.show_status,
        api.report: runs.show_report,
        api.sweep: runs.show_study,
    },
    "Fixed values": {
        api.evaluate: measure.show_evaluation,
        api.leaves: measure.show_leaves,
        api.match: measure.show_match,
        api.bench: measure.show_bench,
    },
    "Positions and words": {
        api.moves: positions.show_moves,
        api.endgame: positions.show_endgame,
        api.preendgame: positions.show_preendgame,
        api.prob: words.show_words,
    },
    "Real games": {
        api.replay: records.show_replay,
        api.review: records.show_review,
    },
}
COMMANDS = {
    function.__name__: app.command(rich_help_panel=panel)(command(function, show))
    for panel, functions in _PANELS.items()
    for function, show in functions.items()
}

log = logging.getLogger(__name__)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"simctl {importlib.metadata.version('fair-tiles')}")
        raise typer.Exit


@app.callback()
def _main_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass


def run(arguments: list[str]) -> int:
    """Returns the exit status."""
    with reporting():
        return _run(arguments)


def _run(arguments: list[str]) -> int:
    try:
        status = app(arguments or ["--help"], prog_name="simctl", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        log.error(error.format_message())
        return 2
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
    return status or 0


def main() -> None:
    signals.install()
    forgive_lost_errors()
    # The driver's matrices are tiny, and idle BLAS threads would spin on the actors' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = run(sys.argv[1:])
    gc.freeze()  # or the exit takes a second to search numba's objects for cycles
    sys.exit(status)


if __name__ == "__main__":
    main()
