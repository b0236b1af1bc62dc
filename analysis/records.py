"""A game record, checked and scored again, as the document that `replay` prints."""

from dataclasses import asdict
from typing import Any

from sim.formats.cgp import format_cgp
from sim.formats.gcg import GameRecord
from sim.records.replay import own_values, replay
from sim.rules.ruleset import Rules, Values, points


def checked_record(
    record: GameRecord, rules: Rules, values: Values | None, turn: int | None
) -> dict[str, Any]:
    """`values` None keeps those that the game was played under."""
    checked = replay(record, rules, own_values(record, rules))
    rescored = checked if values is None else replay(record, rules, values)
    # A record that agrees with `values` throughout was played under them.
    mismatches = checked.mismatches if rescored.mismatches else []
    return {
        "file": str(record.path),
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
        "impossible": list(map(asdict, checked.faults)),
        "doubts": list(map(asdict, checked.doubts)),
        "cgp": format_cgp(rescored.position(turn, record.path), rules),
    }
