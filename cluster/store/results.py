"""One run's directory, and its results."""

import contextlib
import io

import polars as pl

from analysis.fair import summary as results
from analysis.fair.search import State, ValueSearch
from analysis.options.run import Settings
from cluster.store.directory import (
    HISTORY,
    REPORT,
    RUN_RESULTS,
    SUMMARY,
    VALUES,
    Document,
    earlier_names,
)
from cluster.store.inputs import KeptDirectory
from cluster.store.manifest import describe, is_literal
from cluster.store.parquet import read_frame
from sim.errors import InputError
from sim.formats.tilesets import FILE_NAMES
from sim.formats.values import values_csv
from sim.multisets import LeaveTable


class RunDirectory(KeptDirectory):
    kind = "run"

    def create_cell(self, cell: Document) -> None:
        """From its entry in the sweep's manifest. Whatever is left of the cell stays."""
        settings, literally = Settings.checked(cell["settings"]), is_literal(cell)
        inputs = cell.get("inputs") or describe(settings, self.path)["inputs"]
        files = {role: self._input(entry) for role, entry in inputs.items()}
        work = {"settings": cell["settings"], "inputs": inputs, "literally": literally}
        work["inherited"] = cell.get("inherited", [])
        self._lay_out(work, settings.with_files(files).load(literally), None)

    def study(self) -> ValueSearch:
        return ValueSearch(*self._load(Settings))

    def write_results(
        self, study: ValueSearch, state: State, leaves: LeaveTable | None = None
    ) -> Document:
        """Everything here follows from the state, so it can be written again at any time.
        `leaves` are the state's, if they are at hand."""
        from analysis.report.pages import run_report

        assert state.final is not None
        tiles, values = study.tiles, state.final.values
        summary, history = results.summary(study, state), results.history(study, state)
        self.write(VALUES, values_csv(values, tiles))
        self._export(study.game, values, study.leaves(state) if leaves is None else leaves)
        history.write_parquet(parquet := io.BytesIO())
        self.write(HISTORY, parquet.getvalue())
        self.write(REPORT, run_report(summary, history, self.manifest()))
        self.write_json(SUMMARY, summary)
        return summary

    def keep_results(self, number: int) -> None:
        """Copy the result, before the run is carried on for the `number`-th time. Its exports are
        moved, since the next result may have none."""
        names = zip(RUN_RESULTS, earlier_names(number), strict=True)
        copies = {
            copy: (self.path / name).read_bytes()
            for name, copy in names
            if name not in FILE_NAMES.values() or (self.path / name).exists()
        }
        for copy, data in copies.items():
            if self.read(copy) not in (None, data):
                raise InputError(f"{self.path / copy} would be overwritten: move it away")
        for copy, data in copies.items():
            (self.path / copy).parent.mkdir(parents=True, exist_ok=True)
            self.write(copy, data)
        for name in FILE_NAMES.values():
            (self.path / name).unlink(missing_ok=True)

    def history(self) -> pl.DataFrame:
        return read_frame(self.path / HISTORY)

    def rewrite_report(self) -> None:
        """Of the result if there is one, else of the run as far as it has come."""
        from analysis.report.pages import run_report

        summary, history = self.summary(), None
        with contextlib.suppress(InputError):
            history = self.history()
        if summary is None or history is None:
            study, saved = self.study(), self.last_commit()
            if saved is None or not saved.state.rounds:
                raise InputError(
                    f"{self.path}: no iteration has finished, so there is no report yet"
                )
            state = study.so_far(saved.state)
            summary, history = results.summary(study, state), results.history(study, state)
        self.write(REPORT, run_report(summary, history, self.manifest()))
