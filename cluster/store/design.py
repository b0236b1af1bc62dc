"""A design's directory, and its results."""

from pathlib import Path

from analysis.design import summary as results
from analysis.design.experiment import Design, DesignState
from analysis.options.design import DesignSettings
from cluster.store.directory import REPORT, SHEETS, SUMMARY, TILES, Document
from cluster.store.inputs import KeptDirectory
from cluster.store.manifest import sha256
from sim.defaults import EDITION, PLAYER
from sim.errors import InputError
from sim.formats.text import format_number
from sim.formats.tilesets import tiles_csv
from sim.rules.editions import EDITIONS


class DesignDirectory(KeptDirectory):
    kind = "design"

    def design(self) -> Design:
        return Design(*self._load(DesignSettings))

    def write_results(self, design: Design, state: DesignState) -> Document:
        """Everything here follows from the state, so it can be written again at any time."""
        from analysis.report.sheets import tiles_pdf

        summary, winner = (
            results.summary(design, state, self._options(design)),
            design.winner(state),
        )
        trial = state.trials[winner.number]
        game = design.space.game_of(trial.plan, trial.values)
        self.write(TILES, tiles_csv(game.rules.tiles, game.values))
        bonus = f"Playing all seven tiles scores {summary['bingo_bonus']:g} more."
        sheets = design.settings.tile_size, f"New tiles for {self._title()}"
        self.write(
            SHEETS, tiles_pdf(game.rules.tiles, *sheets, [bonus, *results.rules_lines(summary)])
        )
        self._export(game, game.values, winner.evaluation.warm_up.learner.model)
        self._write_report(summary)
        self.write_json(SUMMARY, summary)
        return summary

    def _options(self, design: Design) -> list[str]:
        """Those that give its game, but for the tiles and the blanks' rules."""
        settings, options = design.settings, []
        if settings.edition != EDITION:
            options += ["--edition", settings.edition]
        for role, entry in self.manifest()["inputs"].items():
            if role not in ("tiles", "values"):
                original = Path(entry["path"])
                is_there = original.is_file() and sha256(original) == entry["sha256"]
                options += [
                    f"--{role}",
                    str(original if is_there else self._input(entry).absolute()),
                ]
        if settings.bingo_bonus != EDITIONS[settings.edition].rules.bingo_bonus:
            options += ["--bingo-bonus", format_number(settings.bingo_bonus)]
        return options + ["--player", settings.player] * (settings.player != PLAYER)

    def _title(self) -> str:
        settings = DesignSettings.checked(self.manifest()["settings"])
        return "your own game" if "tiles" in settings.files else EDITIONS[settings.edition].title

    def _write_report(self, summary: Document) -> None:
        from analysis.report.pages import design_report

        self.write(REPORT, design_report(summary, self.manifest(), self._title()))

    def rewrite_report(self) -> None:
        summary = self.read_json(SUMMARY) or {}
        if not {"tiles", "before", "after", "limits", "changes"} <= summary.keys():
            raise InputError(
                f"{self.path}: the design has no result yet, and so no report. For the best set so "
                "far, stop it and run `simctl resume` with --max-time 1s"
            )
        self._write_report(summary)
