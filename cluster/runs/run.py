"""A run: a search for fair values under way, in its directory."""

import logging
import time

from analysis.fair.search import State, ValueSearch
from analysis.fair.summary import RunSummary
from analysis.measure.bids import Measurement, error
from analysis.options.loading import load_game
from analysis.play.batches import Batch
from cluster.console.progress import Progress
from cluster.execution.placement import Placement
from cluster.runs.committing import CommittingExperiment
from cluster.store import inputs, results
from cluster.store.directory import Directory, Status, Stored

log = logging.getLogger(__name__)


def is_short_of(goal: float | None, tolerance: float, is_converged: bool) -> bool:
    """Whether a result at this tolerance leaves something to do for the goal."""
    return goal is not None and (goal < tolerance or (goal > tolerance and not is_converged))


class Run(CommittingExperiment[State, RunSummary]):
    """Without `seconds`, it has the time that its settings give it."""

    experiment: ValueSearch

    def __init__(self, directory: Directory, seconds: float | None = None, name: str = "") -> None:
        search = ValueSearch(*inputs.load(directory))
        super().__init__(directory, search, seconds or search.settings.max_time, name)

    @property
    def tolerance(self) -> float:
        return self.experiment.tolerance(self.state)

    def loosen(self, goal: float | None) -> None:
        """If the run is still searching for a tighter tolerance, give that up for this one."""
        if goal and self.state.final is None and goal > self.tolerance:
            has_begun = self._batch_games > 0
            if self.state.rounds:  # the batch at hand was planned for the tighter one
                self._played, self._ended_games = None, 0
            self._turn_to(self.experiment.extended(self.state, goal, has_begun))

    def extend(self, goal: float | None) -> None:
        """If the run has ended short of this tolerance, keep that result and go on."""
        is_short = is_short_of(goal, self.tolerance, self.state.outcome == "converged")
        if goal and self.is_done and is_short:
            kept = sum(bool(extension.outcome) for extension in self.state.extensions)
            results.keep_results(self.directory, kept + 1)
            self._turn_to(self.experiment.extended(self.state, goal))

    def _turn_to(self, state: State) -> None:
        self.state = state
        self.write_status({"state": "running"})
        self.commit()

    def announce(self, batch: Batch, measured: Measurement, progress: Progress) -> None:
        if batch.rival is None:
            bids = self.experiment.measure(measured.tally).bids(self.experiment.settings.objective)
            self.error = error(bids.mean, measured.tiles)
        super().announce(batch, measured, progress)

    def _standing(self) -> Status:
        done = self.summary
        return {
            "converged": done["converged"] if done else False,
            "tolerance": self.tolerance,
            "iterations": done["iterations"] if done else len(self.state.rounds),
            "error": done["error"] if done else self.error,
            "warnings": done["warnings"] if done else [],
        }

    def _write_results(self) -> RunSummary:
        search, leaves = self.experiment, self.experiment.leaves(self.state)
        tables, self._last_tables = self._last_tables.get(self.state.learner.model), {}
        leaves = tables[0] if tables and search.game.leaves is None else leaves
        return results.write_run(self.directory, search, self.state, leaves)


def check(manifest: Stored) -> None:
    settings = inputs.settings_of(manifest)
    ValueSearch(settings, load_game(settings))


def carry_on(directory: Directory, placement: Placement, seconds: float) -> RunSummary:
    """It turns to a looser goal at once, and to a tighter one when it has finished."""
    run, goal, deadline = Run(directory, seconds), directory.goal, time.monotonic() + seconds
    run.loosen(goal)
    summary = run.drive(placement)
    if not is_short_of(goal, summary["tolerance"], summary["converged"]):
        return summary
    if (left := deadline - time.monotonic()) > 0:
        (run := Run(directory, left)).extend(goal)
        return run.drive(placement)
    directory.write_status(directory.status(is_live=False) | {"state": "stopped", "goal": goal})
    log.warning(
        f"time ran out before the run could turn to tolerance {goal:g}, so this result is at "
        f"{summary['tolerance']:g}; `simctl resume {directory.path}` goes on to {goal:g}"
    )
    return summary


lay_out, write_report = inputs.lay_out, results.rewrite_run_report
