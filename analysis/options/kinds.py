"""Lengths of time as people type them."""

import math
import re

from sim.errors import InputError, shown
from sim.formats.text import is_number, parse_number

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
_PART = r"(\d+(?:[.,]\d+)?) *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?) *"


def parse_duration(given: str | float) -> float:
    """Seconds, from `8h`, `1h30m`, `45s` or a plain number of seconds."""
    text, seconds = str(given).strip().lower(), 0.0
    if is_number(text):
        seconds = parse_number(text, math.inf)
    elif re.fullmatch(f"(?:{_PART})+", text):
        parts = re.findall(_PART, text)
        seconds = sum(parse_number(n, math.inf) * _SECONDS[unit[0]] for n, unit in parts)
    if not 0 < seconds < math.inf:
        raise InputError(f"{shown(str(given))} is not a length of time such as 45s, 30m or 8h")
    return seconds
