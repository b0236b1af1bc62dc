"""A game and its variants on one pool. Each is a cell, which plays what `evaluate` would."""

import contextlib
import shlex
import time
from typing import Any, cast

from analysis import VERSION
from analysis.measure.health import refuse_no_game
from analysis.options.commands import CompareOptions
from analysis.options.declaration import Options
from analysis.options.loading import files_of, load_game, located
from analysis.options.variants import variant_of
from analysis.play.batches import Learner
from analysis.play.evaluation import EvaluationState
from analysis.sweep import differences
from analysis.sweep.differences import ComparedVariant, ComparisonSummary
from analysis.sweep.variants import VariantEvaluation, planned
from cluster.execution import warmed
from cluster.execution.placement import Placement
from cluster.runs.cells import lay_out as lay_out
from cluster.runs.cells import play, result_in, state_of
from cluster.runs.committing import CommittingExperiment
from cluster.store import inputs
from cluster.store.checkpoint import LostStateError, last_commit
from cluster.store.directory import COMPARISON, REPORT, SUMMARY, Directory, Status, json_file
from cluster.store.edits import replace_results
from cluster.store.manifest import Stored
from sim.errors import naming

_WARM_UP_GAMES = 36_000  # about, for the time that is left


class VariantRun(CommittingExperiment[EvaluationState, Any]):
    experiment: VariantEvaluation
    kind = "evaluation"
    _is_new = False  # otherwise another version of simctl may have warmed it up

    def _take_over(self) -> None:
        super()._take_over()
        self._is_new, variant = not (self.state.total_games or self._played), self.experiment
        if self._is_new and (start := warmed.head_start(variant.game, variant.seed)):
            self.state = EvaluationState(start)

    def _details(self) -> dict[str, Any]:
        return {}

    def _standing(self) -> Status:
        return {"warnings": self.summary["warnings"] if self.summary else []}

    def _learner(self) -> Learner:
        return self.state.warm_up.learner

    def _write_results(self, made: None) -> Any:
        if self.state.is_hurried:
            return None
        if self._is_new:
            warmed.kept(self.experiment.game, self.experiment.seed, lambda: self.state.warm_up)
        stamp = inputs.stamp_of(self.directory.manifest())
        result = {**stamp, **self.experiment.result(self.state)}
        replace_results(self.directory, {SUMMARY: json_file(result)})
        return result


def manifest_of(options: CompareOptions) -> Stored:
    (variants, seconds), cells = planned(options), []
    for variant in variants:
        with naming(variant.label):
            spec = inputs.spec_of("evaluation", variant.settings)
        cells.append({"name": variant.name, "label": variant.label, "axes": variant.axes, **spec})
    lines = (shlex.join(_in_full(variant_of(line)).as_typed()) for line in options.variant)
    again = _in_full(options).changed(out=None, resume=None, mirror=None, max_time=None)
    again = again.changed(variant=tuple(lines), file=options.file and options.file.absolute())
    command = again.stamp()["command"]
    return {"kind": "comparison", "command": command, "max_time": seconds, "cells": cells}


def _in_full(options: Options) -> Any:
    """With the full paths of its files."""
    files = files_of(located(options))
    return options.changed(**{role: path.absolute() for role, path in files.items()})


def check(manifest: Stored) -> None:
    for cell in manifest["cells"]:
        with naming(cell["label"]):
            refuse_no_game(load_game(inputs.settings_of(cell)))


def carry_on(directory: Directory, placement: Placement, seconds: float) -> ComparisonSummary:
    def begin(cell: Stored) -> VariantRun:
        place = directory.cell(cell)
        return VariantRun(place, VariantEvaluation.of(*inputs.load(place)), None, cell["name"])

    def work(cell: Stored) -> int:
        settings = inputs.settings_of(cell)
        return int(_WARM_UP_GAMES + settings.games + 4 * settings.match_games)

    directory.upgrade()
    cells = [cell for cell in directory.manifest()["cells"] if not result_in(directory.cell(cell))]
    play(directory, cells, placement, time.monotonic() + seconds, begin, work)
    summary = write_report(directory)
    directory.write_status({"state": state_of(directory)})
    return summary


def _played(place: Directory) -> differences.Played | None:
    if not (result := result_in(place)):
        return None
    with contextlib.suppress(LostStateError):  # then its errors are taken to be independent
        saved = last_commit(place)
        return result, saved.state if saved else None
    return result, None


def write_report(directory: Directory) -> ComparisonSummary:
    """From the variants that have finished."""
    from analysis.report.pages import comparison_report

    manifest, variants = directory.manifest(), list[ComparedVariant]()
    base = _played(directory.cell(manifest["cells"][0]))
    for cell, status in zip(manifest["cells"], directory.whole_status()["cells"], strict=True):
        own = _played(directory.cell(cell))
        variant = {
            "name": cell["label"],
            "state": status["state"],
            "failure": status.get("failure"),
            **(own[0] if own else {}),
            "difference": differences.differences(base, own) if base and own else None,
        }
        variants.append(cast(ComparedVariant, variant))
    summary: ComparisonSummary = {
        "version": VERSION,
        "command": manifest["command"],
        "variants": variants,
        "threshold": differences.mark(variants),
    }
    files = {
        COMPARISON: differences.differences_csv(summary).encode(),
        REPORT: comparison_report(summary).encode(),
        SUMMARY: json_file(summary),
    }
    replace_results(directory, files)
    return summary
