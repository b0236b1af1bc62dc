"""`simctl`: the commands, and how each way of ending becomes a line and an exit status."""

import logging
import os
import sys

import typer

from cluster import signals
from cluster.commands import measure, positions, records, runs, words
from cluster.terminal import log_to_stderr
from sim.errors import InputError, RunError

app = typer.Typer(
    help="What should each Scrabble tile be worth, so that drawing it is "
    "neither lucky nor unlucky?",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_COMMANDS = {
    "Fair values": (runs.launch, runs.resume, runs.status, runs.report, runs.sweep),
    "Fixed values": (measure.evaluate, measure.leaves, measure.match, measure.bench),
    "Positions and words": (
        positions.moves,
        positions.endgame,
        positions.preendgame,
        records.replay,
        words.prob,
    ),
}
for _panel, _commands in _COMMANDS.items():
    for _command in _commands:
        app.command(rich_help_panel=_panel)(_command)

log = logging.getLogger(__name__)


def run(arguments: list[str]) -> int:
    """Returns the exit status."""
    log_to_stderr()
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
    # The driver's matrices are tiny, and idle BLAS threads would spin on the actors' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
