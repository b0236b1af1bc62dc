"""One run's directory: its inputs, its commits and its results."""

import contextlib
import hashlib
import io
import logging
from pathlib import Path

import polars as pl

from analysis import results
from analysis.experiments.study import State, Study
from analysis.settings import Settings
from cluster.execution.actor import engine_version
from cluster.store import checkpoint
from cluster.store.checkpoint import Checkpoint
from cluster.store.directory import MANIFEST, REPORT, SUMMARY, Directory, Document
from cluster.store.game_data import read_frame
from sim.cache import read_arrays
from sim.errors import InputError, RunError
from sim.formats.leaves import leaves_bytes
from sim.formats.text import LARGE_FILE, read_bytes
from sim.formats.tilesets import FILE_NAMES, tiles_text
from sim.formats.values import values_csv
from sim.game import Game
from sim.leaves.classes import rack_classes
from sim.leaves.model import RackModel, expand

STATE, SPARE_STATE = "state.npz", "state.spare.npz"
HISTORY = "history.parquet"

log = logging.getLogger(__name__)


def _sha256(path: Path) -> str:
    return hashlib.sha256(read_bytes(path, LARGE_FILE)).hexdigest()


class RunDirectory(Directory):
    def create(self, settings: Settings, game: Game, mirror: str | None = None) -> None:
        """Inputs are copied in, so that the run can go on anywhere. The manifest comes last."""
        inputs = {}
        for role, source in settings.files.items():
            data, copy = read_bytes(source, LARGE_FILE), f"inputs/{role}{source.suffix.lower()}"
            (self.path / "inputs").mkdir(parents=True, exist_ok=True)
            self.write(copy, data)
            sha256 = hashlib.sha256(data).hexdigest()
            inputs[role] = {"path": str(source.absolute()), "sha256": sha256, "copy": copy}
        lexicon = {"name": game.lexicon.name, "words": len(game.lexicon.words)}
        self.write_manifest(
            "run",
            {
                "engine": engine_version(),
                "settings": settings.model_dump(mode="json"),
                "mirror": mirror,
                "inputs": inputs,
                "lexicon": lexicon | {"sha256": game.lexicon.digest},
            },
        )

    def check_originals(self) -> None:
        """An input that has gone is no matter; one that has changed may be meant to count."""
        for entry in self.manifest().get("inputs", {}).values():
            original = Path(entry["path"])
            if original.is_file() and _sha256(original) != entry["sha256"]:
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
        return Study(settings, game)

    def _input(self, entry: Document) -> Path:
        for path in (self.path / entry["copy"], Path(entry["path"])):
            if path.is_file() and _sha256(path) == entry["sha256"]:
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
        for name in (STATE, SPARE_STATE):
            self.write(name, data)

    def last_commit(self) -> Checkpoint | None:
        present = [self.path / name for name in (STATE, SPARE_STATE) if (self.path / name).exists()]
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
        self.write("values.csv", values_csv(values, tiles))
        for style, name in FILE_NAMES.items():
            self.write(name, tiles_text(tiles, values, style))
        leaves = study.leaves(state)
        if isinstance(leaves, RackModel):
            leaves = expand(leaves, rack_classes(study.game.lexicon, tiles), tiles)[0]
        self.write("leaves.klv2", leaves_bytes(leaves, tiles, ".klv2"))
        history.write_parquet(parquet := io.BytesIO())
        self.write(HISTORY, parquet.getvalue())
        self.write(REPORT, run_report(summary, history, self.manifest()))
        self.write_json(SUMMARY, summary)
        return summary

    def history(self) -> pl.DataFrame:
        return read_frame(self.path / HISTORY)

    def rewrite_report(self) -> None:
        """Of the result if there is one, else of the run as far as it has come."""
        from analysis.report.pages import run_report

        summary, history = self.read_json(SUMMARY), None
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
