"""Starting and resuming a design."""

import logging
import math
from typing import TYPE_CHECKING

from analysis.play.batches import Batch
from analysis.measure.bids import Measurement
from analysis.design.summary import trial_line
from analysis.options.design import DesignSettings
from analysis.design.experiment import Design, DesignState
from cluster.execution.placement import Placement
from cluster.console.progress import Progress
from cluster.store.design import DesignDirectory
from cluster.store.directory import DESIGN_RESULTS, Document
from cluster.store.manifest import wanted
from cluster.runs.committing import KeptExperiment
from cluster.runs.lifecycle import drive, keeping, mirror_of, open_mirror, stored_manifest

if TYPE_CHECKING:
    from cluster.store.mirror.sync import Mirror

log = logging.getLogger(__name__)


class DesignRun(KeptExperiment[DesignState]):
    directory: DesignDirectory

    def __init__(self, directory: DesignDirectory, max_time: float | None) -> None:
        self.design = directory.design()
        super().__init__(directory, self.design, "", max_time or self.design.settings.max_time)

    def announce(self, batch: Batch, measured: Measurement, progress: Progress) -> None:
        if self.state.current is None:  # a trial gets one line, when it ends
            super().announce(batch, measured, progress)

    def move_to(self, state: DesignState) -> None:
        if len(state.trials) > len(self.state.trials) and state.trials[-1].figures:
            log.info(trial_line(self.design.search(state)))
        super().move_to(state)

    def _hurried(self) -> DesignState:
        return self.design.hurried(self.state)

    def _standing(self) -> Document:
        games = self.state.total_games + self._batch_games
        return {"trials": len(self.state.trials), "total_games": games}

    def _write_results(self) -> tuple[Document, Document]:
        summary = self.directory.write_results(self.design, self.state)
        facts = {key: summary[key] for key in ("trials", "warnings")}
        return summary, facts | {"luck_share": summary["after"]["luck_share"]}


def start_design(
    settings: DesignSettings,
    directory: DesignDirectory,
    placement: Placement,
    mirror_url: str | None = None,
    resume: bool = False,
) -> Document:
    """Returns the design's summary. With `resume`, the same work goes on if it has begun."""
    from analysis.report.sheets import font_families

    if resume and stored_manifest(directory, mirror_url, {"kind": "design", **wanted(settings)}):
        with directory.locked():
            mirror, budget = mirror_of(directory, mirror_url), settings.max_time or math.inf
            return resume_design(directory, placement, mirror, budget)
    directory.refuse_if_used(DESIGN_RESULTS)
    game = settings.load()
    Design(settings, game)  # refuses contradictory limits
    font_families(game.rules.tiles)  # and letters that could not be printed
    mirror = open_mirror(mirror_url, directory, DESIGN_RESULTS)
    with directory.locked():
        directory.refuse_if_used(DESIGN_RESULTS)
        directory.create(settings, game, mirror_url)
        return resume_design(directory, placement, mirror, None)


def resume_design(
    directory: DesignDirectory,
    placement: Placement,
    mirror: "Mirror | None",
    max_time: float | None,
) -> Document:
    """The directory must be locked."""
    with keeping(directory, mirror):
        return drive(DesignRun(directory, max_time), placement)
