"""A game record, checked and scored again, as the document that `replay` prints."""

from pathlib import Path
from typing import Any

from sim.formats.cgp import format_cgp
from sim.formats.gcg import read_gcg
from sim.records.replay import replay
from sim.rules.ruleset import Rules, Values, points


def checked_record(
    path: Path, rules: Rules, values: Values | None, turn: int | None
) -> dict[str, Any]:
    """`values` None keeps those that the game was played under."""
    record = read_gcg(path, rules.tiles)
    checked = replay(record, rules, record.values or rules.tiles.face_values)
    rescored = checked if values is None else replay(record, rules, values)
    # A record that agrees with `values` throughout was played under them.
    mismatches = checked.mismatches if rescored.mismatches else []
    return {
        "file": str(path),
        "players": record.names,
        "scores": [points(score) for score in rescored.scores],
        "mismatches": [
            {
                "line": mismatch.line,
                "what": mismatch.what,
                "recorded": points(mismatch.recorded),
                "computed": points(mismatch.computed),
            }
            for mismatch in mismatches
        ],
        "cgp": format_cgp(rescored.position(turn, path), rules),
    }
