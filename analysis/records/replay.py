"""A game record, checked and scored again, as the document that `replay` prints."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from sim.formats.cgp import format_cgp
from sim.formats.cgp_options import game_options
from sim.formats.gcg import GameRecord
from sim.records.replay import Mismatch, own_values, replay
from sim.rules.ruleset import Rules, Values, points

# Why a record is skipped. `analysis.records.bids` has more.
UNREADABLE, OTHER_RULES, NO_LEXICON = "unreadable", "other rules", "no lexicon"
MISSCORED = "scores do not fit the rules"


def skipped_file(path: object, reason: str, cause: str) -> dict[str, str]:
    for start in (f"{path}, ", f"{path}: "):
        cause = cause.removeprefix(start)
    return {
        "file": str(path),
        "reason": reason,
        "cause": re.sub(f"^{re.escape(str(path))} ", "it ", cause),
    }


def mismatch_rows(mismatches: Iterable[Mismatch]) -> list[dict[str, Any]]:
    return [
        asdict(wrong) | {"recorded": points(wrong.recorded), "computed": points(wrong.computed)}
        for wrong in mismatches
    ]


def checked_record(
    record: GameRecord, rules: Rules, values: Values | None, turn: int | None, lexicon: str | None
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
        "mismatches": mismatch_rows(mismatches),
        "impossible": list(map(asdict, checked.faults)),
        "doubts": list(map(asdict, checked.doubts)),
        "cgp": format_cgp(rescored.position(turn, record.path), rules)
        + game_options(rules, lexicon),
    }
