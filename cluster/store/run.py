"""One run's directory: its inputs, its commits and its results."""

import contextlib
import io
import logging
from dataclasses import replace
from pathlib import Path

import polars as pl

from analysis import results
from analysis.experiments.study import State, Study
from analysis.settings import Settings
from cluster.execution.actor import engine_version
from cluster.store import checkpoint
from cluster.store.checkpoint import Checkpoint
from cluster.store.directory import (
    HISTORY,
    INPUTS,
    LEAVES,
    MANIFEST,
    REPORT,
    RUN_RESULTS,
    SPARE_STATE,
    STATE,
    STATES,
    SUMMARY,
    VALUES,
    Directory,
    Document,
    earlier_names,
)
from cluster.store.game_data import read_frame
from cluster.store.work import describe, sha256
from sim.cache import read_arrays
from sim.errors import InputError, RunError
from sim.formats.leaves import leaves_bytes
from sim.formats.text import LARGE_FILE, read_bytes
from sim.formats.tilesets import FILE_NAMES, tiles_text
from sim.formats.values import values_csv
from sim.game import Game
from sim.leaves.classes import rack_classes
from sim.leaves.model import RackModel, expand

log = logging.getLogger(__name__)


class RunDirectory(Directory):
    def create(self, settings: Settings, game: Game, mirror: str | None = None) -> None:
        work = describe(settings)
        self.refuse_other_inputs(work["inputs"])
        self._lay_out(work, game, mirror)

    def create_cell(self, cell: Document) -> None:
        """From its entry in the sweep's manifest. Whatever is left of the cell stays."""
        settings = Settings.checked(cell["settings"])
        inputs = cell.get("inputs") or describe(settings, self.path)["inputs"]
        game = settings.with_files({role: self._input(e) for role, e in inputs.items()}).load()
        self._lay_out({"settings": cell["settings"], "inputs": inputs}, game, None)

    def _lay_out(self, work: Document, game: Game, mirror: str | None) -> None:
        """Inputs are copied in, so that the run can go on anywhere. The manifest comes last."""
        for entry in work["inputs"].values():
            if (source := self._input(entry)) != self.path / entry["copy"]:
                (self.path / INPUTS).mkdir(parents=True, exist_ok=True)
                self.write(entry["copy"], read_bytes(source, LARGE_FILE))
        name = Path(work["settings"]["lexicon"]).name
        lexicon = {"name": name, "words": len(game.lexicon.words), "sha256": game.lexicon.digest}
        facts = {"engine": engine_version(), **work, "mirror": mirror, "lexicon": lexicon}
        self.write_manifest("run", facts)

    def check_originals(self) -> None:
        """An input that has gone is no matter; one that has changed may be meant to count."""
        for entry in self.manifest().get("inputs", {}).values():
            original = Path(entry["path"])
            if original.is_file() and sha256(original) != entry["sha256"]:
                raise InputError(
                    f"{original} has changed since the run began (its hash differs): restore it, "
                    f"or move it away to go on with the copy in {self.path / 'inputs'}"
                )

    def study(self) -> Study:
        manifest = self.manifest()
        try:
            settings = Settings.checked(manifest["settings"])
            files = {role: self._input(entry) for role, entry in manifest["inputs"].items()}
            words = manifest["lexicon"]["sha256"]
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"{self.path / MANIFEST}: damaged") from None
        game = settings.with_files(files).load()
        if game.lexicon.digest != words:
            raise InputError(f"{self.path}: the lexicon's hash has changed since the run began")
        if game.vocabulary and "vocabulary" in files:  # by its own name, and not its copy's
            named = replace(game.vocabulary, name=Path(settings.vocabulary).name)
            game = replace(game, vocabulary=named)
        return Study(settings, game)

    def _input(self, entry: Document) -> Path:
        for path in (self.path / entry["copy"], Path(entry["path"])):
            if path.is_file() and sha256(path) == entry["sha256"]:
                return path
        raise InputError(
            f"{self.path / entry['copy']} is damaged, and {entry['path']} is gone or has changed"
        )

    def commit(self, saved: Checkpoint) -> None:
        """Values, leaves, solver and finished shards, all in one file.

        It is written twice, so that damage to either copy loses nothing.
        """
        self.upgrade()
        data = checkpoint.pack(saved)
        for name in STATES:
            self.write(name, data)

    def last_commit(self) -> Checkpoint | None:
        present = [self.path / name for name in STATES if (self.path / name).exists()]
        for path in present:
            if (arrays := read_arrays(path)) and "tree" in arrays:
                return checkpoint.unpack(arrays)
            log.warning(f"{path} is damaged or truncated")
        if present:
            raise RunError(
                f"no copy of the state in {self.path} is whole; "
                f"delete {STATE} and {SPARE_STATE} to resume from the start"
            )
        return None

    def write_results(self, study: Study, state: State) -> Document:
        """Everything here follows from the state, so it can be written again at any time."""
        from analysis.report.pages import run_report

        assert state.final is not None
        tiles, values = study.tiles, state.final.values
        summary, history = results.summary(study, state), results.history(study, state)
        self.write(VALUES, values_csv(values, tiles))
        for style, name in FILE_NAMES.items():
            self.write(name, tiles_text(tiles, values, style))
        leaves = study.leaves(state)
        if isinstance(leaves, RackModel):
            leaves = expand(leaves, rack_classes(study.game.words, tiles), tiles)[0]
        self.write(LEAVES, leaves_bytes(leaves, tiles, ".klv2"))
        history.write_parquet(parquet := io.BytesIO())
        self.write(HISTORY, parquet.getvalue())
        self.write(REPORT, run_report(summary, history, self.manifest()))
        self.write_json(SUMMARY, summary)
        return summary

    def keep_results(self, number: int) -> None:
        """Copy the result, before the run is carried on for the `number`-th time."""
        names = zip(RUN_RESULTS, earlier_names(number), strict=True)
        copies = {copy: (self.path / name).read_bytes() for name, copy in names}
        for copy, data in copies.items():
            if self.read(copy) not in (None, data):
                raise InputError(f"{self.path / copy} would be overwritten: move it away")
        for copy, data in copies.items():
            (self.path / copy).parent.mkdir(parents=True, exist_ok=True)
            self.write(copy, data)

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
