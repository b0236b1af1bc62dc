"""A run: a search for fair values under way, in its directory."""

import functools
import logging
import time
from collections.abc import Callable, Iterator
from typing import Any

from analysis.fair.search import ValueSearch
from analysis.fair.state import State
from analysis.fair.summary import RunSummary
from analysis.measure.health import refuse_no_game
from analysis.options.loading import load_game
from analysis.options.stamp import command_line
from analysis.play.batches import LeaveSource
from cluster.execution.actor import Shared, Worker
from cluster.execution.placement import Placement
from cluster.execution.task_functions import interpret, leave_table
from cluster.execution.tasks import Task
from cluster.runs.committing import CommittingExperiment
from cluster.store import inputs, results
from cluster.store.directory import Directory, Status, Stored
from sim.leaves.model import RackModel
from sim.multisets import LeaveTable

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
        self._made: dict[str, Any] = {}  # by its closing tasks
        self._early: dict[RackModel, LeaveTable | None] = {}  # the leaves of `early_task`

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

    def _drop_batch(self) -> None:
        if self._unfinished_games:
            self.state = self.experiment.given_up(self.state)
        super()._drop_batch()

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

    def early_task(self) -> Task | None:
        """A lone run's leaves are those of its check, if that passes."""
        search = self.experiment
        model = search.leaves(self.state)
        if self.name or not self.likely or not isinstance(model, RackModel) or model in self._early:
            return None
        self._early = {model: None}
        terms = model, self._tables.classes(search.game), search.tiles
        keep = functools.partial(self._early.__setitem__, model)
        return Task(leave_table, terms, keep, log.debug)

    def closing_tasks(self) -> Iterator[list[Task]]:
        """Workers make a cell's files. A lone run's driver has nothing else to do, and saves its
        actor the time and memory that polars and matplotlib take. What a task fails to make, the
        driver does."""
        if self._is_hurried:
            return
        search, state = self.experiment, self.state
        leaves = search.leaves(state), self._tables.classes(search.game)
        if not self.name:
            if isinstance(leaves[0], RackModel):
                if (table := self._early.get(leaves[0])) is None:
                    yield [self._making("leaves", leave_table, *leaves, search.tiles)]
                else:
                    self._made["leaves"] = table
            return
        terms = self.directory.manifest(), self.shared, state
        yield [
            self._making("result", interpret, results.run_result, *terms),
            self._making("leaves", _leaves_file, *leaves, self.shared),
        ]
        if result := self._made.get("result"):
            yield [self._making(name, interpret, draw) for name, draw in result.charts().items()]

    def _making(self, name: str, function: Callable[..., Any], *args: Any) -> Task:
        keep = functools.partial(self._made.__setitem__, name)
        return Task(function, args, keep, log.debug, is_interpreted=True)

    def _write_results(self) -> RunSummary:
        made, self._made = self._made, {}
        return results.write_run(self.directory, self.experiment, self.state, made)


def _leaves_file(
    worker: Worker, leaves: LeaveSource, classes: Shared, search: ValueSearch
) -> bytes:
    if isinstance(leaves, RackModel):
        leaves = leave_table(worker, leaves, classes, search.tiles)
    return results.leaves_file(search.game, leaves)


def check(manifest: Stored) -> None:
    settings = inputs.settings_of(manifest)
    refuse_no_game(game := load_game(settings))
    ValueSearch(settings, game)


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
        f"{summary['tolerance']:g}; `{command_line('resume', directory.path)}` goes on to {goal:g}"
    )
    return summary


lay_out, write_report = inputs.lay_out, results.rewrite_run_report
