"""A run: a study under way, in its directory."""

from collections.abc import Callable

from analysis.batches import Batch
from analysis.bids import Measurement, error
from analysis.experiments.study import State
from cluster.progress import Progress
from cluster.store.directory import Document
from cluster.store.run import RunDirectory
from cluster.studies.kept import KeptExperiment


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

    def extend(self, tolerance: float) -> None:
        """If the run has ended at a looser tolerance, keep that result and go on to this one."""
        if self.is_done and tolerance < self.study.tolerance(self.state):
            self.directory.keep_results(len(self.state.extensions) + 1)
            self.state = self.study.extended(self.state, tolerance)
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
            "iterations": len(self.state.rounds),
            "total_games": self.games,
            "error": self.error,
        }

    def _write_results(self) -> tuple[Document, Document]:
        tables, self._last_tables = self._last_tables.get(self.state.learner.model), {}
        leaves = tables[0] if tables and self.study.game.leaves is None else None
        summary = self.directory.write_results(self.study, self.state, leaves)
        return summary, {key: summary[key] for key in ("converged", "iterations", "error")}
