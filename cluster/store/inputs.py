"""The input files of a run or a design. Its directory has copies, so that it can go on anywhere.

A *plan* is the part of a manifest that says what one run or design is to do: its settings, which of
them were given, and each input's path, hash and copy. A sweep's has one for each cell.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from analysis.fair.state import Extension
from analysis.options.declaration import Options
from analysis.options.design import DesignSettings
from analysis.options.game import GameOptions
from analysis.options.loading import files_of, located
from analysis.options.run import RunSettings
from analysis.options.stamp import Stamp, resumed_stamp, stamp
from cluster.console.terminal import muted
from cluster.store.directory import INPUTS, MANIFEST, Directory, Stored
from cluster.store.migrations.manifests import game_as_it_began
from sim.defaults import AUTO
from sim.errors import InputError
from sim.formats.text import LARGE_FILE, read_bytes
from sim.formats.tilesets import parse_tiles, tiles_csv
from sim.game import Game
from sim.lexicon.derived import derived_tiles
from sim.lexicon.words import Lexicon


def settings_of(plan: Stored) -> Any:
    return (DesignSettings if plan.get("kind") == "design" else RunSettings).of(plan["settings"])


def sha256(path: Path) -> str:
    return hashlib.sha256(read_bytes(path, LARGE_FILE)).hexdigest()


def is_intact(path: Path, entry: Stored) -> bool:
    return path.is_file() and sha256(path) == entry["sha256"]


def plan_of(kind: str, settings: Options, folder: Path | None = None) -> Stored:
    """An input's hash is that of its copy in `folder`, if there is one."""
    inputs, settings = {}, located(settings)
    for role, path in files_of(settings).items():
        copy = f"{INPUTS}/{role}{path.suffix.lower()}"
        source = folder / copy if folder and (folder / copy).is_file() else path
        inputs[role] = {"path": str(path.absolute()), "sha256": sha256(source), "copy": copy}
    plan = {"kind": kind, "settings": settings.stored(), "given": sorted(settings.given)}
    if settings.given.get("tiles") == AUTO:  # kept, since a later simctl may derive another
        tiles, note = derived_tiles(settings.given.get("lexicon"))
        plan |= {"derived_tiles": tiles_csv(tiles, tiles.face_values), "derivation": note}
    return plan | {"inputs": inputs}


def stamp_of(manifest: Stored, extensions: Sequence[Extension] = ()) -> Stamp:
    """Of a run or a design. A tolerance that a run gave up is left out."""
    files = {role: Path(entry["path"]) for role, entry in manifest["inputs"].items()}
    settings = settings_of(manifest).changed(**files, max_time=None)
    if manifest["kind"] == "design":
        return stamp(["design", *settings.without_defaults().as_typed()])
    tolerances = [settings.tolerance]
    for extension in extensions:
        tolerances = [*tolerances[: None if extension.outcome else -1], extension.tolerance]
    words = settings.changed(tolerance=tolerances[0]).without_defaults().as_typed()
    return resumed_stamp(["launch", *words], tolerances[1:])


def lay_out(directory: Directory, manifest: Stored) -> None:
    """The manifest comes last, since it vouches for the copies."""
    from cluster.execution.actor import engine_version

    words = _game(directory, manifest, settings_of(manifest)).lexicon
    for entry in manifest["inputs"].values():
        if (source := _intact(directory, entry)[0]) != directory.path / entry["copy"]:
            directory.write(entry["copy"], read_bytes(source, LARGE_FILE))
    directory.write_manifest(manifest | {"engine": engine_version(), "lexicon": _entry_of(words)})


def _entry_of(words: Lexicon) -> Stored:
    return {"name": words.name, "words": len(words.words), "sha256": words.digest}


def has_new_words(directory: Directory, game: Game) -> bool:
    """Whether the built-in list has changed since the last games there were played."""
    return bool(directory.manifest()["lexicon"]["sha256"] != game.lexicon.digest)


def adopt_words(directory: Directory, game: Game) -> None:
    directory.write_manifest(directory.manifest() | {"lexicon": _entry_of(game.lexicon)})


def check_originals(directory: Directory) -> None:
    """An input that has gone is no matter; one that has changed may be meant to count."""
    for entry in directory.manifest().get("inputs", {}).values():
        if (original := Path(entry["path"])).is_file() and not is_intact(original, entry):
            raise InputError(
                f"{original} has changed since the run began (its hash differs): restore it, "
                f"or move it away to go on with the copy in {directory.path / INPUTS}"
            )


def load(directory: Directory) -> tuple[Any, Game]:
    """Its settings and its game. The built-in list has no copy there, and is always today's."""
    manifest = directory.manifest()
    try:
        settings, words = settings_of(manifest), manifest["lexicon"]["sha256"]
        game = _game(directory, manifest, settings)
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{directory.path / MANIFEST}: damaged") from None
    if game.lexicon.digest != words and "lexicon" in manifest["inputs"]:
        raise InputError(f"{directory.path}: the lexicon's hash has changed since the run began")
    return settings, game


def _game(directory: Directory, plan: Stored, settings: Options) -> Game:
    """Its word lists go by their own names, and not by their copies'. Whatever there is to say of
    its files was said when the work was checked."""
    given = GameOptions.within(settings)
    files = {role: _intact(directory, entry)[0] for role, entry in plan["inputs"].items()}
    options = given.changed(**files)
    if table := plan.get("derived_tiles"):
        options = options.changed(tiles=parse_tiles(table, directory.path / MANIFEST))
    with muted():
        game = game_as_it_began(plan, options)
    game = replace(game, lexicon=replace(game.lexicon, name=Path(given.lexicon).name))
    if game.vocabulary and "vocabulary" in files:
        return replace(game, vocabulary=replace(game.vocabulary, name=given.vocabulary.name))
    return game


def _intact(directory: Directory, entry: Stored) -> list[Path]:
    """Of an input's copy and its original, in that order."""
    copy, original = directory.path / entry["copy"], Path(entry["path"])
    if paths := [path for path in (copy, original) if is_intact(path, entry)]:
        return paths
    raise InputError(f"{copy} is damaged, and {original} is gone or has changed")


def current_files(directory: Directory) -> dict[str, Path]:
    """For a command that users may run: the originals, or the copies of those that are gone."""
    entries = directory.manifest()["inputs"].items()
    return {role: _intact(directory, entry)[-1].absolute() for role, entry in entries}
