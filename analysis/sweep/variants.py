"""The games that `compare` plays: a base game and its variants, or the cells of a sweep file."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from analysis.options.commands import COMPARED_GAMES, COMPARED_MATCH_GAMES, CompareOptions
from analysis.options.declaration import flag
from analysis.options.game import GameOptions
from analysis.options.loading import load_game, load_rules, located, values_of
from analysis.options.run import EvaluationSettings, RunSettings
from analysis.options.variants import Variant, variant_of
from analysis.play.evaluation import Evaluation, EvaluationState, fewer_if_slow
from analysis.play.warm_up import Adaptation
from analysis.sweep.comparison import Cell, cell_label
from analysis.sweep.grid import MAX_CELLS, cell_name, read_grid
from sim.errors import InputError, naming, shown
from sim.game import Game
from sim.rules.tiles import BLANK_NAMES

BASE = "base"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlannedVariant:
    """`name` is that of its directory, and `label` is what the user is shown."""

    name: str
    label: str
    axes: dict[str, Any]
    settings: EvaluationSettings


class _CellSettings(RunSettings, EvaluationSettings):
    """A sweep file may have the settings of either."""


def planned(options: CompareOptions) -> tuple[list[PlannedVariant], float | None]:
    """The base game first. Also the time that they may take."""
    if bool(options.file) == bool(options.variant):
        raise InputError('give either a sweep file, or variants such as --variant "--komi 14"')
    given, seconds = EvaluationSettings.within(options), None
    if options.file:
        variants, seconds = _of_file(options.file, given)
    else:
        variants = _of_options(given, options.variant)
    labels = [variant.label for variant in variants]
    if repeated := [label for number, label in enumerate(labels) if label in labels[:number]]:
        raise InputError(f"two variants are both {shown(repeated[0])}")
    return list(map(_sized, variants)), options.max_time or seconds


def _of_options(base: EvaluationSettings, lines: tuple[str, ...]) -> list[PlannedVariant]:
    if len(lines) >= MAX_CELLS:
        raise InputError(f"{len(lines):,} variants: the limit is {MAX_CELLS - 1:,}")
    variants = [PlannedVariant(f"001_{BASE}", BASE, {}, base)]
    for number, line in enumerate(lines, 2):
        variant = variant_of(line)
        own = variant.changed(name=None)
        axes = {name: " ".join(own.texts(name)) for name in own.given}
        label = variant.name or " ".join(own.as_typed()) or "the same game"
        with naming(label):
            variants.append(
                PlannedVariant(cell_name(number, axes), label, axes, _varied(base, own))
            )
    return variants


def _varied(base: EvaluationSettings, variant: Variant) -> EvaluationSettings:
    """Its options replace the base game's, but changes to single tiles are added to those."""
    changes = dict(variant.given)
    if "counts" in changes:
        changes["counts"] = _merged(base.counts, variant.counts)
    if isinstance(variant.values, tuple) and isinstance(base.values, tuple):
        changes["values"] = _merged(base.values, variant.values)
    elif isinstance(variant.values, tuple) and "values" in base.given:
        game = located(GameOptions.within(base))
        tiles = load_rules(game).tiles
        usual = zip(tiles.names, values_of(game, tiles, tiles.face_values), strict=True)
        changes["values"] = _merged(tuple(usual), variant.values)
    return base.changed(**changes)


def _merged(old: tuple[Any, ...], new: tuple[Any, ...]) -> tuple[Any, ...]:
    changed = {_tile_key(name) for name, _ in new}
    return (*(term for term in old if _tile_key(term[0]) not in changed), *new)


def _tile_key(name: str) -> str:
    return "?" if name.upper() in BLANK_NAMES else name.upper().strip("[]")


def _of_file(path: Path, given: EvaluationSettings) -> tuple[list[PlannedVariant], float | None]:
    """Options that are given stand above the file's base settings."""
    grid = read_grid(path, _CellSettings)
    if len(grid.cells) < 2:
        raise InputError(f"{path}: it has only one cell, so there is nothing to compare")
    if varied := given.given.keys() & {key.split(".")[0] for axis in grid.axes for key in axis}:
        raise InputError(f"{path}: its cells differ in {flag(min(varied))}, so give no such option")
    stated = {name for cell in grid.cells for name, one in cell.settings.given.items() if one != ()}
    if unused := sorted(stated - EvaluationSettings.declared.keys()):
        log.warning(
            f"{path}: the values are fixed, so these do nothing: {', '.join(map(flag, unused))}"
        )
    variants = []
    for cell in grid.cells:
        label = cell_label(Cell(name=BASE, axes=cell.axes, settings=None))
        settings = EvaluationSettings.within(cell.settings).changed(**given.given)
        variants.append(PlannedVariant(cell.name, label, cell.axes, settings))
    return variants, grid.max_time


def _sized(variant: PlannedVariant) -> PlannedVariant:
    """With its numbers of games written out, so that `evaluate` can play it again."""
    with naming(variant.label):
        settings = located(variant.settings)
        games = settings.games or fewer_if_slow(COMPARED_GAMES, load_game(settings))
    pairs = max(min(settings.games or COMPARED_GAMES, COMPARED_MATCH_GAMES), 2)
    return replace(variant, settings=settings.defaulting(games=games, match_games=pairs))


class VariantEvaluation(Evaluation):
    """Just what `evaluate` plays. If time runs out, it has no result until it is resumed."""

    @staticmethod
    def of(settings: EvaluationSettings, game: Game) -> "VariantEvaluation":
        assert settings.games is not None
        terms = settings.games, settings.seed, settings.objective, settings.endgame_depth
        return VariantEvaluation(game, *terms, match_games=settings.match_games)

    def is_done(self, state: EvaluationState) -> bool:
        return state.is_hurried or super().is_done(state)

    def hurried(self, state: EvaluationState) -> EvaluationState:
        return replace(state, is_hurried=True)

    def afresh(self, state: EvaluationState, has_begun: bool) -> EvaluationState:
        """Where its games so far were played in another way. It keeps its leaves, unless they are
        to be adapted: they may not be those of the face values."""
        return self.start() if Adaptation.suits(self.game) else EvaluationState(state.warm_up)
