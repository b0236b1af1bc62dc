"""A sweep's cells side by side."""

from typing import Any

import polars as pl

from analysis.measure.figures import Document

FIGURES = (
    "converged",
    "error",
    "total_games",
    "mean_score",
    "spread_sd",
    "bingos_per_player",
    "first_player_win_rate",
    "luck_share",
    "skill_win_rate",
    "rack_luck_share",
    "better_player_win_rate",
    "player",
    "stuck_game_rate",
)


def axis_text(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(f"{key}={item}" for key, item in value.items())
    return " ".join(map(axis_text, value)) if isinstance(value, list) else str(value)


def cell_label(cell: Document) -> str:
    return ", ".join(f"{k} {axis_text(v)}" for k, v in cell["axes"].items()) or str(cell["name"])


def cell_verdict(result: Document) -> str:
    verdict = "converged" if result["converged"] else "not converged"
    return f"the game has gone wrong ({verdict})" if result.get("warnings") else verdict


def _inert(value: Any) -> str:
    """Spreadsheets would run text that starts like a formula."""
    text = axis_text(value)
    is_formula = not isinstance(value, int | float) and text.lstrip().startswith(tuple("=+-@"))
    return f"'{text}" if is_formula else text


def comparison_csv(cells: list[Document]) -> str:
    """A row for each cell: its place in the grid, its figures, and each tile's value."""
    rows, keys = [], dict.fromkeys(key for cell in cells for key in cell["axes"])
    for cell in cells:
        result = cell["result"] or {"tiles": {}}
        axes = {key: _inert(cell["axes"][key]) if key in cell["axes"] else None for key in keys}
        figures = {key: result.get(key, axes.get(key)) for key in FIGURES}
        values = {letter: tile["value"] for letter, tile in result["tiles"].items()}
        figures["warnings"] = " ".join(result.get("warnings", ())) or None
        rows.append({"cell": cell["name"], **axes, "state": cell["state"], **figures, **values})
    return pl.DataFrame(rows, infer_schema_length=None).write_csv(float_precision=4)
