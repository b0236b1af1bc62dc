"""A design under way, in its directory."""

import logging
from typing import Any

from analysis.design.experiment import Design, DesignState
from analysis.design.summary import DesignSummary, trial_line
from analysis.measure.bids import Measurement
from analysis.options.loading import load_game
from analysis.play.batches import Batch
from cluster.console.progress import Progress
from cluster.execution.placement import Placement
from cluster.runs.committing import CommittingExperiment
from cluster.store import inputs, results
from cluster.store.directory import Directory, Status, Stored

log = logging.getLogger(__name__)


class DesignRun(CommittingExperiment[DesignState, DesignSummary]):
    experiment: Design

    def announce(self, batch: Batch, measured: Measurement, progress: Progress) -> None:
        if self.state.current is None:  # a trial gets one line, when it ends
            super().announce(batch, measured, progress)

    def move_to(self, state: DesignState) -> None:
        if len(state.trials) > len(self.state.trials) and state.trials[-1].figures:
            log.info(trial_line(self.experiment.search(state)))
        super().move_to(state)

    def _standing(self) -> Status:
        if done := self.summary:
            luck = done["after"]["luck_share"]
            return {"trials": done["trials"], "warnings": done["warnings"], "luck_share": luck}
        return {"trials": len(self.state.trials)}

    def _write_results(self) -> DesignSummary:
        return results.write_design(self.directory, self.experiment, self.state)


def check(manifest: Stored) -> None:
    from analysis.report.sheets import font_families

    settings = inputs.settings_of(manifest)
    font_families(Design(settings, load_game(settings)).game.rules.tiles)


def carry_on(directory: Directory, placement: Placement, seconds: float) -> Any:
    design = Design(*inputs.load(directory))
    return DesignRun(directory, design, seconds).drive(placement)


lay_out, write_report = inputs.lay_out, results.write_design_report
