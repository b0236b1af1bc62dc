"""A run: a study under way, in its directory."""

from collections.abc import Callable

from analysis.play.batches import Batch
from analysis.measure.bids import Measurement, error
from analysis.fair.search import State
from cluster.console.progress import Progress
from cluster.store.directory import Document
from cluster.store.results import RunDirectory
from cluster.runs.committing import KeptExperiment


def is_short_of(goal: float | None, tolerance: float, is_converged: bool) -> bool:
    """Whether a result at this tolerance leaves something to do for the goal."""
    return goal is not None and (goal < tolerance or (goal > tolerance and not is_converged))


class Run(KeptExperiment[State]):
    """`name` tells it from a sweep's other cells."""

    directory: RunDirectory

    def __init__(
        self,
        directory: RunDirectory,
        name: str = "",
        max_time: float | None = None,
        release: Callable[[], None] = lambda: None,
    ) -> None:
        self.study = directory.study()
        budget = max_time or self.study.settings.max_time
        super().__init__(directory, self.study, name, budget, release)

    def loosen(self, goal: float | None) -> None:
        """If the run is still searching for a tighter tolerance, give that up for this one."""
        if goal and self.state.final is None and goal > self.study.tolerance(self.state):
            has_begun = self._batch_games > 0
            if self.state.rounds:  # the batch at hand was planned for the tighter one
                self._played, self._ended_games = None, 0
            self._turn_to(self.study.extended(self.state, goal, has_begun))

    def extend(self, goal: float | None) -> None:
        """If the run has ended short of this tolerance, keep that result and go on."""
        is_converged = self.state.outcome == "converged"
        if self.is_done and is_short_of(goal, self.study.tolerance(self.state), is_converged):
            assert goal is not None
            self.directory.keep_results(1 + sum(bool(e.outcome) for e in self.state.extensions))
            self._turn_to(self.study.extended(self.state, goal))

    def _turn_to(self, state: State) -> None:
        self.state = state
        self.write_status("running")
        self.commit()

    @property
    def games(self) -> int:
        return self.state.total_games + self._batch_games

    def announce(self, batch: Batch, measured: Measurement, progress: Progress) -> None:
        if batch.rival is None:
            bids = self.study.measure(measured.tally).bids(self.study.settings.objective)
            self.error = error(bids.mean, measured.tiles)
        super().announce(batch, measured, progress)

    def _hurried(self) -> State:
        return self.study.hurried(self.state)

    def _standing(self) -> Document:
        return {
            "converged": False,
            "tolerance": self.study.tolerance(self.state),
            "iterations": len(self.state.rounds),
            "total_games": self.games,
            "error": self.error,
        }

    def _write_results(self) -> tuple[Document, Document]:
        tables, self._last_tables = self._last_tables.get(self.state.learner.model), {}
        leaves = tables[0] if tables and self.study.game.leaves is None else None
        summary = self.directory.write_results(self.study, self.state, leaves)
        return summary, {k: summary[k] for k in ("converged", "iterations", "error", "warnings")}
