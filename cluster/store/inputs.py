"""What the directories of a run and of a design share: copies of the inputs, and commits."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from analysis.fair.exports import styles_for
from analysis.options.run import CommonSettings
from analysis.play.batches import LeaveSource
from cluster.execution.actor import engine_version
from cluster.store import checkpoint
from cluster.store.checkpoint import Checkpoint
from cluster.store.directory import (
    INPUTS,
    LEAVES,
    MANIFEST,
    SPARE_STATE,
    STATE,
    STATES,
    Directory,
    Document,
)
from cluster.store.manifest import describe, is_literal, sha256
from sim.cache import read_arrays
from sim.errors import InputError, RunError
from sim.formats.leaves import leaves_bytes
from sim.formats.text import LARGE_FILE, read_bytes
from sim.formats.tilesets import FILE_NAMES, tiles_text
from sim.game import Game
from sim.leaves.classes import rack_classes
from sim.leaves.model import RackModel, expand
from sim.rules.ruleset import Values

_Settings = TypeVar("_Settings", bound=CommonSettings)

log = logging.getLogger(__name__)


class KeptDirectory(Directory):
    kind: ClassVar[str]

    def create(self, settings: CommonSettings, game: Game, mirror: str | None = None) -> None:
        work = describe(settings)
        self.refuse_other_inputs(work["inputs"])
        self._lay_out(work, game, mirror)

    def _lay_out(self, work: Document, game: Game, mirror: str | None) -> None:
        """Inputs are copied in, so that the run can go on anywhere. The manifest comes last."""
        for entry in work["inputs"].values():
            if (source := self._input(entry)) != self.path / entry["copy"]:
                (self.path / INPUTS).mkdir(parents=True, exist_ok=True)
                self.write(entry["copy"], read_bytes(source, LARGE_FILE))
        name = Path(work["settings"]["lexicon"]).name
        lexicon = {"name": name, "words": len(game.lexicon.words), "sha256": game.lexicon.digest}
        facts = {"engine": engine_version(), **work, "mirror": mirror, "lexicon": lexicon}
        self.write_manifest(self.kind, facts)

    def check_originals(self) -> None:
        """An input that has gone is no matter; one that has changed may be meant to count."""
        for entry in self.manifest().get("inputs", {}).values():
            original = Path(entry["path"])
            if original.is_file() and sha256(original) != entry["sha256"]:
                raise InputError(
                    f"{original} has changed since the run began (its hash differs): restore it, "
                    f"or move it away to go on with the copy in {self.path / 'inputs'}"
                )

    def _load(self, kind: type[_Settings]) -> tuple[_Settings, Game]:
        manifest = self.manifest()
        try:
            settings = kind.checked(manifest["settings"])
            files = {role: self._input(entry) for role, entry in manifest["inputs"].items()}
            words = manifest["lexicon"]["sha256"]
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"{self.path / MANIFEST}: damaged") from None
        game = settings.with_files(files).load(is_literal(manifest))
        if game.lexicon.digest != words:
            raise InputError(f"{self.path}: the lexicon's hash has changed since the run began")
        if manifest.get("inherited"):
            terms = settings.player, files.get("vocabulary"), is_literal(manifest)
            game = replace(game, has_earlier_players=True).played_by(*terms)
        # Both go by their own names, and not by their copies'.
        game = replace(game, lexicon=replace(game.lexicon, name=Path(settings.lexicon).name))
        if game.vocabulary and "vocabulary" in files:
            named = replace(game.vocabulary, name=Path(settings.vocabulary).name)
            game = replace(game, vocabulary=named)
        return settings, game

    def _input(self, entry: Document) -> Path:
        for path in (self.path / entry["copy"], Path(entry["path"])):
            if path.is_file() and sha256(path) == entry["sha256"]:
                return path
        raise InputError(
            f"{self.path / entry['copy']} is damaged, and {entry['path']} is gone or has changed"
        )

    def commit(self, saved: Checkpoint[Any]) -> None:
        """Values, leaves, solver and finished shards, all in one file.

        It is written twice, so that damage to either copy loses nothing.
        """
        self.upgrade()
        data = checkpoint.pack(saved)
        for name in STATES:
            self.write(name, data)

    def last_commit(self) -> Checkpoint[Any] | None:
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

    def _export(self, game: Game, values: Values, leaves: LeaveSource) -> None:
        """The files that other programs read. One that an earlier result left, of other values,
        would pass for this one's."""
        tiles, styles = game.rules.tiles, styles_for(game.rules, values)
        for style, name in FILE_NAMES.items():
            text = tiles_text(tiles, values, style)
            if style in styles:
                self.write(name, text)
            elif self.read(name) != text.encode():
                (self.path / name).unlink(missing_ok=True)
        if isinstance(leaves, RackModel):
            leaves = expand(leaves, rack_classes(game.words, tiles), tiles)[0]
        self.write(LEAVES, leaves_bytes(leaves, tiles, ".klv2"))
