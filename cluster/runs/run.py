"""A run: a search for fair values under way, in its directory."""

import logging
import time
from concurrent.futures import Future
from typing import Any

from analysis.fair.search import ValueSearch
from analysis.fair.state import State
from analysis.fair.summary import RunSummary
from analysis.measure.health import refuse_no_game
from analysis.options.loading import load_game
from analysis.play.batches import Learner
from cluster.execution.collector import Played
from cluster.execution.placement import Placement
from cluster.execution.tasks import leaves_file
from cluster.execution.worker import Worker
from cluster.runs.committing import CommittingExperiment
from cluster.store import inputs, results
from cluster.store.directory import Directory, Status
from cluster.store.manifest import Stored
from cluster.store.trust import resume_line

log = logging.getLogger(__name__)


def is_short_of(goal: float | None, tolerance: float, is_converged: bool) -> bool:
    """Whether a result at this tolerance leaves something to do for the goal."""
    return goal is not None and (goal < tolerance or (goal > tolerance and not is_converged))


class Run(CommittingExperiment[State, RunSummary]):
    """Without `seconds`, it has the time that its settings give it."""

    experiment: ValueSearch
    kind = "run"

    def __init__(self, directory: Directory, seconds: float | None = None, name: str = "") -> None:
        search = ValueSearch(*inputs.load(directory))
        super().__init__(directory, search, seconds or search.settings.max_time, name)

    @property
    def tolerance(self) -> float:
        return self.experiment.tolerance(self.state)

    def loosen(self, goal: float | None) -> None:
        """If the run is still searching for a tighter tolerance, give that up for this one."""
        if goal and self.state.final is None and goal > self.tolerance:
            has_begun = self._unfinished_games > 0
            if self.state.rounds:  # the batch at hand was planned for the tighter one
                self._played = None
            self._turn_to(self.experiment.extended(self.state, goal, has_begun))

    def extend(self, goal: float | None) -> None:
        """If the run has ended short of this tolerance, keep that result and go on."""
        is_short = is_short_of(goal, self.tolerance, self.state.outcome == "converged")
        if goal and self.is_done and is_short:
            kept = sum(bool(extension.outcome) for extension in self.state.extensions)
            results.keep_results(self.directory, kept + 1)
            self._turn_to(self.experiment.extended(self.state, goal))

    def error_of(self, played: Played) -> float:
        return self.experiment.error_of(played.tally)

    def _learner(self) -> Learner:
        return self.state.learner

    def _turn_to(self, state: State) -> None:
        self.state = state
        self.write_status({"state": "running"})
        self.commit()

    def _standing(self) -> Status:
        done = self.summary
        return {
            "converged": done["converged"] if done else False,
            "tolerance": self.tolerance,
            "iterations": done["iterations"] if done else len(self.state.rounds),
            "error": done["error"] if done else self.error,
            "warnings": done["warnings"] if done else [],
        }

    def _details(self) -> dict[str, Any]:
        tiles, old, new = self.experiment.tiles, self.experiment.game.values, self.state.step.values
        return {"values": {tiles.names[tile]: (old[tile], new[tile]) for tile in tiles.file_order}}

    def submit_files(self) -> Future[Any] | None:
        """An actor makes a cell's files. A lone run's driver has nothing else to do, and spares its
        actor the time and memory that polars and matplotlib take. It asks only for the leaves."""
        if self._is_hurried:
            return None
        search, submit = self.experiment, self._tables.executor.submit
        leaves = self._tables.leaves(search.leaves(self.state))
        terms = leaves, self._tables.classes(search.game), search.tiles
        if not self.name:
            return submit(leaves_file, *terms)
        return submit(_cell_files, self.directory.manifest(), search, self.state, *terms)

    def _write_results(self, made: results.RunFiles | bytes | None) -> RunSummary:
        search, state = self.experiment, self.state
        assert state.final is not None
        if not isinstance(made, results.RunFiles):
            leaves = made or results.leaves_file(search.game, search.leaves(state))
            made = results.run_files(self.directory.manifest(), search, state, leaves)
        results.write_run(self.directory, search.game, state.final.values, made)
        return made.summary


def _cell_files(
    worker: Worker, manifest: Stored, search: ValueSearch, state: State, *terms: Any
) -> results.RunFiles:
    """`terms` are those of `leaves_file`."""
    return results.run_files(manifest, search, state, leaves_file(worker, *terms))


def check(manifest: Stored) -> None:
    settings = inputs.settings_of(manifest)
    refuse_no_game(game := load_game(settings))
    ValueSearch(settings, game)


def carry_on(directory: Directory, placement: Placement, seconds: float) -> RunSummary:
    """It turns to a looser goal at once, and to a tighter one when it has finished."""
    goal, deadline = directory.goal, time.monotonic() + seconds
    summary: RunSummary | None = results.finished_elsewhere(directory)
    if summary is None:
        (run := Run(directory, seconds)).loosen(goal)
        summary = run.drive(placement)
    if not is_short_of(goal, summary["tolerance"], summary["converged"]):
        return summary
    if (left := deadline - time.monotonic()) > 0:
        (run := Run(directory, left)).extend(goal)
        return run.drive(placement)
    directory.write_status(directory.status(is_live=False) | {"state": "stopped", "goal": goal})
    log.warning(
        f"time ran out before the run could turn to tolerance {goal:g}, so this result is at "
        f"{summary['tolerance']:g}; `{resume_line(directory)}` goes on to {goal:g}"
    )
    return summary


lay_out, write_report = inputs.lay_out, results.rewrite_run_report
